/* The state of a client and its connections, part by part, each with the functions of the file that owns it. */
#ifndef TW_CLIENT_H
#define TW_CLIENT_H

#include "blocks.h"
#include "counters.h"
#include "path.h"

enum { TW_ALL_CHANNELS = TICKWIRE_MAX_CHANNELS + TW_TRANSFER_CHANNELS, TW_TEXT_CAPACITY = 256 };

typedef struct tw_connection tw_connection;

/* A datagram that has been opened. */
typedef struct {
    int64_t counter;
    int64_t arrival_ns;
    size_t bytes;
    tw_reader first_block; /* the fields of its first block frame, once that has been passed */
    uint8_t flags;
    bool recovered; /* its data has come by parity already */
    bool elicits;   /* it asks for an ACK */
    bool refused;   /* it must be left out of ACKs */
    bool no_room;   /* and that is not to count as loss */
} tw_arrival;

/* A frame's reader takes its first byte and the rest of it, which is known to be whole. */
typedef void tw_frame_reader(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival);

enum { TW_BLOCKS_PER_DATAGRAM = 20 };

/* A datagram that this end sent. */
typedef struct {
    int64_t sent_ns;
    int64_t blocks[TW_BLOCKS_PER_DATAGRAM];
    int32_t flight_bytes; /* as it left */
    uint16_t bytes;
    uint8_t block_count;
    bool elicits;
    bool bulk;
    bool has_game_data; /* that is new, and no bulk */
    bool has_credit;
    bool on_trial;      /* it left on a path that is being tried */
    bool tells_of_path; /* its fate does, since it asked for an ACK and was not turned away */
    enum { TW_IN_FLIGHT, TW_ARRIVED, TW_LOST } fate;
} tw_sent;

/* ---- handshake.c: from the first HELLO to the ANSWER ---- */

typedef struct {
    tickwire_ticket ticket;
    uint8_t payload[TICKWIRE_MAX_JOIN_BYTES];
    size_t payload_bytes;
    uint64_t nonce;
    tw_noise noise;
    uint8_t join[TICKWIRE_MAX_DATAGRAM_BYTES];
    size_t join_bytes; /* 0 until there is a cookie */
    int64_t began_ns, rtt_ns, due_ns, gap_ns;
    int64_t waiting_since_ns, timeout_ns;
    bool heard;
    int64_t unreachable_ns; /* when the system first said so */
    int64_t bad_news_due_ns;
    tickwire_cause bad_cause;
    const char *bad_text; /* null for a RETRY */
} tw_handshake;

void tw_handshake_start(tw_connection *c);
bool tw_handshake_read(tw_connection *c, uint8_t type, uint8_t version, tw_reader *in, int64_t arrival_ns);
void tw_handshake_advance(tw_connection *c);
size_t tw_handshake_write(tw_connection *c, uint8_t *datagram);
int64_t tw_handshake_due_ns(const tw_connection *c);
void tw_handshake_on_unreachable(tw_connection *c, const char *why);
void tw_put_packet_header(tw_writer *out, uint8_t type, uint64_t nonce);

/* ---- absence.c: time in which the client could not run ---- */

typedef struct {
    int64_t ran_ns, grace_ns;
    int64_t expected_ns; /* by when the client asked to be run again */
    bool in_doubt;       /* it was away for longer than the server waits, and has not heard from it since */
    int64_t woke_ns, patience_ns;
} tw_absence;

void tw_absence_start(tw_connection *c);
void tw_set_time(tw_connection *c, int64_t now_ns);
void tw_absence_on_idle(tw_connection *c);
void tw_absence_on_heard(tw_connection *c, int64_t arrival_ns);
int64_t tw_absence_ping_gap_ns(const tw_connection *c);
int64_t tw_absence_give_up_ns(const tw_connection *c);

/* Returns the time at which a datagram ends a round trip. */
int64_t tw_timed_arrival_ns(const tw_connection *c, int64_t arrival_ns);

