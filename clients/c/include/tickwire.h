/*
 * A Tickwire client. docs/c-client.md is its manual.
 *
 * A tickwire_client does no I/O and reads no clock: it is handed time and datagrams, usually by a tickwire_socket. It
 * takes all of its memory when it is created or follows a redirect. Use each client from one thread at a time. Times
 * are nanoseconds on any one steady clock that is not negative.
 */
#ifndef TICKWIRE_H
#define TICKWIRE_H

#include <stddef.h>
#include <stdint.h>

#if defined(TICKWIRE_EXPORTS) && defined(_WIN32)
#define TICKWIRE_API __declspec(dllexport)
#elif defined(TICKWIRE_EXPORTS)
#define TICKWIRE_API __attribute__((visibility("default")))
#else
#define TICKWIRE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define TICKWIRE_MAX_CHANNELS 60
#define TICKWIRE_MAX_DATAGRAM_BYTES 1200
#define TICKWIRE_MAX_JOIN_BYTES 1024 /* the token and the join payload together */
#define TICKWIRE_NEVER INT64_MAX

/* ---- Errors ---- */

typedef enum tickwire_result {
    TICKWIRE_OK,
    TICKWIRE_BACK_PRESSURED, /* nothing was copied: try again after the next frame, or skip the message */
    TICKWIRE_TOO_LARGE,
    TICKWIRE_NOT_OPEN,
    TICKWIRE_DROPPED, /* the datagram was not for this client, or was damaged, forged or a copy */
    TICKWIRE_NO_MEMORY,
    TICKWIRE_NO_CRYPTO,
    TICKWIRE_NULL_ARGUMENT,
    TICKWIRE_BAD_PROTOCOL,
    TICKWIRE_BAD_CHANNEL,
    TICKWIRE_BAD_LIMIT,
    TICKWIRE_BAD_TIME,
    TICKWIRE_JOIN_TOO_LARGE,
    TICKWIRE_NOT_A_TICKET,
    TICKWIRE_NOT_A_PUBLIC_KEY,
    TICKWIRE_DAMAGED_TEXT,
    TICKWIRE_UNSUPPORTED_TICKET,
    TICKWIRE_BAD_ADDRESS,
    TICKWIRE_UNKNOWN_HOST,
    TICKWIRE_SOCKET_FAILED,
    TICKWIRE_NO_SUCH_CHANNEL,
    TICKWIRE_NO_SUCH_TRANSFER,
    TICKWIRE_BUFFER_TOO_SMALL,
    TICKWIRE_NO_SUCH_REDIRECT,
    TICKWIRE_NOT_ROUTED,
    TICKWIRE_BAD_GATEWAY,
    TICKWIRE_BAD_CARRIER
} tickwire_result;

/* Why a connection ended. */
typedef enum tickwire_cause {
    TICKWIRE_CLOSED,
    TICKWIRE_CLOSED_BY_PEER,
    TICKWIRE_TRUNCATED, /* the server closed, and its last reliable messages or answers may not have arrived */
    TICKWIRE_PEER_FAILED,
    TICKWIRE_KICKED,
    TICKWIRE_TIMED_OUT,
    TICKWIRE_STALLED,
    TICKWIRE_RESET,
    TICKWIRE_CONNECT_TIMED_OUT,
    TICKWIRE_WRONG_KEY,
    TICKWIRE_REFUSED,
    TICKWIRE_SERVER_FULL,
    TICKWIRE_INCOMPATIBLE,
    TICKWIRE_TOKEN_REQUIRED,
    TICKWIRE_TOKEN_EXPIRED,
    TICKWIRE_TOKEN_REUSED,
    TICKWIRE_TOKEN_FORGED,
    TICKWIRE_TOKEN_WRONG_SERVER,
    TICKWIRE_UNREACHABLE, /* each of the server's addresses has no route or a closed port */
    TICKWIRE_REPLACED,    /* the same player has joined again, so do not rejoin unasked */
    TICKWIRE_REDIRECTED   /* only in TICKWIRE_EVENT_LEFT */
} tickwire_cause;

