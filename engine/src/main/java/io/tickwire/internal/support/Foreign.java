package io.tickwire.internal.support;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The foreign function API, reached by reflection so that one jar serves JDK 17 too. Reflection also reaches it on JDK
 * 21, where it is a preview, with no flag. Where there is a {@link #missingRequirement()}, looking up or calling a
 * function throws a {@link LinkageError}.
 *
 * <p>Both architectures pass the first six integer or pointer arguments in registers, and a callee ignores those it
 * does not take. So one shape of six longs calls every function that is not variadic.
 */
public final class Foreign {
    private static final int ARGUMENTS = 6;

    private static final int FIRST_JDK_WITH_FOREIGN_CALLS = 21;

    /** Constants, so that the JIT inlines them, and linked only at the first call. */
    private static final class Handles {
        static final MethodHandle PLAIN = link(false);
        static final MethodHandle CAPTURING = link(true);
    }

    /** Only a restricted call tells a JVM that warns from one that refuses. */
    private static final class Access {
        static final boolean DENIED = isDenied();

        private static boolean isDenied() {
            try {
                link(false);
                return false;
            } catch (LinkageError refused) {
                return true;
            }
        }
    }

    private Foreign() {}

    /**
     * Returns what native calls need and this JVM lacks. Asking makes the JVM print its warning of native access,
     * unless that is enabled.
     */
    public static Optional<String> missingRequirement() {
        String system = System.getProperty("os.name");
        String architecture = System.getProperty("os.arch");
        int jdk = Runtime.version().feature();
        if (!system.equals("Linux") || !Set.of("amd64", "aarch64").contains(architecture)) {
            return Optional.of("Linux on x86-64 or AArch64, but this is " + system + " on " + architecture);
        }
        if (jdk < FIRST_JDK_WITH_FOREIGN_CALLS) {
            return Optional.of("JDK " + FIRST_JDK_WITH_FOREIGN_CALLS + " or later, but this is JDK " + jdk);
        }
        return Access.DENIED
                ? Optional.of("native access, which this JVM denies: run java with --enable-native-access="
                        + Objects.requireNonNullElse(Foreign.class.getModule().getName(), "ALL-UNNAMED"))
                : Optional.empty();
    }

    /** Calls a function. Unless {@code errno} is null, that segment receives the errno that the function left. */
    public static long call(Object function, @Nullable Object errno, long a, long b, long c, long d, long e) {
        return call(function, errno, a, b, c, d, e, 0);
    }

    public static long call(Object function, @Nullable Object errno, long a, long b, long c, long d, long e, long f) {
        try {
            return errno == null
                    ? (long) Handles.PLAIN.invokeExact(function, a, b, c, d, e, f)
                    : (long) Handles.CAPTURING.invokeExact(function, errno, a, b, c, d, e, f);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Returns a function of the C library. */
    public static Object function(String name) {
        try {
            return function(type("Linker").getMethod("defaultLookup").invoke(linker()), name);
        } catch (ReflectiveOperationException e) {
            throw unavailable(e);
        }
    }

    /** Returns a function of a {@link #library}. */
    public static Object function(Object library, String name) {
        try {
            Object found = type("SymbolLookup").getMethod("find", String.class).invoke(library, name);
            return ((Optional<?>) found).orElseThrow(() -> new LinkageError("the library has no " + name));
        } catch (ReflectiveOperationException e) {
            throw unavailable(e);
        }
    }

    /** Returns the function at an address that a library gave. */
    public static Object function(long address) {
        try {
            return type("MemorySegment").getMethod("ofAddress", long.class).invoke(null, address);
        } catch (ReflectiveOperationException e) {
            throw unavailable(e);
        }
    }

    /** Loads a library of the system for the life of the JVM. */
    public static Object library(String fileName) {
        try {
            Object forEver = type("Arena").getMethod("global").invoke(null);
            return type("SymbolLookup")
                    .getMethod("libraryLookup", String.class, type("Arena"))
                    .invoke(null, fileName, forEver);
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof IllegalArgumentException
                    ? new LinkageError("cannot load " + fileName, e)
                    : unavailable(e);
        }
    }

    /** Returns a segment over a direct buffer. As a call's state on Linux, it holds errno alone. */
    public static Object segment(ByteBuffer buffer) {
        try {
            return type("MemorySegment").getMethod("ofBuffer", Buffer.class).invoke(null, buffer);
        } catch (ReflectiveOperationException e) {
            throw unavailable(e);
        }
    }

    private static MethodHandle link(boolean capturing) {
        try {
            Class<?> layout = type("MemoryLayout");
            Object int64 = type("ValueLayout").getField("JAVA_LONG").get(null);
            Object descriptor = type("FunctionDescriptor")
                    .getMethod("of", layout, layout.arrayType())
                    .invoke(null, int64, repeat(layout, int64, ARGUMENTS));
            Class<?> option = type("Linker$Option");
            Object captureErrno =
                    option.getMethod("captureCallState", String[].class).invoke(null, (Object) new String[] {"errno"});
            MethodHandle handle = (MethodHandle) type("Linker")
                    .getMethod("downcallHandle", type("FunctionDescriptor"), option.arrayType())
                    .invoke(linker(), descriptor, repeat(option, captureErrno, capturing ? 1 : 0));
            return handle.asType(handle.type().erase());
        } catch (ReflectiveOperationException e) {
            throw unavailable(e);
        }
    }

    private static Object linker() throws ReflectiveOperationException {
        return type("Linker").getMethod("nativeLinker").invoke(null);
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName("java.lang.foreign." + name);
    }

    private static Object repeat(Class<?> type, Object element, int count) {
        Object[] array = (Object[]) Array.newInstance(type, count);
        Arrays.fill(array, element);
        return array;
    }

    private static LinkageError unavailable(ReflectiveOperationException e) {
        return new LinkageError("native calls are refused: " + (e.getCause() == null ? e : e.getCause()), e);
    }
}
