package io.tickwire;

import java.util.Locale;

/**
 * Why a connection ended.
 *
 * @param cause the kind of ending; later releases may add causes
 * @param text the reason in words; it may come from the peer, so escape it before showing it
 * @param unconfirmedData whether reliable messages were still unacknowledged, and so may not have arrived; after
 *     {@link Cause#CLOSED}, also whether some of the peer's were cut off, and after {@link Cause#REDIRECTED} whether
 *     any may have been
 * @param code the number given to {@link Connection#kick} if the cause is {@link Cause#KICKED}, or else 0
 */
public record CloseReason(Cause cause, String text, boolean unconfirmedData, int code) {
    /** Makes a reason with no code. */
    public CloseReason(Cause cause, String text, boolean unconfirmedData) {
        this(cause, text, unconfirmedData, 0);
    }

    /** The kinds of ending. */
    public enum Cause {
        /** This end closed the connection. */
        CLOSED,
        /** The peer closed the connection. */
        CLOSED_BY_PEER,
        /** Nothing came from the peer for {@link Timing#IDLE_TIMEOUT}. */
        TIMED_OUT,
        /** The peer is heard, but data makes no progress, as when the path drops large datagrams. */
        STALLED,
        /** The peer kept a channel back-pressured for {@link Timing#SLOW_PEER_TIMEOUT}. */
        TOO_SLOW,
        /** The server has proven that it no longer knows this connection: it restarted, or ended it unheard. */
        RESET,
        /** The server's name could not be resolved, or each of its addresses has no route or a closed port. */
        UNREACHABLE,
        /** The handshake did not finish within {@link Timing#CONNECT_TIMEOUT}. */
        CONNECT_TIMED_OUT,
        /** The server's application refused the client, or the server is draining or not accepting. */
        REFUSED,
        /** The server is at a limit on connections. */
        SERVER_FULL,
        /** The ends differ in wire version, protocol name, channels or the use of encryption. */
        INCOMPATIBLE,
        /** The server's key is not the pinned one. */
        WRONG_KEY,
        /** The server wants a connect token and the client has none. */
        TOKEN_REQUIRED,
        /** The token's lifetime is over, or has not begun. */
        TOKEN_EXPIRED,
        /** The token was used before. */
        TOKEN_REUSED,
        /** The token is not signed by a key that the server trusts. */
        TOKEN_FORGED,
        /** The token is for another server. */
        TOKEN_WRONG_SERVER,
        /**
         * The peer closed, and some of its reliable messages, or its last answers, may not have arrived. The text is
         * its reason.
         */
        TRUNCATED,
        /** This end's handler threw; see {@link Handler#onError}. Messages after that one were discarded. */
        HANDLER_FAILED,
        /** This end's engine met a fault of its own, or one of its threads died. */
        INTERNAL_ERROR,
        /** The peer's handler or engine failed, so it has not applied all of the messages that reached it. */
        PEER_FAILED,
        /** One of the ends called {@link Connection#kick}, and discarded the messages that it had yet to handle. */
        KICKED,
        /** The same player joined again, and that connection took the place of this one. Do not rejoin unasked. */
        REPLACED,
        /** So many datagrams failed authentication that the cipher no longer makes a forgery unlikely enough. */
        TOO_MANY_FORGERIES,
        /** The client has followed a {@link Connection#redirect}, and goes on at the other server. */
        REDIRECTED,
        /** The client would not follow a redirect. Only {@link Handler#onRedirectFailed} gets this. */
        DECLINED
    }

    /** Whether connecting again can help. */
    public enum Retry {
        /** The cause may pass, so try again after a pause. A token that has opened a connection needs replacing. */
        LATER,
        /** The ticket is at fault, so ask the matchmaker for another. */
        WITH_NEW_TICKET,
        /** The server's game ended or refused the connection, and only its text or code can tell. */
        GAME_DECIDES,
        /** The same would happen again, or the ending was wanted. */
        NEVER
    }

    /** Tells a client whether connecting again can help. */
    public Retry retry() {
        return switch (cause) {
            case TIMED_OUT,
                    STALLED,
                    TOO_SLOW,
                    RESET,
                    UNREACHABLE,
                    CONNECT_TIMED_OUT,
                    SERVER_FULL,
                    PEER_FAILED,
                    HANDLER_FAILED,
                    INTERNAL_ERROR,
                    TOO_MANY_FORGERIES -> Retry.LATER;
            case WRONG_KEY, TOKEN_REQUIRED, TOKEN_EXPIRED, TOKEN_REUSED, TOKEN_FORGED, TOKEN_WRONG_SERVER ->
                Retry.WITH_NEW_TICKET;
            case CLOSED_BY_PEER, TRUNCATED, REFUSED, KICKED -> Retry.GAME_DECIDES;
            case CLOSED, INCOMPATIBLE, REPLACED, REDIRECTED, DECLINED -> Retry.NEVER;
        };
    }

    @Override
    public String toString() {
        String kind =
                cause.name().toLowerCase(Locale.ROOT).replace('_', ' ') + (code == 0 ? "" : " (code " + code + ")");
        return (text.isEmpty() ? kind : kind + ": " + text) + (unconfirmedData ? " (data unconfirmed)" : "");
    }
}
