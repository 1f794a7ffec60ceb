package io.tickwire.internal.events;

import io.tickwire.CloseReason;
import io.tickwire.Handler;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.send.SendAdmission;
import io.tickwire.internal.service.SystemConnection;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The connection that events are about, and who reads its messages. */
public final class Recipient {
    /** A connection that a handler's failure can end. */
    public interface Failable extends SystemConnection {
        /** Ends the connection at once, and passes no further message to a handler. Any thread may call. */
        void fail(CloseReason reason);

        @Nullable
        CloseReason failure();
    }

    final Failable connection;
    final ChannelTable channels;
    final SendAdmission sends;
    final Answers answers;
    /** Takes the channel of each block that the handler has finished with. */
    final IntConsumer onBlockRead;

    private volatile @Nullable Handler diversion;
    private @Nullable CloseReason readReason;

    public Recipient(
            Failable connection, ChannelTable channels, SendAdmission sends, Answers answers, IntConsumer onBlockRead) {
        this.connection = connection;
        this.channels = channels;
        this.sends = sends;
        this.answers = answers;
        this.onBlockRead = onBlockRead;
    }

    /** Gives messages and writable events to {@code reader} instead of the application, and the close event to both. */
    public synchronized void divertTo(Handler reader) {
        if (diversion != null) {
            throw new IllegalStateException(connection + " has a reader already");
        }
        diversion = reader;
        CloseReason reason = readReason;
        if (reason != null) {
            reader.onClose(connection, reason);
        }
    }

    Handler reader(Handler otherwise) {
        Handler reader = diversion;
        return reader == null ? otherwise : reader;
    }

    synchronized void onCloseRead(CloseReason reason) {
        readReason = reason;
        Handler reader = diversion;
        if (reader != null) {
            reader.onClose(connection, reason);
        }
    }
}