/* ---- clock.c: the offset of the server's clock ---- */

typedef struct {
    int64_t low_ns, high_ns;
} tw_bounds;

typedef struct {
    bool known;
    uint64_t origin_ns;             /* the offsets below count from here, since the server's clock may have any value */
    tw_bounds period, both_periods; /* as of the last sample */
    int64_t sampled_ns, period_began_ns, period_samples;
    int64_t from_ns, to_ns, slew_began_ns, slew_span_ns; /* of the offset that is shown */
    int64_t read_ns;
} tw_clock;

/* Takes the answer to a report: the server's clock as it left, when the report left, and the time on the network. */
void tw_clock_on_sample(tw_connection *c, uint64_t peer_clock_ns, int64_t reported_ns, int64_t arrival_ns,
                        int64_t rtt_ns);
int64_t tw_clock_offset_ns(const tw_clock *clock, int64_t now_ns);
bool tw_clock_read(tw_clock *clock, int64_t now_ns, tickwire_clock *reading);
bool tw_clock_is_stale(const tw_connection *c);
int64_t tw_clock_report_period_ns(const tw_connection *c);
int64_t tw_clock_ping_due_ns(const tw_connection *c);

/* ---- search.c: trying other paths when the server stops answering ---- */

typedef struct {
    uint32_t path, last_path;      /* the one in use, and the highest so far */
    int64_t owed_counter, owed_ns; /* the oldest datagram that is owed an ACK, and when it left */
    bool trying;                   /* the last path is on trial */
    uint32_t attempt;
    int sends_left;
    int64_t due_ns, switch_ns;
} tw_search;

void tw_search_on_sent(tw_connection *c, const tw_sent *sent);
void tw_search_on_arrived(tw_connection *c, int64_t counter);
void tw_search_on_trial_heard(tw_connection *c);

/* Gives the path in use its time again. */
void tw_search_restart(tw_connection *c);
void tw_search_advance(tw_connection *c);
bool tw_search_is_trying(const tw_connection *c, uint32_t path);

/* Writes a datagram for the path on trial, if one is due. */
size_t tw_search_write(tw_connection *c, uint8_t *datagram);
int64_t tw_search_due_ns(const tw_connection *c);

/* ---- redirect.c: the frames of a redirect ---- */

typedef struct {
    enum { TW_COLLECTING, TW_UNTOLD, TW_ASKED, TW_FOLLOWING, TW_SWITCHED } state;
    uint8_t answered_serial;
    uint32_t parts; /* a bit for each that has come */
    size_t text_bytes;
    char text[TW_MAX_TICKET_BYTES + 1];
    enum { TW_NO_RESULT, TW_RESULT_DUE, TW_RESULT_SENT } result;
    int64_t result_counter;
    uint8_t outcome;
    char reason[TW_TEXT_CAPACITY];
} tw_redirect;

/* Tells the server that the client stays. TICKWIRE_CLOSED stands for the game's own choice. */
void tw_redirect_fail(tw_connection *c, tickwire_cause cause, const char *reason);
void tw_redirect_write(tw_connection *c, tw_writer *out, tw_sent *sent);
void tw_redirect_write_before_close(const tw_connection *c, tw_writer *out);
void tw_redirect_on_fate(tw_connection *c, const tw_sent *sent, int64_t counter);
void tw_skip_redirect(uint8_t type, tw_reader *in);
tw_frame_reader tw_read_redirect;

/* ---- restart.c: learning that the server has forgotten the connection ---- */

typedef struct {
    uint8_t run[16]; /* the run id and the serial */
    uint8_t key[16];
    uint64_t nonce;
    int64_t due_ns, quiet_until_ns;
    int steps_left; /* of asking again and waiting, after a reply that says "restarted" */
} tw_restart;

void tw_restart_reset(tw_connection *c);
bool tw_restart_read(tw_connection *c, uint8_t type, tw_reader *in);
size_t tw_restart_write(tw_connection *c, uint8_t *datagram);

