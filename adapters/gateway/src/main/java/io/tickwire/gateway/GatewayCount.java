package io.tickwire.gateway;

import java.util.Locale;

/**
 * What a gateway counts. A constant's name is its family and then its label, as in {@code refused} for {@code origin}.
 */
enum GatewayCount {
    OPENED_WEBTRANSPORT(Family.OPENED),
    OPENED_WEBSOCKET(Family.OPENED),
    OPENED_UDP(Family.OPENED),
    DATAGRAMS_UP(Family.DATAGRAMS),
    DATAGRAMS_DOWN(Family.DATAGRAMS),
    BYTES_UP(Family.BYTES),
    BYTES_DOWN(Family.BYTES),
    REFUSED_FULL(Family.REFUSED),
    REFUSED_ADDRESS_FULL(Family.REFUSED),
    REFUSED_RATE(Family.REFUSED),
    REFUSED_DRAINING(Family.REFUSED),
    REFUSED_ORIGIN(Family.REFUSED),
    REFUSED_UNKNOWN_SERVER(Family.REFUSED),
    REFUSED_SERVER_AWAY(Family.REFUSED),
    REFUSED_BAD_REQUEST(Family.REFUSED),
    REFUSED_BAD_TOKEN(Family.REFUSED),
    REFUSED_PROXY_HEADER(Family.REFUSED),
    CLOSED_HANDSHAKE_TIMEOUT(Family.CLOSED),
    CLOSED_IDLE(Family.CLOSED),
    CLOSED_QUEUE_FULL(Family.CLOSED),
    CLOSED_BAD_INPUT(Family.CLOSED),
    DROPPED_RATE(Family.DROPPED),
    DROPPED_TOO_LARGE(Family.DROPPED),
    DROPPED_MALFORMED(Family.DROPPED),
    DROPPED_SOCKET(Family.DROPPED),
    DROPPED_SERVER_AWAY(Family.DROPPED),
    DROPPED_UNKNOWN_PLAYER(Family.DROPPED),
    TUNNEL_OPENED(Family.TUNNEL),
    TUNNEL_TAKEN(Family.TUNNEL),
    TUNNEL_FORGED(Family.TUNNEL),
    TUNNEL_REPLAYED(Family.TUNNEL),
    CERTIFICATES_RENEWED(Family.CERTIFICATES),
    CERTIFICATES_REFUSED(Family.CERTIFICATES);

    enum Family {
        OPENED("carrier", "Sessions that reached a server."),
        DATAGRAMS("direction", "Datagrams carried up to servers and down to players."),
        BYTES("direction", "The bytes of the datagrams carried."),
        REFUSED("reason", "Connections and requests that were refused."),
        CLOSED("reason", "Sessions that the gateway ended."),
        DROPPED("reason", "Datagrams that were not carried."),
        TUNNEL("event", "Tunnels opened, and tunnel datagrams refused."),
        CERTIFICATES("event", "New certificates that were taken or refused.");

        final String labelName;
        final String help;

        Family(String labelName, String help) {
            this.labelName = labelName;
            this.help = help;
        }
    }

    final Family family;

    GatewayCount(Family family) {
        this.family = family;
    }

    String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    String label() {
        return key().substring(family.name().length() + 1);
    }
}
