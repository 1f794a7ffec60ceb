package io.tickwire.tools.simulate;

import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.Receipt;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;
import org.agrona.MutableDirectBuffer;

/** Ways to make a sound endpoint look broken, each with the rule whose checker must notice. */
enum PlantedFault {
    DELIVERS_TWICE(Rule.EXACTLY_ONCE, "onMessage", (args, call) -> twice(call)),
    LOSES_AN_ORDERED_MESSAGE(Rule.ORDER, "onMessage", (args, call) -> isVictim(args, "ordered") ? null : call.get()),
    LOSES_AN_UNORDERED_MESSAGE(
            Rule.PROGRESS, "onMessage", (args, call) -> isVictim(args, "unordered") ? null : call.get()),
    FLIPS_A_BIT(Rule.INTEGRITY, "onMessage", (args, call) -> {
        Message message = (Message) args[1];
        int last = message.offset() + message.length() - 1;
        ((MutableDirectBuffer) message.buffer())
                .putByte(last, (byte) (message.buffer().getByte(last) ^ 1));
        return call.get();
    }),
    CONFIRMS_WHAT_WAS_LOST(Rule.TRUE_RECEIPTS, "onReceipt", (args, call) -> {
        args[3] = Receipt.DELIVERED;
        return call.get();
    }),
    GIVES_TWO_RECEIPTS(Rule.TRUE_RECEIPTS, "onReceipt", (args, call) -> twice(call)),
    NEVER_SAYS_WRITABLE(Rule.PROGRESS, "onWritable", (args, call) -> null),
    CLOSES_TWICE(Rule.ONE_FINAL_EVENT, "onClose", (args, call) -> twice(call)),
    NEVER_TELLS_OF_A_CLOSE(Rule.ONE_FINAL_EVENT, "onClose", (args, call) -> null),
    OUTGROWS_ITS_MEMORY(Rule.MEMORY_BOUND, "memoryInUseBytes", (args, call) -> (long) call.get() * 1000),
    KEEPS_A_BLOCK(Rule.NO_LEAK, "memoryInUseBytes", (args, call) -> (long) call.get() + 1),
    HIDES_AN_ERROR(Rule.NO_INTERNAL_ERROR, "counters", (args, call) -> Map.of("internal_errors", 1000L));

    private interface Twist {
        Object apply(Object[] args, Supplier<Object> call);
    }

    final Rule rule;
    private final String methodName;
    private final Twist twist;

    PlantedFault(Rule rule, String methodName, Twist twist) {
        this.rule = rule;
        this.methodName = methodName;
        this.twist = twist;
    }

    Endpoint plantIn(Endpoint endpoint) {
        return twisted(Endpoint.class, endpoint);
    }

    private <T> T twisted(Class<T> type, T real) {
        InvocationHandler calls = (proxy, method, args) -> {
            if (method.getName().equals("poll")) {
                args[0] = twisted(Handler.class, (Handler) args[0]);
            }
            Supplier<Object> call = () -> invoke(real, method, args);
            return method.getName().equals(methodName) ? twist.apply(args, call) : call.get();
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, calls));
    }

    private static Object invoke(Object real, Method method, Object[] args) {
        try {
            return method.invoke(real, args);
        } catch (InvocationTargetException e) {
            throw (RuntimeException) e.getCause();
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    private static Object twice(Supplier<Object> call) {
        call.get();
        return call.get();
    }

    private static boolean isVictim(Object[] args, String channel) {
        Message message = (Message) args[1];
        return message.channel().name().equals(channel) && message.length() % 8 == 0;
    }
}