/* ---- session.c: datagrams of an open connection, keep-alive and moving; frames.c: the table of frames ---- */

typedef struct {
    uint32_t local_id, remote_id;
    tw_cipher sending, receiving;
    tw_counters seen;
    int64_t opened_ns, heard_ns, peer_idle_timeout_ns;
    int64_t ping_due_ns;
    int64_t challenge;
    bool response_due;
} tw_session;

void tw_session_open(tw_connection *c, int64_t peer_window_blocks, int64_t rtt_ns);
bool tw_session_read(tw_connection *c, const uint8_t *datagram, size_t bytes, int64_t arrival_ns, bool on_trial);
void tw_session_advance(tw_connection *c);
size_t tw_session_write(tw_connection *c, uint8_t *datagram);

/* Puts a header before the frames, seals them and logs the datagram. Returns its length. */
size_t tw_session_seal(tw_connection *c, uint8_t *datagram, size_t frame_bytes, tw_sent *sent);
int64_t tw_session_due_ns(const tw_connection *c);
tw_frame_reader tw_read_ping, tw_read_challenge;

bool tw_frames_are_whole(const tw_connection *c, tw_reader in);
void tw_frames_read(tw_connection *c, tw_reader in, tw_arrival *arrival);

/* These write and read a symbol for parity: the data frames alone. */
void tw_frames_copy_data(const tw_connection *c, tw_reader in, tw_writer *out);
void tw_frames_read_data(tw_connection *c, tw_reader in, tw_arrival *arrival);

/* ---- pieces.c: a narrow path ---- */

typedef struct {
    int strikes;
    int64_t judged_ns, widen_ns;
    bool was_cut;
    size_t leaving_bytes, leaving_count, sent_count;
    uint8_t leaving[TICKWIRE_MAX_DATAGRAM_BYTES];

    int64_t first_counter;
    size_t coming_bytes, coming_count;
    uint64_t missing; /* a bit for each piece */
    uint8_t coming[TICKWIRE_MAX_DATAGRAM_BYTES];
} tw_pieces;

/* Returns how many more bytes of frames the path takes in a datagram. */
size_t tw_space(const tw_connection *c, const tw_writer *out);
void tw_pieces_on_fate(tw_connection *c, const tw_sent *sent);

/* Replaces a frame that is too large with its first piece. */
void tw_pieces_cut(tw_connection *c, tw_writer *out, tw_sent *sent);
void tw_pieces_write(tw_connection *c, tw_writer *out, tw_sent *sent);
bool tw_pieces_are_due(const tw_connection *c);

/* Takes a datagram's piece. If it was the last to be missing, points `frames` at the whole and returns true. */
bool tw_pieces_read(tw_connection *c, tw_reader *frames, int64_t counter);

/* ---- parity.c: recovering lost datagrams ---- */

enum { TW_SYMBOLS = 64, TW_EQUATIONS = 8 };

typedef struct {
    bool known;
    size_t length;
    uint8_t data[TICKWIRE_MAX_DATAGRAM_BYTES];
} tw_symbol;

/* A weight for each symbol, then their weighted sum. It is free while its length is 0. */
typedef struct {
    size_t length;
    uint8_t row[TW_SYMBOLS + TICKWIRE_MAX_DATAGRAM_BYTES];
} tw_equation;

typedef struct {
    int64_t end; /* the symbols are those of the counters just below this */
    tw_symbol symbols[TW_SYMBOLS];
    tw_equation equations[TW_EQUATIONS];
    tw_counters recovered;
} tw_parity;

void tw_parity_keep(tw_connection *c, int64_t counter, tw_reader frames);
void tw_parity_solve(tw_connection *c, int64_t arrival_ns);
tw_frame_reader tw_read_parity;

/* ---- feedback.c: what this end tells the sender ---- */

enum { TW_PAIRS = 9, TW_REPORTS = 64 };

