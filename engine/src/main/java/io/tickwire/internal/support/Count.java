package io.tickwire.internal.support;

import java.util.Locale;

/**
 * Every named counter, with its help text. Its name in lower case is public API once released. The meters follow from
 * this list, and so do the manual's tables, which {@code ManualTablesTest} rewrites.
 */
public enum Count {
    // Each connection also keeps its own total of these, up to MESSAGES_EXPIRED.
    DATAGRAMS_SENT("Datagrams sent on connections."),
    DATAGRAMS_RECEIVED("Valid datagrams received on connections."),
    DATAGRAMS_LOST("Sent datagrams that were lost."),
    BYTES_SENT("UDP payload bytes sent on connections."),
    BYTES_RECEIVED("UDP payload bytes received in valid datagrams."),
    BLOCKS_RESENT("Reliable blocks resent because they were lost or overdue."),
    BLOCKS_REPEATED("Copies of blocks sent in advance of any loss."),
    PARITY_SENT("Parity frames sent."),
    DATAGRAMS_RECOVERED("Lost incoming datagrams that were rebuilt from parity."),
    MESSAGES_REPLACED("Unsent messages on latest channels that a newer message replaced."),
    MESSAGES_EXPIRED("Messages given up when their time to live ran out."),

    CONNECTIONS_OPENED("Connections that opened."),
    CONNECTIONS_ENDED("Open connections that ended."),
    CONNECTIONS_BROKEN("Connections that ended with any cause but CLOSED, CLOSED_BY_PEER, REDIRECTED and KICKED."),
    CONNECTS_FAILED("Failed attempts by this endpoint to connect."),
    MIGRATIONS("Times that a peer moved to a new address."),
    PATHS_REPLACED("Times that a client replaced a dead path to its server."),
    HELD_BY_UPLINK("Datagrams sent while the uplink was too slow for the game's messages."),
    HELD_BY_OWN_LINK("Datagrams sent while one peer's link was too slow for the game's messages."),
    DATAGRAMS_UNSENT("Datagrams that the socket refused. They do not count as lost."),
    BLOCKS_DUPLICATE("Blocks received more than once, mostly repeats."),
    NAKS_SENT("Reports of missing blocks sent to peers."),
    TAIL_PROBES("Probes sent because an acknowledgement was overdue."),
    RALLY_DATAGRAMS("Datagrams of an exchange so quick that the agent stayed awake after them."),
    DROP_REQUESTS_SENT("Requests that a peer stop waiting for expired blocks."),
    SENDS_BACK_PRESSURED("Sends and claims that returned BACK_PRESSURED."),
    SENDS_TOO_LARGE("Sends and claims that returned TOO_LARGE."),
    MESSAGES_UNCONFIRMED("Messages that were replaced, left over at a close, or reported as NOT_CONFIRMED."),
    DROPPED_UNKNOWN_FORMAT("Datagrams in a format that is unknown or turned off."),
    DROPPED_UNKNOWN_CONNECTION("Datagrams for an unknown connection, as after a restart."),
    DROPPED_MALFORMED("Datagrams with a wrong size or unreadable frames."),
    DROPPED_UNAUTHENTIC("Damaged or forged datagrams."),
    DROPPED_REPLAYED("Datagrams that were duplicates, or too old to check."),
    DROPPED_INVALID_FRAME("Frames that name a nonexistent channel or block. The peer is faulty."),
    DROPPED_BEYOND_WINDOW("Data beyond the receive window. If it is unreliable, the application polls too slowly."),
    DROPPED_NO_MEMORY("Data for which the pool had no room. Reliable data is resent."),
    DROPPED_MESSAGES("Messages that were stale, too large, for a disabled service, or left after a handler threw."),
    DROPPED_DEFERRED("Messages deferred after their connection had ended."),
    DROPPED_FRAGMENTS("Blocks of messages that could never be delivered."),
    DROPPED_AFTER_END("Datagrams for a connection that had just ended."),
    DROPPED_PROXY_HEADER("Datagrams whose PROXY header was missing, invalid or from an unlisted sender."),
    WEBSOCKET_FALLBACKS("Times that a client used a WebSocket because UDP got no answer."),
    TUNNELS_OPENED("Tunnels opened to a gateway, or reopened after an outage."),
    TUNNEL_TIMEOUTS("Periods of 3 s without an answer from a gateway."),
    TUNNEL_FORGED("Tunnel datagrams that failed authentication."),
    TUNNEL_REPLAYED("Tunnel datagrams that were duplicates, or too old to check."),
    CAPTURE_DROPPED("Datagrams left out of a capture."),
    CALLBACK_ERRORS("Exceptions from the application's handlers."),
    CLAIMS_ABANDONED("Claims still open a second after their connection ended."),
    INTERNAL_ERRORS("Faults inside the engine. Please report them."),

