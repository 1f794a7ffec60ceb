package io.tickwire.udt;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One end of a UDT connection: it sends patterned messages as fast as they are taken, and records what it gets. */
final class Peer implements Handler {
    static final Protocol NATIVE = Protocol.of("test/1", Channel.reliable("data"));

    final Endpoint endpoint;
    final List<byte[]> messages = new ArrayList<>();
    final List<Channel> channels = new ArrayList<>();
    final List<String> receipts = new ArrayList<>();
    final List<CloseReason> closes = new ArrayList<>();
    Consumer<JoinRequest> onJoin = JoinRequest::accept;
    Connection connection;
    boolean echoes;
    boolean polling = true;
    long receivedBytes;
    int opens;

    private int sent;
    private int toSend;

    Peer(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Returns the same bytes as {@code patterned} in udt-peer.cpp. */
    static byte[] patterned(int number) {
        byte[] bytes = new byte[1 + number * 997 % 5000];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (number * 31 + i * 7 + i / 251);
        }
        return bytes;
    }

    static long bytesOf(int count) {
        return IntStream.range(0, count)
                .mapToLong(number -> 1 + number * 997 % 5000)
                .sum();
    }

    void sendPatterned(int count) {
        toSend += count;
        pump();
    }

    private void pump() {
        while (connection != null
                && sent < toSend
                && connection.send(connection.protocol().channels().get(0), patterned(sent)) == SendResult.QUEUED) {
            sent++;
        }
    }

    /** Checks the bytes, and in message mode also where each message ends. */
    void assertReceivedPatterned(int count) {
        List<byte[]> expected =
                IntStream.range(0, count).mapToObj(Peer::patterned).toList();
        assertThat(Arrays.mismatch(joined(messages), joined(expected)))
                .as("first differing byte")
                .isEqualTo(-1);
        if (connection.protocol() == Udt.Mode.MESSAGE.protocol()) {
            assertThat(messages.stream().map(bytes -> bytes.length).toList())
                    .isEqualTo(expected.stream().map(bytes -> bytes.length).toList());
        }
    }

    private static byte[] joined(List<byte[]> pieces) {
        ByteBuffer all = ByteBuffer.allocate(
                pieces.stream().mapToInt(piece -> piece.length).sum());
        pieces.forEach(all::put);
        return all.array();
    }

    long counter(String name) {
        return endpoint.counters().get(name);
    }

    @Override
    public void onJoin(JoinRequest request) {
        onJoin.accept(request);
    }

    @Override
    public void onOpen(Connection opened) {
        connection = opened;
        opens++;
        pump();
    }

    @Override
    public void onMessage(Connection from, Message message) {
        if (echoes && from.send(message) == SendResult.BACK_PRESSURED) {
            message.defer();
            return;
        }
        messages.add(message.toBytes());
        channels.add(message.channel());
        receivedBytes += message.length();
    }

    @Override
    public void onReceipt(Connection to, Channel channel, long tag, Receipt receipt) {
        receipts.add(tag + " " + receipt);
    }

    @Override
    public void onWritable(Connection to, Channel channel) {
        to.resume(channel);
        pump();
    }

    @Override
    public void onClose(Connection closed, CloseReason reason) {
        closes.add(reason);
    }
}