typedef struct {
    tw_counters taken;
    int64_t largest_arrival_ns;
    int64_t ack_due_ns;
    int untold;
    int64_t floor, next_floor, floor_turns_ns; /* how far back an ACK's bits reach */
    int64_t turned_away;
    int64_t told_next_block;
    int64_t unread_told_ns;

    int64_t last_counter, last_arrival_ns;
    int64_t pair_rates[TW_PAIRS], pair_count, reported_pairs;
    int64_t arrived_bytes, reported_ns, report_count;
    int64_t report_times_ns[TW_REPORTS], answered_reports;
    bool ack2_due;
    int64_t ack2_number, ack2_arrival_ns;
} tw_feedback;

void tw_feedback_on_datagram(tw_connection *c, const tw_arrival *arrival);
void tw_feedback_write_ack(tw_connection *c, tw_writer *out);
void tw_feedback_fill(tw_connection *c, tw_writer *out, tw_sent *sent);
bool tw_feedback_has_no_room(const tw_connection *c);
tw_frame_reader tw_read_report, tw_read_ack2;

/* ---- inbox.c: from data frames to whole messages ---- */

typedef struct {
    tw_block **slots; /* a window of them, by channel sequence */
    int64_t first;    /* from here to the cursor lies the unbroken start of one message */
    int64_t cursor;
    int64_t end;
    int64_t held, unread; /* blocks */
    int64_t credit_limit;
    bool credit_due;
    int64_t newest_counter, fragment_ns;
} tw_incoming;

typedef struct {
    bool *arrived;      /* a window of them, by block sequence */
    int64_t next_block; /* the lowest that has neither arrived nor been dropped */
    int64_t end_block;
    tw_queue ready;
    size_t read_bytes; /* of the first ready block */
    bool read_out;     /* which then goes at the next call */
    int64_t calls;     /* unread blocks that the game may answer during a close */
    bool answering;    /* it has been given one in this frame */
    int64_t read_blocks, unread_since_ns;
    uint8_t *joined; /* room for the largest message */
} tw_inbox;

/* Fills in a message event. Its data stays in place until the next call. */
bool tw_inbox_next(tw_connection *c, tickwire_event *event);
void tw_inbox_write_credit(tw_connection *c, tw_writer *out, tw_sent *sent);
void tw_inbox_on_credit_lost(tw_connection *c);
bool tw_inbox_is_credit_due(const tw_connection *c);

/* Returns for how long the game has read nothing, while messages above priority 0 were waiting. */
int64_t tw_inbox_unread_ns(const tw_connection *c);
bool tw_inbox_is_missing_data(const tw_connection *c);
tw_frame_reader tw_read_block, tw_read_repeat, tw_read_unreliable, tw_read_drop;

/* ---- outbox.c: messages that wait for their turn, and their receipts ---- */

typedef struct {
    tw_queue queue;
    int64_t held; /* blocks, from the send until they are confirmed and their receipt is polled */
    int64_t sequence, credit_limit;
    int64_t turn, turn_ns;
    int64_t burst_blocks; /* queued since the last output */
    int64_t rhythm_until_ns, waiting_since_ns;
    enum { TW_NO_BACKLOG, TW_LONE_BURST, TW_BACKLOG } backlog; /* until the queue is empty */
    bool undated;                                              /* some deadlines are still times to live, negated */
    int64_t delivered_tag;
    uint8_t receipt; /* the worst so far of the message that is being confirmed */
} tw_outgoing;

typedef struct {
    int64_t turn;
    tw_queue unconfirmed; /* unreliable data that was sent, and wants a receipt */
    tw_queue receipts;
} tw_outbox;

tickwire_result tw_outbox_add(tw_connection *c, uint32_t channel, tw_reader message, int64_t tag, int64_t life_ns);
void tw_outbox_expire(tw_connection *c);
void tw_outbox_write(tw_connection *c, tw_writer *out, tw_sent *sent);
int64_t tw_outbox_due_ns(const tw_connection *c);

