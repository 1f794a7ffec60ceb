package io.tickwire.internal.socket.linux;

import io.tickwire.internal.thread.Daemons;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.IntSupplier;

/**
 * Makes a blocking native call behave like one of Java's. The JVM cannot interrupt such a call, so an interrupt signals
 * the descriptor that the call waits on. Nor can it unmount a virtual thread that is in one, so a platform thread makes
 * the call while the virtual one parks.
 */
final class NativeSleep {
    private static final MethodHandle IS_VIRTUAL = findIsVirtual();

    private final IntSupplier call;
    private final Runnable wakeup;
    private final ExecutorService platformThread = Daemons.onDemand("tickwire-sleep");
    private InterruptHook hook = new InterruptHook();

    NativeSleep(IntSupplier call, Runnable wakeup) {
        this.call = call;
        this.wakeup = wakeup;
    }

    /** Returns the call's result. An interrupt stays set. */
    int run() {
        if (!hook.isOpen()) {
            hook = new InterruptHook();
        }
        return hook.sleep();
    }

    void close() {
        platformThread.shutdown();
    }

    private static boolean onVirtualThread() {
        try {
            return (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    private static MethodHandle findIsVirtual() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JDK has no virtual threads", e);
        }
    }

    /** Only a channel can ask to hear of an interrupt. The JDK tells it by closing it, so each hook serves once. */
    private final class InterruptHook extends AbstractInterruptibleChannel {
        int sleep() {
            begin();
            try {
                return onVirtualThread()
                        ? CompletableFuture.supplyAsync(call::getAsInt, platformThread)
                                .join()
                        : call.getAsInt();
            } finally {
                try {
                    end(true);
                } catch (AsynchronousCloseException interrupted) {
                    // The call has been woken, and the caller finds the interrupt on its thread.
                }
            }
        }

        @Override
        protected void implCloseChannel() {
            wakeup.run();
        }
    }
}
