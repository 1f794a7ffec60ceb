package io.tickwire.arena;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.Connection;
import io.tickwire.Message;
import io.tickwire.SendResult;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;

/**
 * Calls with a timeout, for one thread. They share the chat channel, behind a byte that no UTF-8 text begins with. A
 * call that timed out may still have been carried out.
 *
 * <pre>
 * 0      1          5   byte offset, big-endian
 * | 0xFF | id (i32) | request or answer (UTF-8) |
 * </pre>
 */
final class Calls {
    private static final byte MARK = (byte) 0xFF;
    private static final int HEADER_BYTES = 5;

    private record Call(CompletableFuture<String> answer, long deadlineNs) {}

    private final Map<Integer, Call> waiting = new HashMap<>();
    private int lastId;

    static boolean isCall(Message message) {
        return message.channel() == Arena.CHAT
                && message.length() >= HEADER_BYTES
                && message.buffer().getByte(message.offset()) == MARK;
    }

    /** Returns the answer to come, which completes inside {@link #onAnswer} or {@link #expire}. */
    CompletableFuture<String> call(Connection server, String request, Duration timeout) {
        SendResult sent = server.send(Arena.CHAT, encode(++lastId, request));
        if (sent != SendResult.QUEUED) {
            return CompletableFuture.failedFuture(new IllegalStateException("the call was not sent: " + sent));
        }
        Call call = new Call(new CompletableFuture<>(), server.endpoint().nanoTime() + timeout.toNanos());
        waiting.put(lastId, call);
        return call.answer;
    }

    /** Answers a call on the server. */
    static void answer(Connection client, Message call, UnaryOperator<String> service) {
        ByteBuffer in = ByteBuffer.wrap(call.toBytes()).position(1);
        client.send(
                Arena.CHAT, encode(in.getInt(), service.apply(UTF_8.decode(in).toString())));
    }

    void onAnswer(Message answer) {
        ByteBuffer in = ByteBuffer.wrap(answer.toBytes()).position(1);
        Call call = waiting.remove(in.getInt());
        if (call != null) {
            call.answer.complete(UTF_8.decode(in).toString());
        }
    }

    /** Call this with each tick. It goes by the endpoint's clock, so it works on the simulator too. */
    void expire(long nowNs) {
        for (int id : List.copyOf(waiting.keySet())) {
            Call call = waiting.get(id);
            if (call != null && nowNs - call.deadlineNs >= 0) {
                waiting.remove(id);
                call.answer.completeExceptionally(new TimeoutException("no answer in time"));
            }
        }
    }

    private static byte[] encode(int id, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return ByteBuffer.allocate(HEADER_BYTES + bytes.length)
                .put(MARK)
                .putInt(id)
                .put(bytes)
                .array();
    }
}
