package io.tickwire.perf.peer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;

/** A selector whose keys each carry the code that reads them. */
final class Readiness implements AutoCloseable {
    /** Reads one ready channel. */
    interface Reader {
        void read() throws IOException;
    }

    private final Selector selector = Selector.open();
    private final List<SelectableChannel> channels = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();
    private final int waitMs;

    Readiness(int waitMs) throws IOException {
        this.waitMs = waitMs;
    }

    /** Takes over a channel. Without a wait it stays off the selector, which would cost a call and a wake-up. */
    void add(SelectableChannel channel, int operation, Reader reader) throws IOException {
        channel.configureBlocking(false);
        channels.add(channel);
        readers.add(reader);
        if (waitMs > 0) {
            channel.register(selector, operation, reader);
        }
    }

    /** Stops spinning on a channel. */
    void retire(Reader reader) {
        readers.remove(reader);
    }

    void poll(boolean idle) throws IOException {
        if (waitMs == 0) {
            for (int i = 0; i < readers.size(); i++) {
                readers.get(i).read();
            }
        } else if (idle) {
            selector.select(Readiness::read, waitMs);
        } else {
            selector.selectNow(Readiness::read);
        }
    }

    private static void read(SelectionKey key) {
        try {
            ((Reader) key.attachment()).read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        selector.close();
        CloseHelper.closeAll(channels);
    }
}
