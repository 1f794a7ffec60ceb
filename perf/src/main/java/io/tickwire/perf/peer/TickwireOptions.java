package io.tickwire.perf.peer;

import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Security;
import io.tickwire.Setting;
import io.tickwire.Sockets;
import io.tickwire.Ticket;
import io.tickwire.tools.cli.SettingOptions;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;

/**
 * The words after {@code tickwire+}. With none, Tickwire speaks plaintext on {@code DatagramChannel} and the caller
 * runs the agent, which is the counterpart of Aeron's invoker mode.
 */
final class TickwireOptions {
    static final String FAST = "fast";
    static final String OTHER_JDK = "other-jdk";
    private static final String CHACHA = "chacha";
    private static final String AES = "aes";
    private static final String DEFAULTS = "defaults";
    private static final List<String> WORDS = List.of(CHACHA, AES, Peer.THREAD, Peer.SLEEP, FAST, DEFAULTS, OTHER_JDK);

    private final List<String> options;

    TickwireOptions(List<String> options) {
        this.options = options;
    }

    static void check(String option) {
        if (!WORDS.contains(option)) {
            Assignment.parse(option);
        }
    }

    /** Tells whether an end that sends messages leaves the agent on a thread of its own. */
    boolean hasThread() {
        return options.contains(Peer.THREAD) || (options.contains(DEFAULTS) && !options.contains(Peer.SLEEP));
    }

    private boolean isEncrypted() {
        return options.contains(CHACHA) || options.contains(AES) || options.contains(DEFAULTS);
    }

    Endpoint.Builder configure(Endpoint.Builder builder) {
        if (!options.contains(DEFAULTS)) {
            builder.set(Sockets.PATH, options.contains(FAST) ? Sockets.Path.LINUX : Sockets.Path.PORTABLE);
            if (!options.contains(FAST) && isEncrypted()) {
                builder.set(Security.CIPHER_CODE, Security.CipherCode.JAVA);
            }
        }
        options.stream()
                .filter(option -> !WORDS.contains(option))
                .forEach(option -> Assignment.parse(option).applyTo(builder));
        return builder;
    }

    Endpoint.Builder secureServer(Endpoint.Builder builder) {
        builder.set(Security.ALLOW_AES_GCM, options.contains(AES));
        if (options.contains(CHACHA)) { // A baseline build may lack this setting.
            builder.set(Security.CHACHA_ONLY, true);
        }
        return isEncrypted() ? builder.key(Key.generate()) : builder.plaintext();
    }

    Ticket ticket(InetSocketAddress server) {
        Ticket ticket = isEncrypted() ? Ticket.trustingAnyServer(server) : Ticket.plaintext(server);
        return options.contains(AES) ? ticket.withAesGcm() : ticket;
    }

    /** A whole-number setting with its value, as in {@code windowBlocks=1000}. */
    private record Assignment(Setting<Integer> setting, int value) {
        @SuppressWarnings("unchecked") // The default value shows the type.
        static Assignment parse(String option) {
            String[] parts = option.split("=", 2);
            Setting<Integer> setting = Optional.ofNullable(
                            SettingOptions.known().get(parts[0]))
                    .filter(known -> known.defaultValue() instanceof Integer)
                    .map(known -> (Setting<Integer>) known)
                    .filter(known -> parts.length == 2 && parts[1].matches("\\d{1,9}"))
                    .orElseThrow(() -> new IllegalArgumentException(
                            "unknown option '" + option + "': choose from " + WORDS + ", or SETTING=NUMBER"));
            return new Assignment(setting, setting.check(Integer.parseInt(parts[1])));
        }

        void applyTo(Endpoint.Builder builder) {
            builder.set(setting, value);
        }
    }
}