/* Whether connecting again can help. */
typedef enum tickwire_retry {
    TICKWIRE_RETRY_LATER,           /* the cause may pass; a token that has opened a connection needs replacing */
    TICKWIRE_RETRY_WITH_NEW_TICKET, /* the ticket is at fault, so ask the matchmaker for another */
    TICKWIRE_RETRY_GAME_DECIDES,    /* the server's game ended or refused it, and only its text or code can tell */
    TICKWIRE_RETRY_NEVER            /* the same would happen again, or the ending was wanted */
} tickwire_retry;

TICKWIRE_API tickwire_retry tickwire_cause_retry(tickwire_cause cause);

/* Both return a constant English text, also for a value that they do not know. */
TICKWIRE_API const char *tickwire_result_text(tickwire_result result);
TICKWIRE_API const char *tickwire_cause_text(tickwire_cause cause);

/* ---- Tickets: where the server is, and whom to trust ---- */

typedef enum tickwire_trust { TICKWIRE_PINNED, TICKWIRE_ANY_SERVER, TICKWIRE_PLAINTEXT } tickwire_trust;

typedef struct tickwire_ticket {
    int32_t trust; /* a tickwire_trust */
    uint16_t port;
    uint16_t token_bytes;
    char host[256];
    uint8_t server_key[32];
    uint8_t token[TICKWIRE_MAX_JOIN_BYTES];
} tickwire_ticket;

/* Reads a matchmaker's "tw1-ticket-..." text. White space around it and a UTF-8 byte order mark are ignored. */
TICKWIRE_API tickwire_result tickwire_ticket_parse(tickwire_ticket *ticket, const char *text);

/* Makes a ticket for "HOST:PORT" or "[IPV6]:PORT". Only TICKWIRE_PINNED takes a key, as "tw1-server-public-...". */
TICKWIRE_API tickwire_result tickwire_ticket_make(tickwire_ticket *ticket, const char *address, tickwire_trust trust,
                                                  const char *server_key);

/* Replaces the ticket's address, as for a proxy. */
TICKWIRE_API tickwire_result tickwire_ticket_redirect(tickwire_ticket *ticket, const char *address);

/* The way in for a browser, and for a player whose UDP is blocked. */
typedef struct tickwire_gateway {
    char url[256];         /* "https://HOST:PORT/NAME", or empty if the ticket names no gateway */
    uint32_t hash_count;   /* with none, the certificate must be one that the system trusts for that host */
    uint8_t hashes[2][32]; /* SHA-256, each over the DER form of a certificate that the gateway may have */
} tickwire_gateway;

/* Reads the gateway from a ticket's text. */
TICKWIRE_API tickwire_result tickwire_gateway_parse(tickwire_gateway *gateway, const char *ticket_text);

/* ---- Creating a client ---- */

typedef enum tickwire_mode {
    TICKWIRE_RELIABLE,
    TICKWIRE_RELIABLE_UNORDERED,
    TICKWIRE_UNRELIABLE,
    TICKWIRE_LATEST
} tickwire_mode;

#define TICKWIRE_DEFAULT_PRIORITY 4

/* Names and modes must be the server's, in the same order. The other fields are this end's own. */
typedef struct tickwire_channel {
    const char *name;
    int32_t mode;             /* a tickwire_mode */
    int32_t priority;         /* 0 to 7: each step earns four times the bandwidth */
    uint32_t time_to_live_ms; /* 0 for none */
    uint32_t without_repeats; /* 1 to resend small reliable messages only once they are known to be lost */
} tickwire_channel;

/* A channel with the default options, for an initializer. */
#define TICKWIRE_CHANNEL(name, mode)                                                                                   \
    { (name), (mode), TICKWIRE_DEFAULT_PRIORITY, 0, 0 }

/* Start from zeros: a number that is left 0 takes its default. Nothing here is used after tickwire_create. */
typedef struct tickwire_config {
    const char *protocol;
    const tickwire_channel *channels;
    const void *join_payload;
    uint32_t channel_count;
    uint32_t join_payload_bytes;
    uint32_t max_message_bytes;  /* 256 KiB; up to 8 MiB; the lower end's value holds */
    uint32_t window_blocks;      /* 512; from 32 to 32,768; raised to hold two of the largest message */
    uint32_t connect_timeout_ms; /* 10 s; each time is from 10 ms to a day */
    uint32_t idle_timeout_ms;    /* 10 s */
    uint32_t close_timeout_ms;   /* 5 s in which a close makes no progress */
} tickwire_config;

