package io.tickwire.internal.transfer.file;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Pages of source files, shared by all their recipients. No transfer pins a page: a resend loads an evicted one again.
 * So a peer that stalls holds no memory. Only the protocol's thread calls.
 */
final class PageCache {
    static final int PAGE_BYTES = 1 << 16;

    private static final int MAX_PAGES_AHEAD = 16;

    /** A page is the disk's while it is loading, and the protocol's otherwise. */
    static final class Page implements Runnable {
        final ByteBuffer bytes = ByteBuffer.allocateDirect(PAGE_BYTES);
        final UnsafeBuffer view = new UnsafeBuffer(bytes);

        private @Nullable OpenFile owner;
        private long number;
        private boolean recentlyUsed;
        private boolean valid;
        private volatile boolean loading;

        boolean isReady() {
            return !loading && valid;
        }

        @Override
        public void run() {
            OpenFile source = requireNonNull(owner);
            long position = number * PAGE_BYTES;
            valid = source.read(
                    bytes.clear().limit((int) Math.min(PAGE_BYTES, source.file.size() - position)), position);
            loading = false;
        }
    }

    int readerCount;

    private final Disk disk;
    private final int maxPages;
    private final List<Page> pages = new ArrayList<>();
    private int hand;

    PageCache(Disk disk, int memoryBytes) {
        this.disk = disk;
        this.maxPages = memoryBytes / PAGE_BYTES;
    }

    /** Returns how far each reader may read ahead without evicting what the others have just loaded. */
    int pagesAhead() {
        return Math.min(MAX_PAGES_AHEAD, maxPages / (2 * readerCount));
    }

    /** Returns a page, which may still be loading, or null while every page is. */
    @Nullable
    Page fetch(OpenFile file, long number) {
        Page page = file.pages.get(number);
        if (page == null) {
            page = vacate();
            if (page == null) {
                return null;
            }
            page.owner = file;
            page.number = number;
            page.loading = true;
            file.pages.put(number, page);
            disk.submit(page);
        }
        page.recentlyUsed = true;
        return page;
    }

    /** Finds a page by the clock algorithm, once there are as many as allowed. */
    private @Nullable Page vacate() {
        if (pages.size() < maxPages) {
            Page page = new Page();
            pages.add(page);
            return page;
        }
        for (int i = 0; i < 2 * maxPages; i++) {
            hand = (hand + 1) % maxPages;
            Page page = pages.get(hand);
            if (page.loading) {
                continue;
            }
            if (!page.recentlyUsed) {
                requireNonNull(page.owner).pages.remove(page.number);
                return page;
            }
            page.recentlyUsed = false;
        }
        return null;
    }
}
