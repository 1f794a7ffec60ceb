package io.tickwire.netty;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.channel.ChannelProgressivePromise;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FileRegion;
import io.tickwire.Limits;
import io.tickwire.netty.Rig.Transport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Large writes, slow links and files. */
class SameAsTcpWritingTest {
    @OnBothTransports
    void aLargeWriteOnASlowLinkMovesInSmallStepsAtBothEnds(Transport transport) throws Exception {
        String sent = Rig.noise(900_000);
        try (Rig rig = new Rig(transport)) {
            rig.linkBytesPerSecond = 1_000_000;
            List.of(rig.serverEndpoint, rig.clientEndpoint).forEach(it -> it.set(Limits.MAX_MESSAGE_BYTES, 1 << 20));
            if (transport == Transport.TCP) { // On loopback, the kernel would take it all.
                rig.client.option(ChannelOption.SO_SNDBUF, 16_000);
            }
            Peer client = rig.listen().connect();
            List<Long> progress = new CopyOnWriteArrayList<>();
            Rig.done(client.channel.writeAndFlush(client.bytes(sent), recording(client, progress)))
                    .sync();
            client.channel.close();
            Peer server = rig.nextAccepted();
            server.awaitEnd();

            assertThat(progress).hasSizeGreaterThan(7).isSorted().endsWith((long) sent.length());
            assertThat(server.messages).allMatch(piece -> piece.length() <= 65_536);
            server.expect(sent);
        }
    }

    @OnBothTransports
    void aFileRegionIsSentInItsTurnWithProgress(Transport transport, @TempDir Path directory) throws Exception {
        String content = Rig.noise(3_000_000);
        Path file = Files.writeString(directory.resolve("map"), content, ISO_8859_1);
        FileRegion region = new DefaultFileRegion(file.toFile(), 10, content.length() - 20);
        FileRegion cancelled = new DefaultFileRegion(file.toFile(), 0, 10);
        try (Rig rig = new Rig(transport).listen()) {
            Peer client = rig.connect();
            List<Long> progress = new CopyOnWriteArrayList<>();
            client.channel.eventLoop().execute(() -> {
                client.channel.write(client.bytes("<"));
                client.channel.write(cancelled).cancel(false);
                client.channel.write(new DefaultFileRegion(file.toFile(), 0, 0));
                client.channel.write(region, recording(client, progress));
                client.channel.writeAndFlush(client.bytes(">")).addListener(ChannelFutureListener.CLOSE);
            });
            rig.nextAccepted().expect("<" + content.substring(10, content.length() - 10) + ">");
            client.awaitEnd();

            assertThat(progress).isSorted().endsWith(region.count());
            assertThat(List.of(region.refCnt(), cancelled.refCnt())).containsOnly(0);
        }
    }

    @OnBothTransports
    void aFileThatIsTooShortFailsAndEndsTheStream(Transport transport, @TempDir Path directory) throws Exception {
        Path file = Files.writeString(directory.resolve("map"), "short");
        try (Rig rig = new Rig(transport).listen()) {
            Peer client = rig.connect();
            ChannelFuture written = client.channel.writeAndFlush(new DefaultFileRegion(file.toFile(), 0, 100));
            client.channel.writeAndFlush(client.bytes("after the hole"));
            Peer server = rig.nextAccepted();
            server.awaitEnd();

            assertThat(Rig.done(written).cause())
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("size");
            assertThat(server.messages).containsExactly("short");
        }
    }

    @OnBothTransports
    void anArrayMayBeReusedOnceItIsWritten(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen()) {
            Peer client = rig.connect();
            client.channel.config().setAllocator(PooledByteBufAllocator.DEFAULT);
            client.channel.eventLoop().execute(() -> {
                byte[] scratch = new byte[1];
                for (scratch[0] = 'a'; scratch[0] <= 'c'; scratch[0]++) {
                    client.channel.write(Unpooled.wrappedBuffer(scratch));
                }
                client.channel.flush();
            });
            rig.nextAccepted().expect("abc");
        }
    }

    @OnBothTransports
    void noBytesAreSpecial(Transport transport) throws Exception {
        String likeTheEnd = ISO_8859_1.decode(Streams.end()).toString();
        try (Rig rig = new Rig(transport).listen()) {
            Peer client = rig.connect();
            client.channel.writeAndFlush(client.bytes(likeTheEnd));
            client.channel.writeAndFlush(client.bytes("more"));
            rig.nextAccepted().expect(likeTheEnd + "more");
        }
    }

    @Test
    void aSendBufferBoundsWhatAFutureRunsAhead() throws Exception {
        try (Rig rig = new Rig(Transport.TICKWIRE)) {
            rig.linkBytesPerSecond = 1_000_000;
            rig.client.option(ChannelOption.SO_SNDBUF, 4000);
            Peer client = rig.listen().connect();
            String sent = Rig.noise(200_000);
            Rig.done(client.channel.writeAndFlush(client.bytes(sent))).sync();

            assertThat(client.tickwire().connection().stats().queuedBytes()).isLessThan(25_000);
            rig.nextAccepted().expect(sent);
        }
    }

    private static ChannelProgressivePromise recording(Peer writer, List<Long> progress) {
        return writer.channel.newProgressivePromise().addListener(new ChannelProgressiveFutureListener() {
            @Override
            public void operationProgressed(ChannelProgressiveFuture future, long doneBytes, long totalBytes) {
                progress.add(doneBytes);
            }

            @Override
            public void operationComplete(ChannelProgressiveFuture future) {}
        });
    }
}