typedef struct tickwire_client tickwire_client;

/* Starts to connect. Events then tell how it went. */
TICKWIRE_API tickwire_result tickwire_create(tickwire_client **client, const tickwire_config *config,
                                             const tickwire_ticket *ticket, int64_t now_ns);

/* Frees the client, which may be null. The server is told by tickwire_socket_destroy, or by tickwire_quit. */
TICKWIRE_API void tickwire_destroy(tickwire_client *client);

/* ---- Sending, and events ---- */

/* Copies a message to the channel with that index. */
TICKWIRE_API tickwire_result tickwire_send(tickwire_client *client, uint32_t channel, const void *data, size_t bytes);

#define TICKWIRE_NO_RECEIPT INT64_MIN

/* Any tag but TICKWIRE_NO_RECEIPT comes back in exactly one receipt. A time to live of 0 means the channel's,
 * and it runs from the next output. */
TICKWIRE_API tickwire_result tickwire_send_with(tickwire_client *client, uint32_t channel, const void *data,
                                                size_t bytes, int64_t tag, uint32_t time_to_live_ms);

/* Returns the tag of the latest message on the channel that the present server is known to have, or
 * TICKWIRE_NO_RECEIPT. That message is the base for a delta. */
TICKWIRE_API int64_t tickwire_delivered_tag(const tickwire_client *client, uint32_t channel);

/* Delivers what both ends have queued, and then ends. The reason may be null, and is cut at 255 bytes. During a close,
 * this end's or the server's, sends are taken only as answers: from the poll of a reliable message to the frame's end.
 */
TICKWIRE_API void tickwire_close(tickwire_client *client, const char *reason);

/* Ends at once, with no resends. The next outputs tell the server, which then frees the seat. */
TICKWIRE_API void tickwire_quit(tickwire_client *client, const char *reason);

typedef enum tickwire_receipt { TICKWIRE_DELIVERED, TICKWIRE_NOT_CONFIRMED, TICKWIRE_EXPIRED } tickwire_receipt;

typedef enum tickwire_event_type {
    TICKWIRE_EVENT_OPEN,
    TICKWIRE_EVENT_MESSAGE,   /* channel, data, bytes, arrival_ns */
    TICKWIRE_EVENT_RECEIPT,   /* channel, tag, code: a tickwire_receipt */
    TICKWIRE_EVENT_OFFER,     /* transfer, total_bytes; refused unless it is accepted before the next poll */
    TICKWIRE_EVENT_PROGRESS,  /* transfer, bytes, total_bytes */
    TICKWIRE_EVENT_COMPLETED, /* transfer, bytes, total_bytes, data: the accepted buffer */
    TICKWIRE_EVENT_ABORTED,   /* transfer, code: a cause from docs/transfers.md, data and bytes: its text */
    TICKWIRE_EVENT_CLOSE,     /* code: a tickwire_cause, data and bytes: its text, unconfirmed, tag: a kick's code */
    TICKWIRE_EVENT_REDIRECT,  /* data and bytes: a ticket's text; declined unless it is followed before the next poll */
    TICKWIRE_EVENT_SWITCHED,  /* the new server has let the client in, and every send from this poll on goes there */
    TICKWIRE_EVENT_STAYED,    /* it has not, and the old one is told; fields as for a close */
    TICKWIRE_EVENT_LEFT       /* the last event of the connection before a switch; fields as for a close */
} tickwire_event_type;

/* Data is valid until the next poll. A text also ends with a zero; it may be the server's, so escape it to show it. */
typedef struct tickwire_event {
    int64_t tag;
    int64_t arrival_ns;
    const uint8_t *data;
    int32_t type; /* a tickwire_event_type */
    int32_t code;
    uint32_t channel;
    uint32_t transfer; /* the payload's type, from 0 to 239 */
    uint32_t bytes;
    uint32_t total_bytes;
    uint32_t unconfirmed; /* 1 if reliable messages may not have arrived */
} tickwire_event;

