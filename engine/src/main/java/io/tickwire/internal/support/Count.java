package io.tickwire.internal.support;

import java.util.Locale;

/**
 * Every named counter, with its help text. Its name in lower case is public API once released. The meters follow from
 * this list, and so do the manual's tables, which {@code ManualTablesTest} rewrites.
 */
public enum Count {
    // Each connection also keeps its own total of these, up to MESSAGES_EXPIRED.
    DATAGRAMS_SENT("Connections' datagrams that the socket took."),
    DATAGRAMS_RECEIVED("Valid datagrams from peers."),
    DATAGRAMS_LOST("Sent datagrams that acknowledgements show to be lost."),
    BYTES_SENT("UDP payload of connections' datagrams that the socket took."),
    BYTES_RECEIVED("UDP payload of valid datagrams from peers."),
    BLOCKS_RESENT("Reliable blocks sent again because they were lost or overdue."),
    BLOCKS_REPEATED("Blocks sent again ahead of any loss, in a datagram's spare room."),
    PARITY_SENT("Parity frames sent ahead of any loss."),
    DATAGRAMS_RECOVERED("The peer's lost datagrams whose data parity made up for."),
    MESSAGES_REPLACED("Messages on a latest channel that a newer one replaced before they were sent."),
    MESSAGES_EXPIRED("Messages given up at their time to live."),

    CONNECTIONS_OPENED("Connections whose handshake succeeded."),
    CONNECTIONS_ENDED("Connections that opened and have ended."),
    CONNECTIONS_BROKEN("Connections that ended with any cause but CLOSED, CLOSED_BY_PEER, REDIRECTED and KICKED."),
    CONNECTS_FAILED("This endpoint's attempts to connect that never opened."),
    MIGRATIONS("Moves of a peer to a new address."),
    PATHS_REPLACED("Times that a client left a dead path, for a new port or another address of its server."),
    HELD_BY_UPLINK("Datagrams sent while the games together asked for more than the uplink carries."),
    HELD_BY_OWN_LINK("Datagrams sent while a game asked for more than the link to its peer carries."),
    DATAGRAMS_UNSENT("Connections' datagrams that the socket did not take. They are not counted as lost."),
    BLOCKS_DUPLICATE("Blocks received that had already come, mostly the peer's repeats."),
    NAKS_SENT("Reports of missing blocks."),
    TAIL_PROBES("Probes sent because an acknowledgement was overdue."),
    DROP_REQUESTS_SENT("Requests that a peer stop waiting for expired blocks."),
    SENDS_BACK_PRESSURED("Sends and claims that answered BACK_PRESSURED, retries included."),
    SENDS_TOO_LARGE("Sends and claims that answered TOO_LARGE, since the peer has a lower limit than this end."),
    MESSAGES_UNCONFIRMED("Messages replaced by a newer one, left at a close, or given a NOT_CONFIRMED receipt."),
    DROPPED_UNKNOWN_FORMAT("Datagrams of no wire that is turned on."),
    DROPPED_UNKNOWN_CONNECTION("Datagrams for a connection that this endpoint does not have, as after a restart."),
    DROPPED_MALFORMED("Datagrams of a wrong size, or whose frames do not parse."),
    DROPPED_UNAUTHENTIC("Damaged or forged datagrams, which fail their tag or checksum."),
    DROPPED_REPLAYED("Datagrams that came before, or are too old to tell."),
    DROPPED_INVALID_FRAME("Authentic frames from a faulty peer, which name a channel or block that does not exist."),
    DROPPED_BEYOND_WINDOW("Data beyond the flow window. If it is unreliable, the application polls too slowly."),
    DROPPED_NO_MEMORY("Data that found no room in the pool or in its channel's share. Reliable data comes again."),
    DROPPED_MESSAGES("Messages that were stale, too large, for a service that is off, or behind one that threw."),
    DROPPED_DEFERRED("Messages that a handler tried to defer after their connection had ended."),
    DROPPED_FRAGMENTS("Received blocks given up because their message never became deliverable."),
    DROPPED_AFTER_END("Datagrams for a connection that had just ended."),
    DROPPED_PROXY_HEADER("Datagrams with a balancer's header from elsewhere, or from a balancer without one."),
    WEBSOCKET_FALLBACKS("Times that a client took its gateway's WebSocket, because UDP got no answer."),
    TUNNELS_OPENED("Tunnels that a gateway accepted, which is one more after each outage."),
    TUNNEL_TIMEOUTS("Spells of 3 s in which a tunnel's gateway did not answer."),
    TUNNEL_FORGED("Datagrams on a tunnel that failed authentication."),
    TUNNEL_REPLAYED("Authentic datagrams on a tunnel that came before, or too late."),
    CAPTURE_DROPPED("Datagrams left out of a capture."),
    CALLBACK_ERRORS("Exceptions from the application's handlers."),
    CLAIMS_ABANDONED("Claims still open a second after their connection ended."),
    INTERNAL_ERRORS("Faults inside the engine, each of which reaches the application. Please report them."),

