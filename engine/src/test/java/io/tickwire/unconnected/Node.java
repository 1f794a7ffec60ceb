package io.tickwire.unconnected;

import io.tickwire.Channel;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Protocol;
import io.tickwire.Receipt;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.unconnected.UnconnectedMessage.ReplyResult;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** An endpoint on the simulator with unconnected messages on, and a record of its events. */
final class Node implements UnconnectedHandler {
    static final Protocol PROTOCOL = Protocol.of("test/1", Channel.reliable("data"));
    static final int PORT = 7777;

    final SimHost host;
    final Endpoint endpoint;
    final Unconnected unconnected;
    final List<byte[]> messages = new ArrayList<>();
    final List<String> receipts = new ArrayList<>();
    final List<ReplyResult> replies = new ArrayList<>();
    Consumer<UnconnectedMessage> onMessage = message -> {};

    private Node(SimHost host, Endpoint endpoint) {
        this.host = host;
        this.endpoint = endpoint;
        unconnected = Unconnected.on(endpoint, this);
        Handler ignoring = (connection, message) -> {};
        host.afterEachStep(() -> endpoint.poll(ignoring, 10_000));
    }

    static Node server(Simulation sim, String ip, UnaryOperator<Endpoint.Builder> settings) {
        SimHost host = sim.host(ip);
        return new Node(host, settings.apply(host.builder(PROTOCOL).plaintext()).listen(PORT));
    }

    static Node client(Simulation sim, String ip, UnaryOperator<Endpoint.Builder> settings) {
        SimHost host = sim.host(ip);
        return new Node(host, settings.apply(host.builder(PROTOCOL)).open());
    }

    static byte[] pattern(int length, long seed) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    void replyWith(byte[] reply) {
        onMessage = message -> replies.add(message.reply(reply));
    }

    InetSocketAddress address() {
        return host.address(PORT);
    }

    long counter(String name) {
        return endpoint.counters().get(name);
    }

    @Override
    public void onMessage(UnconnectedMessage message) {
        messages.add(message.toBytes());
        onMessage.accept(message);
    }

    @Override
    public void onReceipt(InetSocketAddress to, long tag, Receipt receipt) {
        receipts.add(tag + " " + receipt);
    }
}
