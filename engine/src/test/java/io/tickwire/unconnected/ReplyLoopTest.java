package io.tickwire.unconnected;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Connection;
import io.tickwire.sim.Simulation;
import io.tickwire.unconnected.UnconnectedMessage.ReplyResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplyLoopTest {
    private final Simulation sim = Simulation.withSeed(14);
    private final Node first = Node.server(sim, "10.0.0.1", builder -> builder);
    private final Node second = Node.server(sim, "10.0.0.2", builder -> builder);

    @ParameterizedTest
    @CsvSource({"0, 0, 0", "200, 200, 0", "200, 0, 0", "498, 0, 0", "126990, 0, 0", "200, 0, 0.2", "3000, 3000, 0.2"})
    void shouldEndALoopOfTwoServersThatAnswerEverything(int bytes, int paidBytes, double loss) {
        second.host.bothWays(link -> link.delay(ofMillis(5)).loss(loss));
        first.replyWith(new byte[bytes]);
        second.replyWith(new byte[bytes]);
        first.unconnected.request(second.address(), new byte[bytes], paidBytes, Connection.NO_RECEIPT);
        sim.runFor(ofSeconds(60));
        assertThat(first.messages.size() + second.messages.size()).isBetween(2, loss == 0 ? 10 : 20);
    }

    @Test
    void shouldAnswerEveryQueryOfTwoServersThatAskEachOther() {
        second.host.bothWays(link -> link.delay(ofMillis(15)).loss(0.05));
        for (Node node : new Node[] {first, second}) {
            node.onMessage = message -> {
                if (message.length() == 100) {
                    node.replies.add(message.reply(new byte[20]));
                }
            };
        }
        for (int i = 0; i < 200; i++) {
            first.unconnected.request(second.address(), new byte[100], 500, Connection.NO_RECEIPT);
            second.unconnected.send(first.address(), new byte[100], Connection.NO_RECEIPT);
            sim.runFor(ofMillis(sim.random().nextInt(80)));
        }
        sim.runFor(ofSeconds(10));
        assertThat(first.replies).hasSize(200).containsOnly(ReplyResult.QUEUED);
        assertThat(second.replies).hasSize(200).containsOnly(ReplyResult.QUEUED);
    }
}
