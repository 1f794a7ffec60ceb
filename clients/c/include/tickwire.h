/*
 * A Tickwire client. docs/c-client.md is its manual.
 *
 * A tickwire_client does no I/O and reads no clock: it is handed time and datagrams, usually by a tickwire_socket. It
 * takes all of its memory when it is created. Use each client from one thread at a time. Times are nanoseconds on any
 * one steady clock that is not negative.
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
    TICKWIRE_BUFFER_TOO_SMALL
} tickwire_result;

/* Why a connection ended. */
typedef enum tickwire_cause {
    TICKWIRE_CLOSED,
    TICKWIRE_CLOSED_BY_PEER,
    TICKWIRE_TRUNCATED, /* the server closed before all of its reliable messages had arrived */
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
    TICKWIRE_REPLACED     /* the same player has joined again, so do not rejoin unasked */
} tickwire_cause;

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
    TICKWIRE_EVENT_CLOSE      /* code: a tickwire_cause, data and bytes: its text, unconfirmed, tag: a kick's code */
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

/* ---- Or with this one, on POSIX and Winsock ---- */

typedef struct tickwire_socket tickwire_socket;

/* The clock that the socket hands to its client. It runs on while the device sleeps. */
TICKWIRE_API int64_t tickwire_now_ns(void);

/* Looks up the ticket's host, which blocks unless it is an IP address. The client must outlive the socket. */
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
