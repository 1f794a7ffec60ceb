package io.tickwire.internal.system;

import static io.tickwire.internal.support.Time.SECOND_NS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.internal.host.Duty;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.support.Log;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class SystemHostTest {
    private static final Consumer<Throwable> SILENT = cause -> {};

    @Test
    void shouldRunADutyOnANamedDaemonAndWaitForItsEnd() {
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        Sleeper duty = new Sleeper(() -> thread.complete(Thread.currentThread()));
        Host.Runner runner = new DutyThread(duty, SILENT);
        assertThat(thread.join().getName()).isEqualTo("sleeper");
        assertThat(thread.join().isDaemon()).isTrue();
        Thread.currentThread().interrupt();
        runner.close();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(duty.closed).isDone();
        assertThat(thread.join().isAlive()).isFalse();
    }

    @Test
    void shouldLetADutyStopItself() {
        CompletableFuture<Host.Runner> runner = new CompletableFuture<>();
        Sleeper duty = new Sleeper(() -> runner.join().close());
        runner.complete(new DutyThread(duty, SILENT));
        assertThat(duty.closed.join()).as("interrupted").isFalse();
    }

    @Test
    void shouldReportAndCloseADutyThatDies() {
        CompletableFuture<Throwable> death = new CompletableFuture<>();
        Sleeper duty = new Sleeper(() -> {
            throw new OutOfMemoryError("planted");
        });
        try (Host.Runner runner = new DutyThread(duty, death::complete)) {
            assertThat(death.join()).hasMessage("planted");
            assertThat(duty.closed.join()).as("interrupted").isFalse();
        }
    }

    @Test
    void shouldRunBackgroundTasksInOrderAndEndItsThreadOnClose() throws InterruptedException {
        AtomicInteger order = new AtomicInteger();
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        try (Host host = new SystemHost()) {
            host.background().execute(() -> order.compareAndSet(0, 1));
            host.background().execute(() -> order.compareAndSet(1, 2));
            host.background().execute(() -> thread.complete(Thread.currentThread()));
        }
        thread.join().join(5_000);
        assertThat(order).hasValue(2);
        assertThat(thread.join().isAlive()).isFalse();
    }

    @Test
    void shouldWriteARepeatedWarningOnceAndSayHowManyItLeftOut() {
        List<String> lines = new ArrayList<>();
        Logger backend = Logger.getLogger("throttled");
        backend.setFilter(record -> !lines.add(record.getMessage()));
        AtomicLong nowNs = new AtomicLong();
        Log log = new ThrottledLog(System.getLogger(backend.getName()), Runnable::run, nowNs::get);
        for (int i = 0; i < 1_000; i++) {
            log.warn("same", null);
        }
        assertThat(lines).containsExactly("same");
        nowNs.set(10 * SECOND_NS);
        for (int i = 0; i < 1_000; i++) {
            log.warn("new " + i, null);
        }
        assertThat(lines).hasSize(11).contains("new 0 (999 earlier warnings were left out)");

        nowNs.set(20 * SECOND_NS);
        for (int i = 0; i < 5; i++) {
            log.warn("threw", new IllegalStateException("here " + i));
            log.warn("threw", new IllegalStateException("there " + i));
        }
        backend.setFilter(null);
        assertThat(lines).as("one line for each place that throws").hasSize(13);
    }

    private static final class Sleeper implements Duty {
        final CompletableFuture<Boolean> closed = new CompletableFuture<>();
        private final Semaphore wakes = new Semaphore(0);
        private final Runnable work;

        Sleeper(Runnable work) {
            this.work = work;
        }

        @Override
        public int doWork() {
            work.run();
            return 0;
        }

        @Override
        public long nextWorkInNs() {
            return Long.MAX_VALUE;
        }

        @Override
        public void idle() {
            wakes.acquireUninterruptibly();
        }

        @Override
        public void wake() {
            wakes.release();
        }

        @Override
        public void onClose() {
            closed.complete(Thread.currentThread().isInterrupted());
        }

        @Override
        public String roleName() {
            return "sleeper";
        }
    }
}
