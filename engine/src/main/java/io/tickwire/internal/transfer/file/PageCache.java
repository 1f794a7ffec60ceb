package io.tickwire.internal.transfer.file;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.memory.Slabs;
import io.tickwire.internal.support.IntrusiveList;
import io.tickwire.internal.support.Time;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Pages of source files, shared by all their recipients. Only the protocol's thread calls.
 *
 * <p>With more readers than pages, each could evict another's page before it was used. So a page that has been asked
 * for is kept until it is sent, and other readers wait for room. It is kept only for a moment, so a peer that stalls
 * holds no memory.
 */
final class PageCache {
    static final int PAGE_BYTES = 1 << 13;

    private static final int PAGES_PER_SLAB = Slabs.BYTES / PAGE_BYTES;
    private static final int MAX_PAGES_AHEAD = 128;
    private static final long KEEP_NS = 250 * Time.MILLISECOND_NS;

    /** The bytes are the disk's while the page is loading, and the protocol's otherwise. */
    static final class Page implements Runnable {
        final ByteBuffer bytes;
        final UnsafeBuffer view;

        @Nullable
        OpenFile owner;

        long number;
        long wantedNs;
        boolean valid;
        volatile boolean loading;

        final IntrusiveList.Node<Page> node = new IntrusiveList.Node<>(this);

        Page(ByteBuffer bytes) {
            this.bytes = bytes;
            view = new UnsafeBuffer(bytes);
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

    private final DiskQueue disk;
    private final int maxSlabs;
    private List<ByteBuffer> slabs = new ArrayList<>();

    // Each page is in one list. Eviction takes them in this order, and never a wanted one.
    private IntrusiveList<Page> empty = new IntrusiveList<>();
    private IntrusiveList<Page> fullyRead = new IntrusiveList<>();
    private IntrusiveList<Page> partlyRead = new IntrusiveList<>();
    private IntrusiveList<Page> wanted = new IntrusiveList<>();

    PageCache(DiskQueue disk, int memoryBytes) {
        this.disk = disk;
        maxSlabs = memoryBytes / Slabs.BYTES;
    }

    /** Returns how far each reader may read ahead. It is 0 when readers must take turns. */
    int pagesAhead() {
        return Math.min(MAX_PAGES_AHEAD, maxSlabs * PAGES_PER_SLAB / (3 * readerCount));
    }

    /**
     * Copies bytes if all their pages are loaded. Otherwise it asks for those, as soon as there is room for them all.
     */
    boolean read(OpenFile file, long position, MutableDirectBuffer target, int offset, int length, long nowNs) {
        long first = position / PAGE_BYTES;
        long last = (position + length - 1) / PAGE_BYTES;
        int unkept = 0;
        boolean loaded = true;
        for (long number = first; number <= last; number++) {
            Page page = file.pages.get(number);
            loaded &= page != null && !page.loading && page.valid;
            unkept += page != null && wanted.contains(page.node) ? 0 : 1;
        }
        if (!loaded) {
            // Readers that each held half of a segment's pages could wait for one another.
            if (unkept > 0 && hasRoom(unkept, nowNs)) {
                want(file, first, last, nowNs);
            }
            return false;
        }
        for (int done = 0; done < length; ) {
            Page page = requireNonNull(file.pages.get((position + done) / PAGE_BYTES));
            int inPage = (int) ((position + done) % PAGE_BYTES);
            int count = Math.min(length - done, PAGE_BYTES - inPage);
            target.putBytes(offset + done, page.view, inPage, count);
            if (!wanted.contains(page.node)) {
                keep(page, nowNs);
            }
            done += count;
        }
        return true;
    }

    /**
     * Asks for a page that will be needed later, and tells whether there was room. It leaves half the cache for pages
     * that are needed now.
     */
    boolean readAhead(OpenFile file, long number, long nowNs) {
        boolean room = hasRoom(1 + wanted.size(), nowNs);
        if (room) {
            want(file, number, number, nowNs);
        }
        return room;
    }

    /** Counts a reader out. After the last, the memory is given back once the loads in progress are over. */
    void onReaderClosed() {
        if (--readerCount == 0) {
            List<ByteBuffer> unused = slabs;
            disk.submit(() -> unused.forEach(Slabs::giveBack));
            slabs = new ArrayList<>();
            empty = new IntrusiveList<>();
            fullyRead = new IntrusiveList<>();
            partlyRead = new IntrusiveList<>();
            wanted = new IntrusiveList<>();
        }
    }

    /**
     * Lets the pages of a sent segment be evicted. Doing so on reading would reload them whenever the link refused a
     * send.
     */
    void onSent(OpenFile file, long position, int length) {
        for (long number = position / PAGE_BYTES; number * PAGE_BYTES < position + length; number++) {
            Page page = requireNonNull(file.pages.get(number));
            (number * PAGE_BYTES + page.bytes.limit() <= position + length ? fullyRead : partlyRead).add(page.node);
        }
    }

    private boolean hasRoom(int pageCount, long nowNs) {
        for (Page oldest = wanted.first();
                oldest != null && !oldest.loading && nowNs - oldest.wantedNs > KEEP_NS;
                oldest = wanted.first()) {
            partlyRead.add(oldest.node);
        }
        ByteBuffer slab;
        if (empty.size() < Math.min(pageCount, PAGES_PER_SLAB)
                && slabs.size() < maxSlabs
                && (slab = disk.slabs.take(nowNs)) != null) {
            slabs.add(slab);
            for (int i = 0; i < PAGES_PER_SLAB; i++) {
                empty.add(new Page(slab.slice(i * PAGE_BYTES, PAGE_BYTES)).node);
            }
        }
        int untakenPages = disk.slabs.isShort(nowNs) ? 0 : (maxSlabs - slabs.size()) * PAGES_PER_SLAB;
        return untakenPages + empty.size() + fullyRead.size() + partlyRead.size() >= pageCount;
    }

    private void want(OpenFile file, long first, long last, long nowNs) {
        // The cached pages go first, so that loading the others cannot evict them.
        for (long number = first; number <= last; number++) {
            Page page = file.pages.get(number);
            if (page != null) {
                keep(page, nowNs);
            }
        }
        for (long number = first; number <= last; number++) {
            if (!file.pages.containsKey(number)) {
                Page page = evict();
                page.owner = file;
                page.number = number;
                page.loading = true;
                file.pages.put(number, page);
                keep(page, nowNs);
                disk.submit(page);
            }
        }
    }

    private void keep(Page page, long nowNs) {
        page.wantedNs = nowNs;
        wanted.add(page.node);
    }

    private Page evict() {
        IntrusiveList<Page> list = empty.size() > 0 ? empty : fullyRead.size() > 0 ? fullyRead : partlyRead;
        Page page = requireNonNull(list.first(), "room was checked");
        if (page.owner != null) {
            page.owner.pages.remove(page.number);
        }
        return page;
    }
}
