package io.tickwire.netty;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.SingleThreadEventExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A channel's tie to its event loop. A loop closes only its own kind of channel when it shuts down, so this adds ours.
 */
final class LoopBinding {
    private final Runnable closeChannel;
    private volatile @Nullable SingleThreadEventExecutor loop;

    LoopBinding(Channel channel) {
        closeChannel = () -> channel.unsafe().close(channel.unsafe().voidPromise());
    }

    static boolean isCompatible(EventLoop loop) {
        return loop instanceof SingleThreadEventExecutor;
    }

    void register(EventLoop eventLoop) {
        SingleThreadEventExecutor executor = (SingleThreadEventExecutor) eventLoop;
        executor.addShutdownHook(closeChannel);
        loop = executor;
    }

    void deregister() {
        SingleThreadEventExecutor executor = loop;
        loop = null;
        if (executor != null) {
            executor.removeShutdownHook(closeChannel);
        }
    }

    /** A loop runs its hooks only when it finds no task, so a busy channel has to look for itself. */
    void closeIfShuttingDown() {
        SingleThreadEventExecutor executor = loop;
        if (executor != null && executor.isShuttingDown()) {
            closeChannel.run();
        }
    }

    /**
     * Keeps the loop from terminating before a close is through, since the process may end right after.
     *
     * @param through must not need the loop
     * @param onShutdown runs if the loop shuts down first
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Removing a hook cannot fail.
    void delayShutdown(CompletableFuture<?> through, Runnable onShutdown) {
        SingleThreadEventExecutor executor = loop;
        if (executor == null || !executor.inEventLoop() || through.isDone()) {
            return;
        }
        Runnable hook = () -> {
            onShutdown.run();
            // Twice to the back of the queue, so that the loop's other channels are closed and told first.
            runLast(executor, () -> runLast(executor, through::join));
        };
        if (executor.isShuttingDown()) {
            hook.run();
        } else {
            executor.addShutdownHook(hook);
            through.thenRun(() -> tryExecute(executor, () -> executor.removeShutdownHook(hook)));
        }
    }

    private static void runLast(SingleThreadEventExecutor executor, Runnable task) {
        if (!tryExecute(executor, task)) {
            task.run();
        }
    }

    boolean inEventLoop() {
        SingleThreadEventExecutor executor = loop;
        return executor != null && executor.inEventLoop();
    }

    /** Hands the loop a task from any thread, and tells whether there is a loop that took it. */
    boolean execute(Runnable task) {
        SingleThreadEventExecutor executor = loop;
        return executor != null && tryExecute(executor, task);
    }

    private static boolean tryExecute(SingleThreadEventExecutor executor, Runnable task) {
        try {
            executor.execute(task);
            return true;
        } catch (RejectedExecutionException shutDown) {
            return false;
        }
    }

    /** Returns what completes when the loop finds a condition true between its other tasks, or there is no loop. */
    CompletableFuture<Void> when(BooleanSupplier condition) {
        CompletableFuture<Boolean> found = new CompletableFuture<>();
        if (!execute(() -> found.complete(condition.getAsBoolean()))) {
            found.complete(true);
        }
        return found.thenCompose(holds -> holds ? CompletableFuture.completedFuture(null) : when(condition));
    }

    /** Runs a task now if this is the loop, and otherwise hands it over. */
    void run(Runnable task) {
        if (inEventLoop()) {
            task.run();
        } else {
            execute(task);
        }
    }
}
