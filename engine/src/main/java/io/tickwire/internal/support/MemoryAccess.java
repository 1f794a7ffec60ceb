package io.tickwire.internal.support;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jctools.queues.atomic.SpscAtomicArrayQueue;

/**
 * Agrona and JCTools fail with a bare linkage error where the JVM lacks a module or denies access. This checks first,
 * and says how to fix it.
 */
public final class MemoryAccess {
    private MemoryAccess() {}

    /** Throws {@link IllegalStateException}, with the missing modules or flag, unless both libraries work. */
    public static void require() {
        requireModules();
        try {
            new UnsafeBuffer(new byte[Long.BYTES]).putLong(0, 0);
        } catch (LinkageError denied) {
            throw new IllegalStateException("Agrona cannot access memory in this JVM: " + advice(), denied);
        }
    }

    /** An automatic module cannot require others, so the module path has only those that the application names. */
    private static void requireModules() {
        List<String> missing = new ArrayList<>();
        if (ModuleLayer.boot().findModule("jdk.unsupported").isEmpty() && !isAgronaTwo()) {
            missing.add("jdk.unsupported");
        }
        if (!loads(() -> SpscAtomicArrayQueue.class)) {
            missing.add("org.jctools.core");
        }
        if (!missing.isEmpty()) {
            throw new IllegalStateException("Tickwire needs modules that this JVM has not loaded: require them in"
                    + " module-info.java, or give java or jlink --add-modules " + String.join(",", missing));
        }
    }

    private static boolean loads(Supplier<Class<?>> type) {
        try {
            return type.get() != null;
        } catch (NoClassDefFoundError absent) {
            return false;
        }
    }

    private static boolean isAgronaTwo() {
        return DirectBuffer.class.getResource("UnsafeApi.class") != null;
    }

    private static String advice() {
        Module agrona = DirectBuffer.class.getModule();
        return isAgronaTwo()
                ? "run java with --add-opens=java.base/jdk.internal.misc="
                        + (agrona.isNamed() ? agrona.getName() : "ALL-UNNAMED")
                : "run java with --sun-misc-unsafe-memory-access=allow";
    }
}
