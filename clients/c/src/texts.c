/* The words for results and causes, and what a cause means for another try. */
#include "bytes.h"
#include "tickwire.h"

const char *tickwire_result_text(tickwire_result result) {
    static const char *const TEXTS[] = {
        [TICKWIRE_OK] = "ok",
        [TICKWIRE_BACK_PRESSURED] = "the channel's queue is full",
        [TICKWIRE_TOO_LARGE] = "the message is above this end's or the server's limit",
        [TICKWIRE_NOT_OPEN] = "the connection has not opened yet, or is closing",
        [TICKWIRE_DROPPED] = "the datagram was dropped",
        [TICKWIRE_NO_MEMORY] = "out of memory",
        [TICKWIRE_NO_CRYPTO] = "libsodium could not start",
        [TICKWIRE_NULL_ARGUMENT] = "a pointer that is needed is null",
        [TICKWIRE_BAD_PROTOCOL] = "a protocol needs a name of 1 to 64 characters, and at most 60 channels",
        [TICKWIRE_BAD_CHANNEL] = "a channel needs its own name of 1 to 32 characters, a mode, and a priority of 0 to 7",
        [TICKWIRE_BAD_LIMIT] = "the largest message must be at most 8 MiB, and the window from 32 to 32,768 blocks",
        [TICKWIRE_BAD_TIME] = "a timeout must be from 10 ms to a day, and a time to live at most a day",
        [TICKWIRE_JOIN_TOO_LARGE] = "the token and the join payload have more than 1,024 bytes together",
        [TICKWIRE_NOT_A_TICKET] = "not a ticket, which starts with tw1-ticket-",
        [TICKWIRE_NOT_A_PUBLIC_KEY] = "not a server's public key, which starts with tw1-server-public-",
        [TICKWIRE_DAMAGED_TEXT] = "the ticket or key is mistyped or cut short",
        [TICKWIRE_UNSUPPORTED_TICKET] = "the ticket's options are unknown, or contradict each other",
        [TICKWIRE_BAD_ADDRESS] = "an address must be HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535",
        [TICKWIRE_UNKNOWN_HOST] = "the server's name could not be resolved",
        [TICKWIRE_SOCKET_FAILED] = "no UDP socket could be opened toward the server",
        [TICKWIRE_NO_SUCH_CHANNEL] = "the protocol has no channel with that index",
        [TICKWIRE_NO_SUCH_TRANSFER] = "no such transfer is on offer or running",
        [TICKWIRE_BUFFER_TOO_SMALL] = "the buffer is smaller than the payload on offer",
        [TICKWIRE_NO_SUCH_REDIRECT] = "a redirect takes one answer, before the next poll",
        [TICKWIRE_NOT_ROUTED] = "only a client that is driven by tickwire_route_output can follow a redirect",
        [TICKWIRE_BAD_GATEWAY] = "a gateway needs a URL of the form https://HOST:PORT/NAME, and at most two hashes",
        [TICKWIRE_BAD_CARRIER] = "a carrier must take datagrams of 548 to 1,200 bytes, and 0 to 6 repeats",
    };
    return (size_t)result < TW_COUNT(TEXTS) ? TEXTS[result] : "unknown result";
}

const char *tickwire_cause_text(tickwire_cause cause) {
    static const char *const TEXTS[] = {
        [TICKWIRE_CLOSED] = "closed",
        [TICKWIRE_CLOSED_BY_PEER] = "closed by peer",
        [TICKWIRE_TRUNCATED] = "truncated",
        [TICKWIRE_PEER_FAILED] = "peer failed",
        [TICKWIRE_KICKED] = "kicked",
        [TICKWIRE_TIMED_OUT] = "timed out",
        [TICKWIRE_STALLED] = "stalled",
        [TICKWIRE_RESET] = "reset",
        [TICKWIRE_CONNECT_TIMED_OUT] = "connect timed out",
        [TICKWIRE_WRONG_KEY] = "wrong key",
        [TICKWIRE_REFUSED] = "refused",
        [TICKWIRE_SERVER_FULL] = "server full",
        [TICKWIRE_INCOMPATIBLE] = "incompatible",
        [TICKWIRE_TOKEN_REQUIRED] = "token required",
        [TICKWIRE_TOKEN_EXPIRED] = "token expired",
        [TICKWIRE_TOKEN_REUSED] = "token reused",
        [TICKWIRE_TOKEN_FORGED] = "token forged",
        [TICKWIRE_TOKEN_WRONG_SERVER] = "token wrong server",
        [TICKWIRE_UNREACHABLE] = "unreachable",
        [TICKWIRE_REPLACED] = "replaced",
        [TICKWIRE_REDIRECTED] = "redirected",
    };
    return (size_t)cause < TW_COUNT(TEXTS) ? TEXTS[cause] : "unknown cause";
}

tickwire_retry tickwire_cause_retry(tickwire_cause cause) {
    switch (cause) {
    case TICKWIRE_PEER_FAILED:
    case TICKWIRE_TIMED_OUT:
    case TICKWIRE_STALLED:
    case TICKWIRE_RESET:
    case TICKWIRE_CONNECT_TIMED_OUT:
    case TICKWIRE_SERVER_FULL:
    case TICKWIRE_UNREACHABLE:
        return TICKWIRE_RETRY_LATER;
    case TICKWIRE_WRONG_KEY:
    case TICKWIRE_TOKEN_REQUIRED:
    case TICKWIRE_TOKEN_EXPIRED:
    case TICKWIRE_TOKEN_REUSED:
    case TICKWIRE_TOKEN_FORGED:
    case TICKWIRE_TOKEN_WRONG_SERVER:
        return TICKWIRE_RETRY_WITH_NEW_TICKET;
    case TICKWIRE_CLOSED_BY_PEER:
    case TICKWIRE_TRUNCATED:
    case TICKWIRE_KICKED:
    case TICKWIRE_REFUSED:
        return TICKWIRE_RETRY_GAME_DECIDES;
    case TICKWIRE_CLOSED:
    case TICKWIRE_INCOMPATIBLE:
    case TICKWIRE_REPLACED:
    case TICKWIRE_REDIRECTED:
        break;
    }
    return TICKWIRE_RETRY_NEVER;
}