/* Fills in the next event and returns 1, or returns 0. The last is always one TICKWIRE_EVENT_CLOSE. */
TICKWIRE_API int tickwire_poll(tickwire_client *client, tickwire_event *event);

/* Takes the offer that was just polled. The buffer is in use until the transfer has completed or been aborted. */
TICKWIRE_API tickwire_result tickwire_accept(tickwire_client *client, void *buffer, size_t capacity);

/* Aborts an accepted transfer. Its buffer is not written again. */
TICKWIRE_API tickwire_result tickwire_abort(tickwire_client *client, uint32_t transfer);

/* ---- Redirects: a client's connections are numbered from 0, with one more for each redirect that it follows ---- */

/* Starts to join the server of the redirect that was just polled, and one TICKWIRE_EVENT_SWITCHED or _STAYED follows.
 * Play goes on meanwhile. A ticket takes the place of the server's own. Each pointer but the first may be null. */
TICKWIRE_API tickwire_result tickwire_follow(tickwire_client *client, const tickwire_ticket *ticket,
                                             const void *join_payload, size_t join_payload_bytes, uint32_t *connection);

/* Turns that redirect down. The server sees the reason, which may be null and is cut at 255 bytes. */
TICKWIRE_API tickwire_result tickwire_decline(tickwire_client *client, const char *reason);

/* Returns the connection of the event that was just polled. From a switch until TICKWIRE_EVENT_LEFT, messages and
 * receipts come from the old one too. */
TICKWIRE_API uint32_t tickwire_event_connection(const tickwire_client *client);

/* Is tickwire_send_with for a chosen connection. One that is being left takes only answers, as during any close. */
TICKWIRE_API tickwire_result tickwire_send_on(tickwire_client *client, uint32_t connection, uint32_t channel,
                                              const void *data, size_t bytes, int64_t tag, uint32_t time_to_live_ms);

/* ---- The present server's clock, and statistics ---- */

typedef struct tickwire_clock {
    int64_t time_ns;  /* never runs backwards, unless one of the clocks steps or the client switches servers */
    int64_t error_ns; /* the most that the time is wrong by */
} tickwire_clock;

/* Fills in the server's time at now_ns and returns 1, or returns 0 until a round trip after the open or the switch.
 * From the first call on, the client samples that clock more often on a path with jitter. */
TICKWIRE_API int tickwire_server_clock(tickwire_client *client, int64_t now_ns, tickwire_clock *clock);

typedef struct tickwire_stats {
    int64_t rtt_ns;
    int64_t jitter_ns;
    int64_t clock_offset_ns; /* the server's clock less this one, or 0 until it is known */
    double loss;             /* the recent share of this end's datagrams that were lost */
    uint64_t datagrams_sent;
    uint64_t datagrams_received;
    uint64_t datagrams_lost;      /* of this end's */
    uint64_t datagrams_dropped;   /* of the server's: damaged, forged or copies */
    uint64_t datagrams_recovered; /* of the server's: lost, and worked out from parity */
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t blocks_resent;
    uint64_t blocks_repeated;
    uint64_t queued_bytes;          /* not yet sent for the first time */
    uint64_t pace_bytes_per_second; /* the most that congestion control now allows */
    uint32_t max_message_bytes;     /* the largest that both ends take */
    uint32_t capabilities;          /* those in use; see docs/wire-handshake.md */
} tickwire_stats;

TICKWIRE_API void tickwire_get_stats(const tickwire_client *client, tickwire_stats *stats);

/* ---- Driving a client with a socket of your own ---- */

/* Takes a datagram, with the time at which it reached the machine if that is known, and else the present. */
TICKWIRE_API tickwire_result tickwire_input(tickwire_client *client, const void *datagram, size_t bytes,
                                            int64_t arrival_ns);

/* Fires the timers. Call it after the waiting datagrams have been read. Time by which the call comes later than
 * tickwire_due_ns asked counts toward no timeout. */
TICKWIRE_API void tickwire_advance(tickwire_client *client, int64_t now_ns);

/* Writes the next datagram and returns its length. Call it until it returns 0. */
TICKWIRE_API size_t tickwire_output(tickwire_client *client, uint8_t datagram[TICKWIRE_MAX_DATAGRAM_BYTES],
                                    int64_t now_ns);