/* Takes back the blocks of each channel that were sent, in their order. */
void tw_outbox_confirm(tw_connection *c, tw_block *block, tickwire_receipt receipt);
bool tw_outbox_next_receipt(tw_connection *c, tickwire_event *event);
bool tw_outbox_has_unsent(const tw_connection *c, bool only_reliable);
void tw_outbox_end(tw_connection *c);
tw_frame_reader tw_read_credit;

/* ---- window.c: reliable blocks in flight, and their resends ---- */

enum { TW_SEND_WINDOW = 1024 };

typedef struct {
    tw_block *blocks[TW_SEND_WINDOW];
    int64_t first, next, limit_blocks;
    int64_t progress_ns;
    bool peer_full;
} tw_window;

tw_block *tw_window_unacknowledged(const tw_window *w, int64_t sequence);
bool tw_window_has_room(const tw_connection *c);
void tw_window_send(tw_connection *c, tw_block *block, tw_writer *out, tw_sent *sent);
void tw_window_write_resends(tw_connection *c, tw_writer *out, tw_sent *sent, bool probing);

/* Writes a packed block that has not expired once more, in the shortest frame that can hold it. */
void tw_window_write_copy(tw_connection *c, int64_t sequence, tw_writer *out, tw_sent *sent);
int64_t tw_window_due_ns(const tw_connection *c);
void tw_window_on_fate(tw_connection *c, const tw_sent *sent, int64_t counter, bool turned_away);
void tw_window_release(tw_connection *c, int64_t end, tickwire_receipt receipt);
tw_frame_reader tw_read_light_ack, tw_read_nak;

/* ---- repeats.c: copies that are sent ahead of a loss ---- */

typedef struct {
    int64_t tick_ns, tick_gap_ns; /* the game's last tick, and the usual time between two */
    int64_t paid_ns;              /* the budget is spent up to this time */
    int64_t rest_ns, rested_ns;   /* the length and the end of the last pause for congestion */
    int64_t wary_until_ns;
} tw_repeats;

/* Takes the news that a datagram of the server's is missing. */
void tw_repeats_on_gap(tw_connection *c);
void tw_repeats_write(tw_connection *c, tw_writer *out, tw_sent *sent);

/* Returns when a copy wants a datagram of its own. On a clean link none does. */
int64_t tw_repeats_due_ns(const tw_connection *c);

/* ---- recovery.c: the fate of each datagram ---- */

enum { TW_SENT_LOG = 1024 };

typedef struct {
    tw_sent log[TW_SENT_LOG];
    int64_t oldest; /* the lowest counter whose fate may be open */
    int64_t counter;
    int64_t acknowledged_end;
    int64_t latest_rtt_ns, lateness_ns;
    int64_t asked_ns;
    int probes;
    bool probe_due, no_room;
} tw_recovery;

void tw_recovery_on_sent(tw_connection *c, const tw_sent *sent);
void tw_recovery_advance(tw_connection *c);
int64_t tw_recovery_due_ns(const tw_connection *c);
int64_t tw_answer_timeout_ns(const tw_connection *c, int backoffs);
tw_frame_reader tw_read_ack;

/* ---- closing.c: draining, ending, and telling the server ---- */

typedef struct {
    tickwire_cause cause;
    char text[1025];
    size_t text_bytes;
    bool unconfirmed;
    int32_t kick_code;
    bool kicked, replaced, peer_closed, peer_gone, peer_failed, cut_off, unsent, said, told;
    int repeats;
    int copies_left;      /* of a last word that nobody will be there to repeat */
    int64_t progress_ns;  /* when the drain began or last moved on */
    int64_t moved_blocks; /* in both directions, at that time */
    int64_t deadline_ns;  /* of answering the server, after the end */
    int64_t due_ns, said_ns;
} tw_closing;

void tw_close(tw_connection *c, const char *reason);
void tw_quit(tw_connection *c, const char *reason);

