package io.tickwire.internal.capture;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.tickwire.Capture;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.internal.files.AtomicFiles;
import io.tickwire.internal.files.FileErrors;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Require;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.agrona.CloseHelper;

/** Creates a capture's file, and fits and removes its taps. */
public final class CaptureFile implements Capture {
    public static final long DEFAULT_MAX_FILE_BYTES = 1L << 30;

    private static final long MIN_FILE_BYTES = 1024;

    /** Guards every change of a tap, since two captures may race for one connection. No agent takes it. */
    private static final Object LOCK = new Object();

    private final Path file;
    private final View view;
    private final CaptureWriter writer;

    // Weak, so that a long capture does not keep the connections that have ended.
    private final Map<Endpoint, Tap.Shared> endpoints = new WeakHashMap<>();
    private final Set<Tap.Holder> connections = Collections.newSetFromMap(new WeakHashMap<>());
    private boolean closed;

    CaptureFile(Path file, WritableByteChannel channel, View view, long maxFileBytes) {
        this.file = file;
        this.view = view;
        writer = new CaptureWriter(channel, maxFileBytes);
    }

    public static Capture create(Path file, View view, long maxFileBytes) {
        requireNonNull(view, "view");
        Require.between("maxFileBytes", maxFileBytes, MIN_FILE_BYTES, Long.MAX_VALUE);
        FileChannel channel = null;
        try {
            channel = FileChannel.open(file, Set.of(CREATE_NEW, WRITE), AtomicFiles.ownerOnly(file));
            AtomicFiles.restrictToOwner(file);
            return new CaptureFile(file, channel, view, maxFileBytes);
        } catch (IOException e) {
            CloseHelper.quietClose(channel);
            throw FileErrors.failure("cannot create capture file", file, e);
        }
    }

    @Override
    public void add(Connection connection) {
        if (!(connection instanceof Tap.Holder holder)) {
            throw new IllegalArgumentException("this connection was not made by Tickwire: " + connection.getClass());
        }
        synchronized (LOCK) {
            if (closed) {
                throw new IllegalStateException("the capture to " + file + " is closed");
            }
            if (holder.tap() != null && !connections.contains(holder)) {
                throw new IllegalStateException(connection + " is already being recorded by another capture");
            }
            connections.add(holder);
            Tap.Shared shared = endpoints.computeIfAbsent(
                    connection.endpoint(), endpoint -> new Tap.Shared(ServiceContext.of(endpoint)));
            holder.setTap(new Tap(writer, view, shared, connection.id()));
        }
    }

    @Override
    public void remove(Connection connection) {
        synchronized (LOCK) {
            if (connection instanceof Tap.Holder holder && connections.remove(holder)) {
                holder.setTap(null);
            }
        }
    }

    @Override
    public long writtenDatagrams() {
        return writer.written();
    }

    @Override
    public long droppedDatagrams() {
        return writer.dropped();
    }

    @Override
    public void close() {
        synchronized (LOCK) {
            if (closed) {
                return;
            }
            closed = true;
            connections.forEach(holder -> holder.setTap(null));
            connections.clear();
            endpoints.clear();
        }
        try {
            writer.finish();
        } catch (IOException e) {
            throw FileErrors.failure("cannot write capture file", file, e);
        }
    }
}
