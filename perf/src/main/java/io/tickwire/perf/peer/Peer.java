package io.tickwire.perf.peer;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A transport and its options, written as in {@code aeron} or {@code tickwire+aes+fast+windowBlocks=1000}. */
public record Peer(Transport transport, List<String> options) {
    static final String THREAD = "thread";
    static final String SLEEP = "sleep";
    private static final String BASELINE = "baseline";

    /** So long that only a datagram or the transport's own timer ends a sleep. */
    private static final int SLEEP_MS = 100;

    /** The implementations under comparison. */
    public enum Transport {
        TICKWIRE,
        BARE,
        TCP,
        AERON,
        QUIC,
        KCP;

        /** Returns the name on the command line, which is also that of the folder with its libraries. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Reads a peer, or throws {@link IllegalArgumentException} with what is wrong. */
    public static Peer parse(String text) {
        List<String> words = List.of(text.split("\\+", -1));
        Transport transport = Stream.of(Transport.values())
                .filter(candidate -> candidate.label().equals(words.get(0)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("unknown peer '" + words.get(0) + "': choose from "
                        + Stream.of(Transport.values()).map(Transport::label).toList()));
        List<String> options = words.subList(1, words.size());
        Peer peer = new Peer(transport, options);
        List<String> known = transport == Transport.QUIC ? List.of(SLEEP, THREAD) : List.of(SLEEP);
        if (transport == Transport.TICKWIRE) {
            peer.engineOptions().forEach(TickwireOptions::check);
        } else if (!known.containsAll(options)) {
            throw new IllegalArgumentException("peer " + transport.label() + " takes only the options " + known);
        }
        return peer;
    }

    private List<String> engineOptions() {
        return options.stream().filter(option -> !option.equals(BASELINE)).toList();
    }

    /** Tells whether this peer is another build of Tickwire, whose classes come first on the class path. */
    public boolean isBaseline() {
        return options.contains(BASELINE);
    }

    /** Tells whether a missing message is a failure. */
    public boolean isReliable() {
        return transport != Transport.BARE;
    }

    /** Tells whether each end is one thread, which blocks until a datagram comes. */
    public boolean sleeps() {
        return options.contains(SLEEP);
    }

    /** Tells whether this peer's way of waiting suits only one message at a time. */
    public boolean isOnlyForPingPong() {
        return sleeps() || (transport == Transport.QUIC && options.contains(THREAD));
    }

    /** Tells whether this peer asks for Tickwire's Linux fast path. */
    public boolean isFast() {
        return options.contains(TickwireOptions.FAST);
    }

    /** Tells whether this peer runs on the second JDK. The Agrona inside Aeron 1.47 does not link on JDK 25. */
    public boolean isOnOtherJdk() {
        return options.contains(TickwireOptions.OTHER_JDK)
                || (transport == Transport.AERON && Runtime.version().feature() >= 25);
    }

    /** Returns why this JVM cannot run the peer, if it cannot. */
    public Optional<String> obstacle() {
        boolean linux = System.getProperty("os.name").equals("Linux");
        if (isFast() && !(linux && Runtime.version().feature() >= 21)) {
            return Optional.of("needs Linux and JDK 21 or later");
        }
        if (transport == Transport.QUIC
                && !(linux && System.getProperty("os.arch").equals("amd64"))) {
            return Optional.of("needs Linux on x86-64");
        }
        return Optional.empty();
    }

    /** Starts a node. Only this peer's libraries need be on the class path. */
    public Node open(Setup traffic) throws IOException {
        Setup setup = sleeps() ? traffic.withWaitMs(SLEEP_MS) : traffic;
        return switch (transport) {
            case TICKWIRE -> new TickwireNode(setup, new TickwireOptions(engineOptions()));
            case BARE -> new BareNode(setup);
            case TCP -> new TcpNode(setup);
            case AERON -> new AeronNode(setup);
            case QUIC -> new QuicNode(setup, options.contains(THREAD));
            case KCP -> new KcpNode(setup);
        };
    }

    @Override
    public String toString() {
        return Stream.concat(Stream.of(transport.label()), options.stream()).collect(Collectors.joining("+"));
    }
}
