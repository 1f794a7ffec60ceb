package io.tickwire.udt;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UdtByteChannelTest {
    private final byte[] bytes = new byte[3_000_000];

    UdtByteChannelTest() {
        new SplittableRandom(1).nextBytes(bytes);
    }

    @Test
    void shouldKeepEveryByteForAReaderThatComesAfterTheClose() throws IOException {
        SimPair pair = new SimPair().connect(Udt.Mode.STREAM);
        ByteChannel writer = Udt.asByteChannel(pair.client.connection);
        ByteChannel reader = Udt.asByteChannel(pair.server.connection);
        ByteBuffer target = ByteBuffer.allocate(bytes.length + 1);
        assertThat(reader.read(target)).isZero();
        ByteBuffer source = ByteBuffer.wrap(bytes);
        assertThat(writer.write(source)).isBetween(1, bytes.length - 1);
        for (int tick = 0; tick < 1000 && source.hasRemaining(); tick++) {
            pair.sim.runFor(ofMillis(10));
            writer.write(source);
        }
        writer.close();
        pair.sim.runFor(ofSeconds(5));

        assertThat(reader.read(target)).isEqualTo(bytes.length);
        assertThat(reader.read(target)).isEqualTo(-1);
        assertThat(target.flip()).isEqualTo(source.flip());
        assertThat(pair.server.messages).isEmpty();
        assertThat(pair.server.closes).hasSize(1);
        assertThatThrownBy(() -> writer.write(source)).isInstanceOf(ClosedChannelException.class);
        assertThatThrownBy(() -> reader.write(source)).hasMessageContaining("closed by peer");
    }

    @Test
    void shouldNotPassOffABrokenStreamAsAnEndedOne() {
        SimPair pair = new SimPair().connect(Udt.Mode.STREAM);
        pair.serverHost.crash();
        pair.sim.runFor(ofSeconds(11));
        ByteChannel channel = Udt.asByteChannel(pair.client.connection);
        assertThatThrownBy(() -> channel.read(ByteBuffer.allocate(1))).hasMessageContaining("timed out");
        assertThatThrownBy(() -> Udt.asByteChannel(new SimPair().connect(Udt.Mode.MESSAGE).client.connection))
                .hasMessageContaining("not a UDT stream");
    }

    @Test
    void shouldNotPassOffAStreamWithAGapAsAnEndedOne() {
        SimPair pair = new SimPair().connect(Udt.Mode.STREAM);
        ByteChannel reader = Udt.asByteChannel(pair.server.connection);
        pair.clientHost.uplink().dropNext(1);
        pair.client.sendPatterned(2);
        pair.sim.runFor(ofMillis(1));
        pair.client.endpoint.close();
        pair.sim.runFor(ofSeconds(1));
        assertThatThrownBy(() -> reader.read(ByteBuffer.allocate(1))).hasMessageContaining("truncated");
    }

    @Test
    void shouldBlockReadersAndWritersOnRealSockets() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Endpoint endpoint = Endpoint.builder(Peer.NATIVE)
                .plaintext()
                .listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            Udt.listen(endpoint);
            Peer echo = new Peer(endpoint);
            echo.echoes = true;
            ByteChannel channel =
                    Udt.asBlockingByteChannel(Udt.connect(endpoint, endpoint.localAddress(), Udt.Mode.STREAM));
            Future<Integer> written = threads.submit(() -> channel.write(ByteBuffer.wrap(bytes)));
            Future<byte[]> read =
                    threads.submit(() -> Channels.newInputStream(channel).readNBytes(bytes.length));
            long startNs = System.nanoTime();
            while (!read.isDone() && System.nanoTime() - startNs < SECONDS.toNanos(60)) {
                endpoint.poll(echo, 1000, ofMillis(10));
            }
            assertThat(Arrays.mismatch(read.get(1, SECONDS), bytes)).isEqualTo(-1);
            assertThat(written.get(10, SECONDS)).isEqualTo(bytes.length);
        } finally {
            threads.shutdownNow();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {20_000, 256_000})
    void shouldNotPassOffAStreamThatADeadlineCutAsAnEndedOne(int bitsPerSecond) throws IOException {
        SimPair pair = new SimPair().connect(Udt.Mode.STREAM);
        pair.clientHost.uplink().rate(bitsPerSecond, 300_000);
        ByteChannel reader = Udt.asByteChannel(pair.server.connection);
        try (ByteChannel writer = Udt.asByteChannel(pair.client.connection)) {
            assertThat(writer.write(ByteBuffer.wrap(bytes, 0, 250_000))).isEqualTo(250_000);
        }
        pair.client.endpoint.drain("", ofSeconds(5));
        pair.sim.runFor(ofSeconds(60));
        assertThat(reader.read(ByteBuffer.allocate(250_000))).isLessThan(250_000);
        assertThatThrownBy(() -> reader.read(ByteBuffer.allocate(1))).hasMessageContaining("truncated");
    }
}
