package io.tickwire.internal.transfer.file;

import io.tickwire.internal.transfer.Source;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.SharedFile;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** One transfer's reading of a file, through the page cache. It opens nothing until its first read. */
final class FileSource implements Source {
    private final Disk disk;
    private final SharedFile file;
    private final boolean hashed;
    private @Nullable OpenFile open;
    private volatile boolean checked;
    private long aheadPage = -1;

    FileSource(Disk disk, SharedFile file, boolean hashed) {
        this.disk = disk;
        this.file = file;
        this.hashed = hashed;
    }

    @Override
    public boolean read(long position, MutableDirectBuffer target, int offset, int length) {
        OpenFile source = open == null ? open() : open;
        if (!checked || source.failure != null) {
            return false;
        }
        boolean ready = true;
        for (int done = 0; done < length; ) {
            long at = position + done;
            int inPage = (int) (at % PageCache.PAGE_BYTES);
            int count = Math.min(length - done, PageCache.PAGE_BYTES - inPage);
            PageCache.Page page = disk.pages.fetch(source, at / PageCache.PAGE_BYTES);
            if (page != null && page.isReady()) {
                target.putBytes(offset + done, page.view, inPage, count);
            } else {
                ready = false;
            }
            done += count;
        }
        readAhead(source, position / PageCache.PAGE_BYTES);
        return ready;
    }

    @Override
    public @Nullable AbortReason failure() {
        return open == null ? null : open.failure;
    }

    @Override
    public void close() {
        if (open == null) {
            return;
        }
        disk.pages.readerCount--;
        if (--open.readerCount == 0) {
            disk.readers.remove(file);
            disk.submit(open::close);
        }
    }

    private OpenFile open() {
        OpenFile source = disk.readers.computeIfAbsent(file, OpenFile::new);
        source.readerCount++;
        disk.pages.readerCount++;
        open = source;
        disk.submit(() -> {
            source.checksEachRead |= !hashed;
            source.check();
            checked = true;
        });
        return source;
    }

    /** Asks for pages several at a time, so that the disk's thread is woken seldom. */
    private void readAhead(OpenFile source, long page) {
        int ahead = disk.pages.pagesAhead();
        if (aheadPage - page > ahead / 2) {
            return;
        }
        long last = Math.min(page + ahead, (file.size() - 1) / PageCache.PAGE_BYTES);
        aheadPage = Math.max(aheadPage, page);
        while (aheadPage < last && disk.pages.fetch(source, aheadPage + 1) != null) {
            aheadPage++;
        }
    }
}
