package io.tickwire.internal.transfer.file;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.internal.files.FileErrors;
import io.tickwire.internal.memory.Slabs;
import io.tickwire.internal.support.Log;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.SharedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs file work on an executor, one task at a time, so that the protocol never waits for a disk. Long work is done in
 * slices that queue up again, so hashing a large file holds up no other. The protocol's thread calls the public
 * methods.
 */
public final class DiskQueue {
    final SlabSupply slabs;
    final PageCache pages;
    final Spool spool;

    /** The sinks that are writing, by target. Only the protocol's thread uses it. */
    final Map<Path, FileSink> writers = new HashMap<>();

    /** The files that are being read. Only the protocol's thread uses it. */
    final Map<SharedFile, OpenFile> readers = new HashMap<>();

    /** The downloads that hold a lock or a descriptor. */
    final Set<PartialFile> openFiles = ConcurrentHashMap.newKeySet();

    private final Executor executor;
    private final Function<Throwable, AbortReason> onFault;
    private final Runnable wake;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean running = new AtomicBoolean();
    private final Runnable drain = this::drain;
    private volatile @Nullable ByteBuffer scratch;

    /**
     * @param wake asks for a tick, and is run whenever the disk has done something
     * @param onFault reports an unexpected failure, and returns the reason for aborting the transfers that it hit
     */
    public DiskQueue(
            Executor executor, int memoryBytes, Runnable wake, Log log, Function<Throwable, AbortReason> onFault) {
        this.executor = executor;
        this.wake = wake;
        this.onFault = onFault;
        slabs = new SlabSupply(log);
        pages = new PageCache(this, memoryBytes / 2);
        spool = new Spool(slabs, memoryBytes / 2);
    }

    /** Returns an executor whose one thread ends soon after its work does. */
    public static Executor ownThread() {
        return new ThreadPoolExecutor(
                0, 1, 1, SECONDS, new LinkedBlockingQueue<>(), task -> new Thread(task, "tickwire-disk"));
    }

    /** {@code hashed} says whether the receiver checks a hash, which would show a change of the file on the way. */
    public SegmentSource source(SharedFile file, boolean hashed) {
        return new FileSource(this, file, hashed);
    }

    public SegmentSink sink(Download download, DiskShare share) {
        return new FileSink(this, download, share);
    }

    /** Starts writing what sinks have been given. Each tick calls it. */
    public void flush() {
        if (running.get() && executor instanceof ExecutorService service && service.isTerminated()) {
            running.set(false); // shutdownNow() has dropped the queued drain.
        }
        if (hasWork()) {
            start();
        }
        if (writers.isEmpty()) {
            spool.trim();
        }
    }

    /** Gives the memory back, after the tasks that close the files. Every source and sink must be closed. */
    public void close() {
        ByteBuffer slab = scratch;
        if (slab != null) {
            submit(() -> {
                spool.close();
                Slabs.giveBack(slab);
            });
        }
        flush();
    }

    /** Does for a simulated crash what the system does for a real one: drops the locks, and writes nothing more. */
    public void onCrash() {
        openFiles.forEach(PartialFile::closeFiles);
    }

    /** Turns a failure of file work into a reason. The peer sees it, so it names no local path. */
    AbortReason reasonFor(Throwable error) {
        if (error instanceof IOException failure) {
            var cause = failure instanceof AbortException trouble ? trouble.kind : AbortReason.Cause.IO_ERROR;
            return new AbortReason(cause, FileErrors.causeOf(failure), false);
        }
        return onFault.apply(error);
    }

    /** Queues a task, which runs after the writes that were spooled before it. */
    void submit(Runnable task) {
        tasks.add(task);
        start();
    }

    void wakeProtocol() {
        wake.run();
    }

    /** Takes the memory that any download needs, and tells whether there was some. */
    boolean prepareToWrite(long nowNs) {
        if (scratch == null) {
            scratch = slabs.take(nowNs);
        }
        return scratch != null;
    }

    /** Returns a buffer for the use of one task of a download. */
    ByteBuffer scratch() {
        return requireNonNull(scratch).clear();
    }

    private void start() {
        if (!running.get() && running.compareAndSet(false, true)) {
            try {
                executor.execute(drain);
            } catch (RuntimeException | OutOfMemoryError noThread) {
                drain(); // The executor was stopped or cannot start a thread, and files must still be closed.
            }
        }
    }

    private void drain() {
        do {
            try {
                while (hasWork()) {
                    Runnable task = tasks.peek();
                    if (!spool.isEmpty()) {
                        spool.writeOut(scratch());
                    }
                    if (task != null) {
                        tasks.remove().run();
                    }
                    wake.run();
                }
            } catch (RuntimeException | Error e) {
                // Spooled bytes may be lost, so no download may go on to complete. The next tick takes up the rest.
                AbortReason reason = onFault.apply(e);
                openFiles.forEach(file -> file.fail(reason));
                wake.run();
                return;
            } finally {
                running.set(false);
            }
        } while (hasWork() && running.compareAndSet(false, true));
    }

    private boolean hasWork() {
        return !tasks.isEmpty() || !spool.isEmpty();
    }
}
