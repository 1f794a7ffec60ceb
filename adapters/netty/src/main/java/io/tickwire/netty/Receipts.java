package io.tickwire.netty;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Counts a connection's reliable messages out and their receipts in. Any thread may call. */
final class Receipts {
    static final long TAG = 0x6e65_7474_79L;

    private record Waiter(long count, CompletableFuture<Void> future) {}

    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong received = new AtomicLong();
    private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private volatile boolean ended;

    void onSent() {
        sent.incrementAndGet();
    }

    void onReceipt() {
        received.incrementAndGet();
        wake();
    }

    void onEnded() {
        ended = true;
        wake();
    }

    /** Returns a new future for when the peer has all that was sent so far, or the connection has ended. */
    CompletableFuture<Void> whenSettled() {
        Waiter waiter = new Waiter(sent.get(), new CompletableFuture<>());
        waiters.add(waiter);
        wake();
        return waiter.future;
    }

    /** Is like {@link #whenSettled()}, but gives up after a span of {@code seconds} that brings no receipt. */
    CompletableFuture<Void> whenSettledOrStuck(int seconds) {
        return unlessStuck(whenSettled(), seconds);
    }

    private CompletableFuture<Void> unlessStuck(CompletableFuture<Void> settled, int seconds) {
        long before = received.get();
        CompletableFuture<Void> span = settled.copy().completeOnTimeout(null, seconds, SECONDS);
        return span.thenCompose(
                over -> settled.isDone() || received.get() == before ? span : unlessStuck(settled, seconds));
    }

    private void wake() {
        for (Waiter first = waiters.peek();
                first != null && (ended || received.get() >= first.count);
                first = waiters.peek()) {
            waiters.remove(first);
            first.future.complete(null);
        }
    }
}
