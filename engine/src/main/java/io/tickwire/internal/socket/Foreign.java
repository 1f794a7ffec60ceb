package io.tickwire.internal.socket;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The foreign function API of JDK 22, reached by reflection so that one jar serves JDK 17 too. Loading this class fails
 * where the API is missing.
 *
 * <p>Both architectures pass the first five integer or pointer arguments in registers, and a callee ignores those it
 * does not take. So one shape of five longs calls every function that is not variadic.
 */
final class Foreign {
    private static final int ARGUMENTS = 5;

    // Constants, so that the JIT inlines them.
    private static final MethodHandle PLAIN = link(false);
    private static final MethodHandle CAPTURING = link(true);

    private Foreign() {}

    /** Calls a function. Unless {@code errno} is null, that segment receives the errno that the function left. */
    static long call(Object function, @Nullable Object errno, long a, long b, long c, long d, long e) {
        try {
            return errno == null
                    ? (long) PLAIN.invokeExact(function, a, b, c, d, e)
                    : (long) CAPTURING.invokeExact(function, errno, a, b, c, d, e);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Returns a function of the C library. */
    static Object function(String name) {
        try {
            Object lookup = type("Linker").getMethod("defaultLookup").invoke(linker());
            Object found = type("SymbolLookup").getMethod("find", String.class).invoke(lookup, name);
            return ((Optional<?>) found).orElseThrow(() -> new LinkageError("the C library has no " + name));
        } catch (ReflectiveOperationException e) {
            throw unavailable(e);
        }
    }

    /** Returns a segment over a direct buffer. As a call's state on Linux, it holds errno alone. */
    static Object segment(ByteBuffer buffer) {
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