/* Ends the connection at once. A null text keeps the reason that a close gave. */
void tw_end(tw_connection *c, tickwire_cause cause, const char *text);
bool tw_closing_holds_ack(const tw_connection *c);
void tw_closing_on_datagram(tw_connection *c);
void tw_closing_advance(tw_connection *c);
void tw_closing_write(tw_connection *c, tw_writer *out);
int64_t tw_closing_due_ns(const tw_connection *c);

/* Fills in an event of that type, once, when the connection has ended. */
bool tw_closing_next(tw_connection *c, tickwire_event_type type, tickwire_event *event);

/* Tells whether the game knows of the end, and the server needs no more answers. */
bool tw_closing_is_over(const tw_connection *c);
tw_frame_reader tw_read_close, tw_read_final, tw_read_kick;

/* ---- downloads.c: the receiver of payload transfers ---- */

enum { TW_PAYLOAD_TYPES = 240, TW_ENDINGS = 512, TW_MAX_SEGMENTS = 65535, TW_BITMAP_BYTES = TW_MAX_SEGMENTS / 8 + 2 };

/* One of each type may run, and an offer may be waiting beside the one that it has ended. */
enum { TW_DOWNLOADS = TW_PAYLOAD_TYPES + 1 };

typedef struct {
    enum { TW_UNUSED, TW_OFFERED, TW_RUNNING, TW_FINISHED } state;
    uint8_t type;
    uint32_t id;
    uint8_t *buffer;
    int64_t total_bytes, segment_bytes, arrived_bytes, told_bytes;
    int64_t first_missing, end, untold;
    int64_t ack_due_ns;
    int outcome;
    char text[TW_TEXT_CAPACITY];
    uint8_t *arrived; /* a bit for each segment */
} tw_download;

typedef struct {
    uint8_t type;
    uint32_t id;
    int outcome;
} tw_ending;

typedef struct {
    tw_download slots[TW_DOWNLOADS];
    size_t slot_count; /* that have ever been used */
    uint8_t *bitmaps;
    int64_t heard_ns; /* of any transfer, since one may have to wait behind the others */
    bool leaving;     /* for another server, which may offer the same types */
    tw_download *offer;
    tw_reader offer_packet; /* it waits in the inbox while the game decides */
    uint32_t latest_id[TW_PAYLOAD_TYPES];
    int64_t forget_ns[TW_PAYLOAD_TYPES];
    tw_ending endings[TW_ENDINGS];
    int64_t ending_count;
} tw_downloads;

void tw_downloads_read(tw_connection *c, tw_reader packet);
tickwire_result tw_downloads_accept(tw_connection *c, void *buffer, size_t capacity);
tickwire_result tw_downloads_abort(tw_connection *c, uint32_t transfer);

/* Acts on the answer to an offer, and fills in an event for an offer or an ending. */
bool tw_downloads_next(tw_connection *c, tickwire_event *event);

/* The same for progress, or for what the end of the connection has cut off. It is for when the inbox is empty. */
bool tw_downloads_next_when_idle(tw_connection *c, tickwire_event *event);
void tw_downloads_acknowledge(tw_connection *c);
int64_t tw_downloads_due_ns(const tw_connection *c);

/* ---- connection.c: passing each call to the parts of one connection ---- */

typedef struct {
    tickwire_mode mode;
    int priority;
    int64_t life_ns;
    bool repeats;
    tw_incoming in;
    tw_outgoing out;
} tw_channel;

