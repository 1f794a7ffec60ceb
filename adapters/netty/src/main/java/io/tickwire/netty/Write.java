package io.tickwire.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.DefaultByteBufHolder;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FileRegion;
import io.netty.util.ReferenceCounted;
import io.tickwire.Channel;
import java.io.File;
import org.jspecify.annotations.Nullable;

/** A write, and how far it has got. The user's object may be shared, so it cannot hold that. */
final class Write {
    /** Stands for a write in Netty's buffer, which takes its size from it, and releases it if it is cancelled. */
    interface Entry {
        Write write();
    }

    /** Null for plain bytes, whose channel is not known until there is a connection. */
    final @Nullable Channel named;
    /** A {@link ByteBuf} or a {@link FileRegion}. */
    final ReferenceCounted content;

    long sentBytes;
    /** Nothing more is to be sent, for good or ill. */
    boolean done;

    @Nullable
    Exception failure;

    private Write(@Nullable Channel named, ReferenceCounted content) {
        this.named = named;
        this.content = content;
    }

    /** Takes a message over, or throws if it cannot be sent. */
    static Entry entryFor(Object message, ByteBufAllocator allocator) {
        if (message instanceof TickwireMessage named) {
            return new BufferEntry(named.channel(), named.content());
        }
        if (message instanceof ByteBuf bytes) {
            return new BufferEntry(null, bytes.isDirect() || !bytes.isReadable() ? bytes : move(bytes, allocator));
        }
        if (message instanceof FileRegion region) {
            return new FileEntry(region);
        }
        throw new UnsupportedOperationException("unsupported message type: "
                + message.getClass().getName() + " (expected: ByteBuf, FileRegion, TickwireMessage)");
    }

    /** Netty's sockets copy a heap buffer as it is written, so code that then reuses its array works on TCP. */
    private static ByteBuf move(ByteBuf bytes, ByteBufAllocator allocator) {
        int length = bytes.readableBytes();
        ByteBuf copy = allocator.isDirectBufferPooled() ? allocator.directBuffer(length) : allocator.heapBuffer(length);
        copy.writeBytes(bytes, bytes.readerIndex(), length);
        bytes.release();
        return copy;
    }

    void fail(Exception cause) {
        failure = cause;
        done = true;
    }

    private static final class BufferEntry extends DefaultByteBufHolder implements Entry {
        private final Write write;

        BufferEntry(@Nullable Channel named, ByteBuf bytes) {
            super(bytes);
            write = new Write(named, bytes);
        }

        @Override
        public Write write() {
            return write;
        }

        @Override
        public boolean release() {
            write.done = true;
            return super.release();
        }
    }

    /** Netty asks it only for its count, so its own file is never opened. */
    private static final class FileEntry extends DefaultFileRegion implements Entry {
        private final Write write;

        FileEntry(FileRegion region) {
            super(new File(""), 0, region.count());
            write = new Write(null, region);
        }

        @Override
        public Write write() {
            return write;
        }

        @Override
        protected void deallocate() {
            write.done = true;
            write.content.release();
        }
    }
}
