package io.tickwire.internal.transfer.file;

import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.internal.support.Time;
import io.tickwire.transfer.AbortReason;
import java.nio.file.Path;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The protocol's side of a file that is being received. Two transfers to one target take turns, and the second takes
 * over if the first has gone quiet, as when a sender was restarted before its old connection timed out.
 */
final class FileSink implements SegmentSink {
    private static final long QUIET_NS = 2 * Time.SECOND_NS;
    private static final long CHECKPOINT_BYTES = 1 << 18;

    private final DiskQueue disk;
    private final Download download;
    private final DiskShare share;
    private final Path key;
    private final PartialFile file;
    private boolean writing;
    private boolean superseded;
    private long startedNs;

    private long wholeBytes;
    private long checkpointBytes;

    FileSink(DiskQueue disk, Download download, DiskShare share) {
        this.share = share;
        this.disk = disk;
        this.download = download;
        key = download.target().normalize();
        file = new PartialFile(disk, download);
    }

    @Override
    public long start(long nowNs) {
        if (!writing && !superseded && disk.prepareToWrite(nowNs)) {
            FileSink other = disk.writers.get(key);
            if (other != null && !other.share.equals(share) && other.isQuiet(nowNs)) {
                other.superseded = !other.close();
                disk.wakeProtocol();
            }
            if (disk.writers.putIfAbsent(key, this) == null) {
                writing = true;
                file.open();
            }
        }
        if (startedNs == 0 && file.start() != ManifestAnswerFlyweight.UNDECIDED) {
            startedNs = nowNs;
        }
        return file.start();
    }

    @Override
    public boolean write(long position, DirectBuffer source, int offset, int length, long nowNs) {
        share.activeNs = nowNs;
        share.writeSecond = disk.spool.countWriter(share.writeSecond, nowNs);
        return writing && disk.spool.add(file, position, source, offset, length, nowNs);
    }

    @Override
    public long roomBytes(int segmentBytes, long nowNs) {
        return disk.spool.roomBytes(segmentBytes, nowNs);
    }

    @Override
    public void onWholeUpTo(long position) {
        wholeBytes = position;
        if (writing && (position - checkpointBytes >= CHECKPOINT_BYTES || position == download.size())) {
            checkpointBytes = position;
            disk.submit(() -> file.onWholeUpTo(position));
        }
    }

    @Override
    public boolean isStored() {
        return file.isStored();
    }

    @Override
    public @Nullable AbortReason failure() {
        return superseded
                ? new AbortReason(AbortReason.Cause.SUPERSEDED, "another sender took over the file", false)
                : file.failure();
    }

    @Override
    public boolean close() {
        if (writing) {
            writing = false;
            disk.writers.remove(key);
            disk.wakeProtocol();
            file.cancel(wholeBytes);
        }
        return file.isPlaced();
    }

    /** Tells whether it waits for its sender, rather than for the disk, and has done so for a while. */
    private boolean isQuiet(long nowNs) {
        return startedNs != 0
                && nowNs - Math.max(startedNs, share.activeNs) > QUIET_NS
                && wholeBytes < download.size()
                && disk.spool.isEmpty();
    }
}
