package io.tickwire;

import io.tickwire.internal.capture.CaptureFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/**
 * A pcap file that records the datagrams of chosen connections, for {@code tickwire decode}, tcpdump or Wireshark. Any
 * thread may call any method. A thread of its own writes the file, and the agent never waits for it: a datagram that
 * finds no room is left out and counted.
 */
public interface Capture extends AutoCloseable {
    /** What is recorded of an encrypted datagram. */
    enum View {
        /** The bytes that cross the network. */
        WIRE,
        /** The bytes inside the encryption, with zeros in place of the tag. The file then holds players' messages. */
        DECRYPTED
    }

    /** Creates a file that may grow to 1 GiB. */
    static Capture open(Path file, View view) {
        return open(file, view, CaptureFile.DEFAULT_MAX_FILE_BYTES);
    }

    /**
     * Creates a file that only its owner can read. It blocks for as long as that takes.
     *
     * @param maxFileBytes the size beyond which datagrams are left out, at least 1,024
     * @throws UncheckedIOException if the file exists or cannot be created
     */
    static Capture open(Path file, View view, long maxFileBytes) {
        return CaptureFile.create(file, view, maxFileBytes);
    }

    /**
     * Starts recording a connection of any endpoint, until it is removed or ends. Its handshake is not recorded.
     *
     * @throws IllegalStateException if this capture is closed, or another is recording the connection
     */
    void add(Connection connection);

    /** Stops recording a connection. Does nothing if this capture is not recording it. */
    void remove(Connection connection);

    /** Returns the number of datagrams that are in the file. */
    long writtenDatagrams();

    /** Returns the number of datagrams left out because the disk was slow or failed, or the file was at its limit. */
    long droppedDatagrams();

    /**
     * Stops recording, and waits until the file is complete. Calls after the first do nothing.
     *
     * @throws UncheckedIOException if a write failed
     */
    @Override
    void close();
}
