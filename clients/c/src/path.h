/* What is known of the way to the server: its round trip and loss, and how much this end may have in flight. */
#ifndef TW_PATH_H
#define TW_PATH_H

#include "bytes.h"

/* What an ACK tells of the latest datagram that it covers. */
typedef struct {
    int64_t sent_ns;
    int64_t flight_bytes; /* as it left, with its own */
    int64_t delay_ns;     /* one way, plus the unknown difference of the clocks */
} tw_delay_sample;

/* The datagrams that are judged together. */
typedef struct {
    int64_t from_ns; /* those sent earlier tell of earlier windows */
    int64_t ends_ns;
    int64_t samples, least_delay_ns, flight_bytes, flight_ns; /* the last two are sums */
    bool game_held, bulk_held;
} tw_round;

/* How things stood before a run of cuts for delay. */
typedef struct {
    int64_t flight_bytes; /* 0 if there is no such run */
    int64_t flight_ns, queue_ns, bulk_bytes;
} tw_trial;

typedef struct {
    int64_t rtt_ns;
    int64_t jitter_ns;
    bool measured;

    double loss, own_loss;
    int64_t loss_samples;
    double spell_loss;       /* over so few datagrams that a spell shows at once */
    double worst_spell_loss; /* of those that are remembered, or 0 */
    int64_t spell_memory;    /* for how many more datagrams the last spell is remembered */
    double fates, losses;    /* since the last cut for loss, fading */
    int64_t lossy_bytes;     /* the bulk window at which loss set in */

    int64_t delay_ns, noise_ns;
    int64_t base_ns;    /* the delay with no queue of this end's making */
    int64_t doubt_ns;   /* how much of the base was inferred, and not seen */
    int64_t queue_ns;   /* in the last round */
    int64_t ambient_ns; /* the part of it that is there without bulk data */
    bool leapt;

    tw_round round;
    tw_trial trial;
    int64_t clear_rounds; /* in a row, in which bulk data was held and met no queue */
    int64_t game_window_bytes, flight_bytes;
    int64_t bulk_window_bytes, bulk_flight_bytes;
    int64_t congested_until_ns;
    int64_t paced_ns; /* bulk data has used its pace up to this time */
} tw_path;

void tw_path_start(tw_path *path, int64_t rtt_guess_ns, int64_t now_ns);
void tw_path_on_rtt(tw_path *path, int64_t rtt_ns);
void tw_path_on_delay(tw_path *path, tw_delay_sample sample, int64_t now_ns);

/* Takes the fate of a datagram that asked for an ACK. */
void tw_path_on_fate(tw_path *path, bool lost, int64_t sent_ns);

/* Takes back one loss, whose datagram was only late. */
void tw_path_on_late(tw_path *path);

/* Returns when data may leave. */
int64_t tw_path_due_ns(const tw_path *path, bool bulk);

/* Tells whether data may leave now, and notes which window holds it back if not. */
bool tw_path_allows(tw_path *path, bool bulk, int64_t now_ns);
void tw_path_on_sent(tw_path *path, int64_t bytes, bool bulk, int64_t now_ns);
void tw_path_on_landed(tw_path *path, int64_t bytes, bool bulk);
int64_t tw_path_bytes_per_second(const tw_path *path);
bool tw_path_is_congested(const tw_path *path, int64_t now_ns);

#endif
