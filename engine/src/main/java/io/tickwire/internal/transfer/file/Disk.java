package io.tickwire.internal.transfer.file;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.internal.transfer.Sink;
import io.tickwire.internal.transfer.Source;
import io.tickwire.transfer.SharedFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Runs file work on an executor, one task at a time, so that the protocol never waits for a disk. Long work is done in
 * slices that queue up again, so hashing a large file holds up no other. The protocol's thread calls the public
 * methods.
 */
public final class Disk {
    final PageCache pages;
    final Spool spool;

    /** The sinks that are writing, by target. Only the protocol's thread uses it. */
    final Map<Path, FileSink> writers = new HashMap<>();

    /** The files that are being read. Only the protocol's thread uses it. */
    final Map<SharedFile, OpenFile> readers = new HashMap<>();

    private final Executor executor;
    private final Runnable wake;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean running = new AtomicBoolean();
    private final Runnable drain = this::drain;
    private @Nullable ByteBuffer scratch;

    /** {@code wake} asks for a tick, and is run whenever the disk has done something. */
    public Disk(Executor executor, int memoryBytes, Runnable wake) {
        this.executor = executor;
        this.wake = wake;
        pages = new PageCache(this, memoryBytes / 2);
        spool = new Spool(memoryBytes / 2);
    }

    /** Returns an executor whose one thread ends soon after its work does. */
    public static Executor ownThread() {
        return new ThreadPoolExecutor(
                0, 1, 1, SECONDS, new LinkedBlockingQueue<>(), task -> new Thread(task, "tickwire-disk"));
    }

    /** {@code hashed} says whether the receiver checks a hash, which would show a change of the file on the way. */
    public Source source(SharedFile file, boolean hashed) {
        return new FileSource(this, file, hashed);
    }

    public Sink sink(Download download) {
        return new FileSink(this, download);
    }

    /** Starts writing what sinks have been given. */
    public void flush() {
        if (!spool.isEmpty()) {
            start();
        }
    }

    /** Queues a task, which runs after the writes that were spooled before it. */
    void submit(Runnable task) {
        tasks.add(task);
        start();
    }

    void wakeProtocol() {
        wake.run();
    }

    /** Returns a buffer for the use of one task. */
    ByteBuffer scratch() {
        if (scratch == null) {
            scratch = FileHash.newBuffer();
        }
        return scratch;
    }

    private void start() {
        if (!running.get() && running.compareAndSet(false, true)) {
            try {
                executor.execute(drain);
            } catch (RejectedExecutionException e) {
                drain(); // The application stopped its executor first, and files must still be closed.
            }
        }
    }

    private void drain() {
        do {
            try {
                while (hasWork()) {
                    Runnable task = tasks.poll();
                    if (!spool.isEmpty()) {
                        spool.writeOut(scratch());
                    }
                    if (task != null) {
                        task.run();
                    }
                    wake.run();
                }
            } finally {
                running.set(false);
            }
        } while (hasWork() && running.compareAndSet(false, true));
    }

    private boolean hasWork() {
        return !tasks.isEmpty() || !spool.isEmpty();
    }
}