struct tw_connection {
    const tickwire_client *client;
    tw_connection *newer;
    uint32_t number;
    uint16_t port;
    char host[256];
    enum { TW_CONNECTING, TW_OPEN, TW_DRAINING, TW_ENDED } state;
    bool opened, open_told;
    int64_t now_ns, idle_timeout_ns, close_timeout_ns;
    int64_t window_blocks;
    size_t max_message_bytes, block_bytes, tag_bytes;
    uint32_t capabilities;
    uint32_t game_channels, channel_count;
    tw_channel channels[TW_ALL_CHANNELS];
    tickwire_stats stats;
    tw_block *blocks;
    tw_pool pool;
    tw_path path;
    tw_handshake handshake;
    tw_absence absence;
    tw_clock clock;
    tw_search search;
    tw_redirect redirect;
    tw_restart restart;
    tw_session session;
    tw_pieces pieces;
    tw_parity parity;
    tw_feedback feedback;
    tw_inbox inbox;
    tw_outbox outbox;
    tw_window window;
    tw_repeats repeats;
    tw_recovery recovery;
    tw_closing closing;
    tw_downloads downloads;
};

tickwire_result tw_connection_send(tw_connection *c, uint32_t channel, tw_reader message, int64_t tag, int64_t life_ns);

/* Fills in the next event that is not about the connection's end. */
bool tw_connection_next(tw_connection *c, tickwire_event *event);
tickwire_result tw_connection_input(tw_connection *c, uint32_t path, tw_reader datagram, int64_t arrival_ns);
void tw_connection_advance(tw_connection *c, int64_t now_ns);
size_t tw_connection_output(tw_connection *c, tickwire_route *route, uint8_t *datagram, int64_t now_ns);
int64_t tw_connection_due_ns(const tw_connection *c);
void tw_connection_on_moved(tw_connection *c);

/* ---- client.c: creating; handoff.c: the game's calls, across redirects; routes.c: the carrier's calls ---- */

enum { TW_MOST_REPEATS = 6, TW_DAY_MS = 24 * 60 * 60 * 1000 };

struct tickwire_client {
    tickwire_config config; /* with no names and no payload */
    tickwire_channel channels[TICKWIRE_MAX_CHANNELS];
    uint8_t protocol_hash[32];
    size_t max_datagram_bytes;
    int max_repeats;
    bool routed; /* its caller has a socket for each route */
    bool wants_clock;
    bool closed; /* by the game */
    tw_connection *oldest;
    tw_connection *present; /* sends go here */
    tw_connection *joining; /* after a redirect, until the game is told how that went */
    uint32_t next_number, polled_number;
};

/* Starts another connection, which becomes the newest. */
tickwire_result tw_client_connect(tickwire_client *client, const tickwire_ticket *ticket, tw_reader payload,
                                  int64_t now_ns, tw_connection **added);

/* Frees the connections that are over, but for the present one. */
void tw_client_prune(tickwire_client *client);

/* Returns null if there is none with that number any more. */
tw_connection *tw_client_find(const tickwire_client *client, uint32_t number);

static inline bool tw_is_reliable(const tw_channel *channel) {
    return channel->mode <= TICKWIRE_RELIABLE_UNORDERED;
}

static inline int64_t tw_blocks_for(const tw_connection *c, size_t message_bytes) {
    return tw_max(1, (int64_t)((message_bytes + c->block_bytes - 1) / c->block_bytes));
}

/* Priority 0 is bulk, and so is a backlog at any priority. */
static inline bool tw_is_bulk(const tw_connection *c, const tw_block *block) {
    const tw_channel *channel = &c->channels[block->channel];
    return channel->priority == 0 || channel->out.backlog != TW_NO_BACKLOG;
}

/* Returns when congestion control lets a block leave. */
static inline int64_t tw_block_due_ns(const tw_connection *c, const tw_block *block) {
    return tw_path_due_ns(&c->path, tw_is_bulk(c, block));
}

static inline bool tw_is_allowed(tw_connection *c, const tw_block *block) {
    return tw_path_allows(&c->path, tw_is_bulk(c, block), c->now_ns);
}

/* A block always fits an empty datagram, if need be in pieces. */
static inline bool tw_fits(const tw_connection *c, const tw_block *block, const tw_writer *out, const tw_sent *sent) {
    return out->length == 0 ||
           (sent->block_count < TW_BLOCKS_PER_DATAGRAM && TW_BLOCK_HEADER_BYTES + block->length <= tw_space(c, out));
}

#endif
