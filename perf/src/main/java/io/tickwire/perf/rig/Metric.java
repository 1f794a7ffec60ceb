package io.tickwire.perf.rig;

/** A figure that a trial yields. */
public enum Metric {
    P50("p50 us"),
    P99("p99 us"),
    P999("p99.9 us"),
    ADDED_P99("added p99 us"),
    MESSAGE_RATE("M messages/s"),
    BYTE_RATE("MB/s"),
    CPU("CPU us/message"),
    SERVER_CPU("server CPU us/message"),
    PLAYER_CPU("server CPU us/player/tick"),
    PLAYER_GARBAGE("server garbage B/player/tick"),
    GARBAGE("garbage B/message"),
    SERVER_GARBAGE("server garbage B/datagram"),
    MEMORY("KiB/connection"),
    CORE_SHARE("% of a core"),
    CLIENTS_SHARE("clients' % of a core"),
    PLAYERS("players"),
    IP_BYTES("IP bytes/message"),
    SECONDS_TAKEN("seconds");

    private final String label;

    Metric(String label) {
        this.label = label;
    }

    /** Returns the name with its unit. */
    public String label() {
        return label;
    }
}
