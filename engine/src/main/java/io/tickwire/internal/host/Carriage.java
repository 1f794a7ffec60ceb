package io.tickwire.internal.host;

/** What carries a player's datagrams over their own network. The tunnel's header holds the ordinal. */
public enum Carriage {
    UDP,
    WEBTRANSPORT,
    WEBSOCKET
}