/* Returns when to advance and output again if nothing arrives, or TICKWIRE_NEVER once the server needs no more. */
TICKWIRE_API int64_t tickwire_due_ns(const tickwire_client *client);

/* Says that datagrams now leave from another address, so that the server hears of it at once. */
TICKWIRE_API void tickwire_moved(tickwire_client *client);

/* Passes on the system's word that a datagram found no route or a closed port, at each of the server's addresses.
 * If that goes on and the server has never been heard, the connection ends as unreachable, with that text. */
TICKWIRE_API void tickwire_unreachable(tickwire_client *client, const char *why);

/* Keeps within what a carrier such as a browser's WebTransport takes: datagrams of 548 to 1,200 bytes, and 0 to 6
 * repeats of a small reliable message. It holds for all connections, but not for the datagram of a join. */
TICKWIRE_API tickwire_result tickwire_limit_carrier(tickwire_client *client, uint32_t max_datagram_bytes,
                                                    uint32_t max_repeats);

/* ---- Or with several, which lets it follow redirects and replace a path that has died ---- */

/* Each connection needs a socket or a WebSocket of its own. When the server stops answering, the client also tries
 * other paths, each from a new socket. A caller that has none to offer drops what is not for path 0. */
typedef struct tickwire_route {
    uint32_t connection;
    uint32_t path;    /* 0 at first, and one more for each that the connection tries */
    uint32_t attempt; /* a new path goes to the address in use if this is 0, and else to the next of the name's */
} tickwire_route;

/* These take the places of the four calls above that have no route. Those serve only the present connection. */
TICKWIRE_API size_t tickwire_route_output(tickwire_client *client, tickwire_route *route,
                                          uint8_t datagram[TICKWIRE_MAX_DATAGRAM_BYTES], int64_t now_ns);
TICKWIRE_API tickwire_result tickwire_route_input(tickwire_client *client, const tickwire_route *route,
                                                  const void *datagram, size_t bytes, int64_t arrival_ns);
TICKWIRE_API void tickwire_route_moved(tickwire_client *client, const tickwire_route *route);
TICKWIRE_API void tickwire_route_unreachable(tickwire_client *client, const tickwire_route *route, const char *why);

/* Returns 0 once the route's socket can be closed. */
TICKWIRE_API int tickwire_route_is_needed(const tickwire_client *client, const tickwire_route *route);

/* Returns the host of the route's ticket, valid until the next poll, and fills in its port. Returns null if the
 * route is not needed. */
TICKWIRE_API const char *tickwire_route_host(const tickwire_client *client, const tickwire_route *route,
                                             uint16_t *port);

/* Fills in the route that sends take now. */
TICKWIRE_API void tickwire_present_route(const tickwire_client *client, tickwire_route *route);

/* ---- Or with these sockets, on POSIX and Winsock ---- */

typedef struct tickwire_socket tickwire_socket;

/* The clock that the socket hands to its client. It runs on while the device sleeps. */
TICKWIRE_API int64_t tickwire_now_ns(void);

/* Looks up the ticket's host, which blocks unless it is an IP address. Redirects and new paths get sockets as they
 * need them, and their lookups do not block. The client must outlive the socket. */
TICKWIRE_API tickwire_result tickwire_socket_open(tickwire_socket **socket, tickwire_client *client,
                                                  const tickwire_ticket *ticket);

/* Sends what it can and quits the client, unless that has ended. The socket may be null. */
TICKWIRE_API void tickwire_socket_destroy(tickwire_socket *socket);

/* Call this at the start of a frame, before polling... */
TICKWIRE_API void tickwire_socket_receive(tickwire_socket *socket);

/* ...and this at its end, after sending. Neither blocks. */
TICKWIRE_API void tickwire_socket_flush(tickwire_socket *socket);

/* For a program without frames: sleeps until a datagram comes, the client is due or the time is up. */
TICKWIRE_API void tickwire_socket_wait(tickwire_socket *socket, uint32_t timeout_ms);

/* Moves to a new local port, as when the system reports another network. The connection goes on. */
TICKWIRE_API tickwire_result tickwire_socket_rebind(tickwire_socket *socket);

#ifdef __cplusplus
}
#endif

#endif