    HANDSHAKE_HELLOS("First handshake packets answered."),
    JOINS_ACCEPTED("Clients let in."),
    JOINS_REFUSED("Clients turned away."),
    HANDSHAKE_THROTTLED("Joins dropped at a limit on handshakes."),
    HANDSHAKE_BAD_COOKIES("Joins whose proof of their address was stale or invalid."),
    HANDSHAKE_MALFORMED("Handshake packets that were damaged or of an unknown type."),
    HANDSHAKE_FORGED("Undamaged handshake packets that failed authentication."),
    HANDSHAKE_IGNORED("Valid handshake packets that were duplicates or unexpected."),
    RESTART_HINTS_SENT("Replies to datagrams for unknown connections."),
    RESTART_QUERIES("Queries from clients that suspect a server restart."),

    SOCKET_SEND_ERRORS("Datagrams that could not be sent, as when there is no route."),
    SOCKET_SEND_BUFFER_FULL("Datagrams refused by a full send buffer."),
    SOCKET_SEND_TOO_LARGE("Datagrams too large for the interface or a router."),
    SOCKET_PORT_UNREACHABLE("Reports that a peer's port is closed."),
    SOCKET_OVERFLOWS("Datagrams or GRO batches dropped by a full receive buffer. Only Linux reports this."),
    SOCKET_RECEIVE_ERRORS("Failed reads of a socket."),
    SOCKET_GSO_DATAGRAMS("Datagrams sent in batches by Linux's segmentation offload (GSO)."),
    SOCKET_GRO_DATAGRAMS("Datagrams received in batches by Linux's receive offload (GRO)."),
    SOCKET_GSO_REFUSALS("GSO batches that had to be sent as single datagrams."),

    TRANSFERS_COMPLETED("Transfers that completed, in either direction."),
    TRANSFERS_ABORTED("Transfers that were aborted, in either direction."),
    TRANSFER_SEGMENTS_SENT("Segments of transfers sent, resends included."),
    TRANSFER_SEGMENTS_RESENT("Segments resent."),
    TRANSFER_SEGMENTS_RECEIVED("Segments received and kept."),
    TRANSFER_SEGMENTS_DUPLICATE("Segments received more than once."),
    TRANSFER_SEGMENTS_DROPPED("Segments dropped while waiting for the application or the disk. They are resent."),
    TRANSFER_TIMEOUTS("Resend timeouts of transfers."),
    TRANSFER_PACKETS_MALFORMED("Transfer packets with a wrong version or size."),
    TRANSFER_CALLBACK_ERRORS("Exceptions from a carrier's callbacks. Endpoints lack this counter."),

    UNCONNECTED_RECEIVED("Unconnected messages received whole."),
    UNCONNECTED_CONFIRMED("Sent messages that were confirmed."),
    UNCONNECTED_FAILED("Sent messages that were never confirmed."),
    UNCONNECTED_CHUNKS_RESENT("Chunks resent on request."),
    UNCONNECTED_REPLIES_OVER_CREDIT("Replies refused by the three-times limit or to end a loop."),
    UNCONNECTED_MALFORMED("Unconnected datagrams with an invalid header."),
    UNCONNECTED_CONFLICTS("Packets that disagree about their message's number of chunks."),
    UNCONNECTED_STRAYS("Duplicate packets, and packets for a finished message."),
    UNCONNECTED_NO_ROOM("Chunks and datagrams dropped at a limit."),
    UNCONNECTED_PARTIALS_ABANDONED("Partly received messages that were given up."),
    UNCONNECTED_ADDRESSES_EVICTED("Addresses forgotten early to make room."),
    UNCONNECTED_ADDRESSES("Addresses currently remembered."),
    UNCONNECTED_INBOUND_BYTES("Memory currently holding incoming messages."),
    DISCOVERY_ANSWERED("LAN discovery queries answered."),
    DISCOVERY_IGNORED("LAN discovery queries and answers ignored.");

    public final String key = name().toLowerCase(Locale.ROOT);
    public final String help;

    Count(String help) {
        this.help = help;
    }

    /** Tells whether it is a level, which can also fall. */
    boolean isGauge() {
        return this == UNCONNECTED_ADDRESSES || this == UNCONNECTED_INBOUND_BYTES;
    }

    public boolean isOnEndpoints() {
        return this != TRANSFER_CALLBACK_ERRORS;
    }

    public boolean isOnCarriers() {
        return key.startsWith("transfer") || this == INTERNAL_ERRORS;
    }
}