    HANDSHAKE_HELLOS("Hellos answered."),
    JOINS_ACCEPTED("Clients let in."),
    JOINS_REFUSED("Clients turned away."),
    HANDSHAKE_THROTTLED("Joins dropped at a limit on handshakes."),
    HANDSHAKE_BAD_COOKIES("Joins whose cookie was stale, forged or for another address."),
    HANDSHAKE_MALFORMED("Handshake packets that were cut short, damaged or of an unknown type."),
    HANDSHAKE_FORGED("Handshake packets with a good checksum that failed authentication."),
    HANDSHAKE_IGNORED("Sound handshake packets that changed nothing: repeats, replays and strays."),
    RESTART_HINTS_SENT("Replies to datagrams for unknown connections."),
    RESTART_QUERIES("Challenges answered for clients that suspect a restart."),

    SOCKET_SEND_ERRORS("Datagrams that failed to leave, for instance with no route."),
    SOCKET_SEND_BUFFER_FULL("Datagrams refused for lack of room in the send buffer."),
    SOCKET_SEND_TOO_LARGE("Datagrams too large for the interface, or reported so by a router. Never logged."),
    SOCKET_PORT_UNREACHABLE("Reports to a connected socket that its peer's port is closed. Never logged."),
    SOCKET_OVERFLOWS("Datagrams, or merged runs, that Linux dropped at a full receive buffer."
            + " Later ones bring the count, and other systems do not tell."),
    SOCKET_RECEIVE_ERRORS("Failed reads of a socket."),
    SOCKET_GSO_DATAGRAMS("Datagrams sent in a run, on the Linux path."),
    SOCKET_GRO_DATAGRAMS("Datagrams that arrived merged, on the Linux path."),
    SOCKET_GSO_REFUSALS("Runs that had to be sent one datagram at a time, on the Linux path."),

    TRANSFERS_COMPLETED("Transfers, sent or received, that finished."),
    TRANSFERS_ABORTED("Transfers, sent or received, that ended unfinished."),
    TRANSFER_SEGMENTS_SENT("Segments sent, resends included."),
    TRANSFER_SEGMENTS_RESENT("Segments sent again, probes included."),
    TRANSFER_SEGMENTS_RECEIVED("Segments received and placed."),
    TRANSFER_SEGMENTS_DUPLICATE("Segments of a running transfer that had arrived before."),
    TRANSFER_SEGMENTS_DROPPED("Segments that found no place while an offer or the disk waited. They are resent."),
    TRANSFER_TIMEOUTS("Resend timeouts of transfers."),
    TRANSFER_PACKETS_MALFORMED("Transfer packets dropped for their version, length or sizes."),
    TRANSFER_CALLBACK_ERRORS("Exceptions from callbacks and packet senders. Only a carrier has this counter."),

    UNCONNECTED_RECEIVED("Unconnected messages received whole."),
    UNCONNECTED_CONFIRMED("Unconnected messages that their receiver confirmed."),
    UNCONNECTED_FAILED("Unconnected messages that were never confirmed."),
    UNCONNECTED_CHUNKS_RESENT("Chunks of unconnected messages sent again on request."),
    UNCONNECTED_REPLIES_OVER_CREDIT("Replies refused by the three-times limit or to end a loop."),
    UNCONNECTED_MALFORMED("Unconnected datagrams with a bad size or fraction, or a bad magic after the first."),
    UNCONNECTED_CONFLICTS("Unconnected packets that disagree with their message on its number of chunks."),
    UNCONNECTED_STRAYS("Unconnected duplicates, and packets about a message that has ended."),
    UNCONNECTED_NO_ROOM("Unconnected chunks and datagrams dropped at a limit."),
    UNCONNECTED_PARTIALS_ABANDONED("Unfinished unconnected messages that timed out or were thrown out."),
    UNCONNECTED_ADDRESSES_EVICTED("Addresses of unconnected peers that were forgotten early."),
    UNCONNECTED_ADDRESSES("Addresses of unconnected peers that are remembered now."),
    UNCONNECTED_INBOUND_BYTES("Memory that holds incoming unconnected messages now."),
    DISCOVERY_ANSWERED("LAN discovery queries answered."),
    DISCOVERY_IGNORED("LAN discovery queries and answers that were not used.");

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
