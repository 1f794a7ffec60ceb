package io.tickwire.tools.simulate;

import static org.assertj.core.api.Assertions.catchThrowable;

import io.tickwire.Claim;
import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.ErrorAction;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.SendResult;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    FORGETS_A_LATE_ACCEPT(Rule.ONE_FINAL_EVENT, "onClose", (args, call) -> {
        End end = (End) ((Connection) args[0]).attachment();
        return end.id != end.dialId && !end.isLive() ? null : call.get();
    }),
    LENDS_TOO_MUCH(Rule.LENT_BUFFERS, "onMessage", (args, call) -> {
        Message message = (Message) args[1];
        message.buffer().wrap(Arrays.copyOf(message.toBytes(), message.length() + 1));
        return call.get();
    }),
    SHOWS_OLD_BYTES_IN_A_CLAIM(Rule.LENT_BUFFERS, "claim", (args, call) -> {
        Object result = call.get();
        if (result == SendResult.QUEUED) {
            ((Claim) args[2]).buffer().putByte(0, (byte) 1);
        }
        return result;
    }),
    HOLDS_MESSAGES_BEHIND_A_CLAIM(Rule.ORDER, "claim|send", PlantedFault::holdingBehindAClaim),
    PLAYS_ON_AFTER_AN_EXCEPTION(Rule.CONTAINMENT, "onError", (args, call) -> {
        Object action = call.get();
        return action == ErrorAction.END_CONNECTION ? ErrorAction.CONTINUE : action;
    }),
    ENDS_A_FORGIVEN_CONNECTION(Rule.CONTAINMENT, "onError", (args, call) -> {
        Object action = call.get();
        return action == ErrorAction.CONTINUE ? ErrorAction.END_CONNECTION : action;
    }),
    PASSES_OVER_AN_UNHANDLED_EXCEPTION(Rule.CONTAINMENT, "onError", (args, call) -> {
        Object action = call.get();
        return action == ErrorAction.UNHANDLED ? ErrorAction.END_CONNECTION : action;
    }),
    CALLS_A_CUT_CLOSE_CLEAN(
            Rule.TRUE_CLOSES,
            "onClose",
            relabelling(EnumSet.of(Cause.TRUNCATED, Cause.RESET, Cause.TIMED_OUT), Cause.CLOSED_BY_PEER)),
    LOSES_THE_NEWEST_SNAPSHOT(
            Rule.NEWEST_WINS, "onMessage", (args, call) -> isVictim(args, "latest") ? null : call.get()),
    DRAINS_AT_ONCE(Rule.DRAIN, "drain", draining(Duration.ZERO)),
    NEVER_DRAINS(Rule.DRAIN, "drain", (args, call) -> null),
    TAKES_A_TOKEN_TWICE(
            Rule.TOKENS,
            "onJoin",
            (args, call) -> ((JoinRequest) args[0]).token().isPresent() ? twice(call) : call.get()),
    REFUSES_A_GOOD_TOKEN(Rule.TOKENS, "onClose", relabelling(EnumSet.of(Cause.CLOSED_BY_PEER), Cause.TOKEN_EXPIRED)),
    FORGETS_A_FAILED_REDIRECT(Rule.PROGRESS, "onRedirectFailed", (args, call) -> null),
    CALLS_A_CLOSE_A_REDIRECT(
            Rule.REDIRECTS, "onClose", relabelling(EnumSet.of(Cause.CLOSED_BY_PEER), Cause.REDIRECTED)),
    WAITS_BEHIND_AN_UPLOAD(Rule.ISOLATION, "onMessage", PlantedFault::waitingBehindAnUpload),
    OUTGROWS_ITS_MEMORY(Rule.MEMORY_BOUND, "memoryInUseBytes", (args, call) -> (long) call.get() * 1000),
    KEEPS_A_BLOCK(Rule.NO_LEAK, "memoryInUseBytes", (args, call) -> (long) call.get() + 1),
    HIDES_AN_ERROR(Rule.NO_INTERNAL_ERROR, "counters", (args, call) -> Map.of("internal_errors", 1000L));

    private interface Twist {
        Object apply(Object[] args, Supplier<Object> call);
    }

    final Rule rule;
    private final String methodNames;
    private final Supplier<Twist> twists;

    PlantedFault(Rule rule, String methodNames, Twist twist) {
        this(rule, methodNames, () -> twist);
    }

    /** Takes a source of twists that remember, one for each endpoint. */
    PlantedFault(Rule rule, String methodNames, Supplier<Twist> twists) {
        this.rule = rule;
        this.methodNames = methodNames;
        this.twists = twists;
    }

    Endpoint plantIn(Endpoint endpoint) {
        return twisted(Endpoint.class, endpoint, twists.get());
    }

    private <T> T twisted(Class<T> type, T real, Twist twist) {
        List<String> names = List.of(methodNames.split("\\|"));
        InvocationHandler calls = (proxy, method, args) -> {
            if (method.getName().equals("poll")) {
                args[0] = twisted(Handler.class, (Handler) args[0], twist);
            } else if (type == Handler.class && names.contains("claim") && args[0] instanceof Connection connection) {
                args[0] = twisted(Connection.class, connection, twist);
            } else if (method.getName().equals("equals")) {
                return args[0].toString().equals(real.toString());
            }
            Supplier<Object> call = () -> invoke(real, method, args);
            return names.contains(method.getName()) ? twist.apply(args, call) : call.get();
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, calls));
    }

    private static Object invoke(Object real, Method method, Object[] args) {
        try {
            return method.invoke(real, args);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) e.getCause();
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    private static Twist relabelling(Set<Cause> causes, Cause label) {
        return (args, call) -> {
            CloseReason reason = (CloseReason) args[1];
            if (causes.contains(reason.cause())) {
                args[1] = new CloseReason(label, reason.text(), reason.unconfirmedData());
            }
            return call.get();
        };
    }

    private static Twist draining(Duration deadline) {
        return (args, call) -> {
            args[1] = deadline;
            return call.get();
        };
    }

    private static Twist holdingBehindAClaim() {
        Claim[] last = {Claim.create()};
        return (args, call) -> {
            if (args.length == 3 && args[2] instanceof Claim claim) {
                last[0] = claim;
                return call.get();
            }
            boolean open = catchThrowable(last[0]::buffer) == null;
            return open && args.length > 2 ? SendResult.QUEUED : call.get();
        };
    }

    /** Once any peer's bulk message has been seen, nothing is handled for anybody. */
    private static Twist waitingBehindAnUpload() {
        boolean[] stopped = {false};
        return (args, call) -> {
            Message message = (Message) args[1];
            if (stopped[0]) {
                message.defer();
                return null;
            }
            stopped[0] = message.channel().name().equals("bulk");
            return call.get();
        };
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
