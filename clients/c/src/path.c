/*
 * Congestion control. All data keeps within the game's window, which is wide open until the path delivers less than it
 * is sent. A backlog also keeps within the bulk window, which gives way long before that.
 *
 * Each round takes the least one-way delay, less the base, as the queue. A flight that took T with a queue of Q would
 * meet a queue of A at (T - Q + A) / T of its size, and that one ratio both grows and cuts a window. Loss above the
 * link's own cuts a window to what was delivered.
 */
#include "path.h"
#include "tickwire.h"

#define DATAGRAM ((int64_t)TICKWIRE_MAX_DATAGRAM_BYTES)
#define FIRST_BULK_WINDOW (4 * DATAGRAM)
#define LEAST_GAME_WINDOW (DATAGRAM / 2)
#define MOST_WINDOW (512 * DATAGRAM)

/* A little over a frame at 60 Hz: a client that is called once a frame cannot pace any finer. */
#define FRAME_NS (20 * TW_MS)
#define ROUND_NS (100 * TW_MS)
#define BULK_QUEUE_NS FRAME_NS
#define GAME_QUEUE_NS (150 * TW_MS)
#define GROWTH_STEP (1.0 / 32)
#define MOST_OWN_LOSS 0.2
#define BULK_LOSS_MARGIN 0.02
#define MOST_GAME_LOSS 0.3
#define LEAST_SPELL_LOSS 0.055

enum { LOSS_MEMORY = 256, SPELL_SAMPLES = 32, SPELL_MEMORY = 4096, MOST_CLEAR_ROUNDS = 16 };

static int64_t distance(int64_t a, int64_t b) {
    return tw_max(a - b, b - a);
}

static double at_most(double value, double most) {
    return value < most ? value : most;
}

static int64_t scale(int64_t bytes, double ratio) {
    return (int64_t)((double)bytes * ratio);
}

static void start_round(tw_path *path, int64_t from_ns) {
    path->round = (tw_round){.from_ns = from_ns, .ends_ns = TICKWIRE_NEVER, .least_delay_ns = TICKWIRE_NEVER};
}

void tw_path_start(tw_path *path, int64_t rtt_guess_ns, int64_t now_ns) {
    *path = (tw_path){.rtt_ns = tw_clamp(rtt_guess_ns, TW_US, 10 * TW_SECOND),
                      .base_ns = TICKWIRE_NEVER,
                      .clear_rounds = MOST_CLEAR_ROUNDS,
                      .game_window_bytes = MOST_WINDOW,
                      .bulk_window_bytes = FIRST_BULK_WINDOW,
                      .flight_bytes = path->flight_bytes,
                      .bulk_flight_bytes = path->bulk_flight_bytes};
    path->jitter_ns = path->rtt_ns / 4;
    start_round(path, now_ns);
}

void tw_path_on_rtt(tw_path *path, int64_t rtt_ns) {
    rtt_ns = tw_clamp(rtt_ns, TW_US, 10 * TW_SECOND);
    if (!path->measured) {
        path->measured = true;
        path->rtt_ns = rtt_ns;
        path->jitter_ns = rtt_ns / 4;
    }
    path->jitter_ns += (distance(rtt_ns, path->rtt_ns) - path->jitter_ns) / 4;
    path->rtt_ns += (rtt_ns - path->rtt_ns) / 8;
}

static void raise_base(tw_path *path, int64_t by_ns) {
    path->base_ns += by_ns;
    path->doubt_ns += by_ns;
    path->queue_ns -= by_ns;
}

static void measure_queue(tw_path *path) {
    const tw_round *r = &path->round;
    path->doubt_ns = tw_max(0, path->doubt_ns - tw_max(0, path->base_ns - r->least_delay_ns));
    path->base_ns = tw_min(path->base_ns, r->least_delay_ns);
    int64_t growth_ns = r->least_delay_ns - path->base_ns - path->queue_ns;
    path->queue_ns += growth_ns;

    /* One leap is a longer route or a stalled radio. A queue goes on growing. */
    if (growth_ns > ROUND_NS && !path->leapt && !r->game_held && !r->bulk_held) {
        raise_base(path, growth_ns);
        path->leapt = true;
    } else {
        path->leapt &= growth_ns > 0;
    }
    if (!r->bulk_held || path->bulk_window_bytes == DATAGRAM) {
        path->ambient_ns += (path->queue_ns - path->ambient_ns) / 8;
    }
    path->ambient_ns = tw_min(path->ambient_ns, path->queue_ns);
}

/* A queue that stays level while the flight shrinks is another flow's, or no queue at all. Then the cuts are undone. */
static bool undo_useless_cuts(tw_path *path, int64_t flight_bytes, int64_t flight_ns) {
    tw_trial *t = &path->trial;
    if (t->flight_bytes == 0) {
        return false;
    }
    /* A full link would deliver at the same rate as before. Too small a difference from that tells nothing. */
    int64_t expected_ns = scale(t->flight_ns, (double)flight_bytes / (double)t->flight_bytes);
    int64_t expected_fall_ns = t->flight_ns - expected_ns;
    bool tells = tw_max(t->flight_ns, flight_ns) - expected_ns >= tw_min(t->flight_ns / 5, GAME_QUEUE_NS / 2);
    if (!tells && path->game_window_bytes > LEAST_GAME_WINDOW) {
        return false;
    }
    t->flight_bytes = 0;
    if (t->flight_ns - flight_ns > tw_min(expected_fall_ns, t->queue_ns) / 2) {
        raise_base(path, -path->doubt_ns); /* The queue is this end's, so a fading link may have passed for a route. */
        return false;
    }
    raise_base(path, tw_min(path->queue_ns, t->queue_ns));
    path->leapt = true;
    path->ambient_ns = 0;
    path->game_window_bytes = MOST_WINDOW;
    path->bulk_window_bytes = t->bulk_bytes;
    return true;
}

/* Tells whether more was lost than chance explains, by over two standard deviations. */
static bool loses_more_than(const tw_path *path, double loss) {
    double expected = loss * path->fates;
    double excess = path->losses - expected - 1;
    return excess > 0 && excess * excess > 4 * expected;
}

static double recent_loss(const tw_path *path) {
    return path->fates > 0 ? path->losses / path->fates : 0;
}

/* Returns whether the window was cut. A cut for delay aims well below the limit, so one round shows if it helps. */
static bool size_game_window(tw_path *path, int64_t spare_ns, int64_t flight_bytes, int64_t flight_ns) {
    bool loses = path->loss_samples == LOSS_MEMORY && at_most(path->loss, recent_loss(path)) > MOST_GAME_LOSS;
    double ratio = 1 + (double)(spare_ns - (spare_ns < 0 ? GAME_QUEUE_NS * 2 / 3 : 0)) / (double)flight_ns;
    int64_t bytes = path->game_window_bytes;
    if (spare_ns < 0 || loses) {
        bytes = tw_min(bytes, scale(flight_bytes, at_most(ratio, loses ? 1 - recent_loss(path) : 1)));
    } else {
        bytes = scale(bytes, at_most(ratio, 1 + GROWTH_STEP * (path->loss > MOST_OWN_LOSS ? 2 : MOST_CLEAR_ROUNDS)));
    }
    path->game_window_bytes = tw_clamp(bytes, LEAST_GAME_WINDOW, MOST_WINDOW);
    return spare_ns < 0 || loses;
}

/* Returns whether the window was cut for loss. */
static bool size_bulk_window(tw_path *path, int64_t spare_ns, int64_t flight_bytes, int64_t flight_ns) {
    bool held = path->round.bulk_held;
    double loss = recent_loss(path);
    /* Loss is the link's own if it is there with no backlog, or stays at half the window. */
    if (!held || path->bulk_window_bytes <= path->lossy_bytes / 2 || loss < path->own_loss) {
        path->own_loss = at_most(path->own_loss + (loss - path->own_loss) / 8, MOST_OWN_LOSS);
    }
    bool loses = held && loses_more_than(path, path->own_loss + BULK_LOSS_MARGIN);
    if (loses) {
        path->lossy_bytes = tw_max(path->bulk_window_bytes, path->lossy_bytes - path->lossy_bytes / 8);
    }
    double ratio = 1 + (double)spare_ns / (double)flight_ns;
    int64_t bytes = path->bulk_window_bytes;
    if (held && (spare_ns < 0 || loses)) {
        double kept = at_most(ratio, loses ? 0.9 - loss + path->own_loss : 1);
        bytes = tw_min(bytes, flight_bytes) - scale(flight_bytes, 1 - kept);
        path->clear_rounds = 0;
    } else if (held) { /* The longer a backlog meets no queue, the faster its window grows. */
        path->clear_rounds = 2 * spare_ns > BULK_QUEUE_NS ? tw_min(path->clear_rounds + 1, MOST_CLEAR_ROUNDS) : 0;
        bytes = scale(bytes, 1 + GROWTH_STEP * (double)path->clear_rounds);
    } else if (path->bulk_flight_bytes == 0) { /* A game that sends a burst must be able to catch up. */
        bytes = tw_max(tw_max(FIRST_BULK_WINDOW, flight_bytes * 3 / 2), bytes - bytes / 16);
    }
    path->bulk_window_bytes = tw_clamp(bytes, DATAGRAM, MOST_WINDOW);
    return loses;
}

static void end_round(tw_path *path, int64_t now_ns) {
    const tw_round *r = &path->round;
    int64_t flight_bytes = r->flight_bytes / r->samples;
    int64_t flight_ns = tw_max(TW_MS, r->flight_ns / r->samples);
    measure_queue(path);
    if (undo_useless_cuts(path, flight_bytes, flight_ns)) {
        start_round(path, now_ns);
        return;
    }
    int64_t game_spare_ns = GAME_QUEUE_NS + path->noise_ns - path->queue_ns;
    int64_t bulk_spare_ns = BULK_QUEUE_NS + path->noise_ns + path->ambient_ns - path->queue_ns;
    if (game_spare_ns >= 0 && (bulk_spare_ns >= 0 || !r->bulk_held)) {
        path->trial.flight_bytes = 0;
    } else if (path->trial.flight_bytes == 0) {
        path->trial = (tw_trial){flight_bytes, flight_ns, path->queue_ns, path->bulk_window_bytes};
    }
    bool game_is_cut = size_game_window(path, game_spare_ns, flight_bytes, flight_ns);
    bool bulk_loses = size_bulk_window(path, bulk_spare_ns, flight_bytes, flight_ns);

    double memory = game_is_cut || bulk_loses ? 0 : 0.75;
    path->fates *= memory;
    path->losses *= memory;
    if (game_is_cut || r->game_held || bulk_spare_ns < -BULK_QUEUE_NS) {
        path->congested_until_ns = now_ns + 2 * (flight_ns + ROUND_NS);
    }
    start_round(path, game_is_cut || r->game_held || r->bulk_held ? now_ns : r->from_ns);
}

void tw_path_on_delay(tw_path *path, tw_delay_sample sample, int64_t now_ns) {
    tw_round *r = &path->round;
    if (path->base_ns != TICKWIRE_NEVER) {
        path->noise_ns += (tw_min(distance(sample.delay_ns, path->delay_ns), GAME_QUEUE_NS) - path->noise_ns) / 16;
    }
    path->delay_ns = sample.delay_ns;
    /* A probe may leave while the flight is still above a window that was cut. */
    if (sample.sent_ns < r->from_ns || sample.flight_bytes > path->game_window_bytes + 2 * DATAGRAM) {
        return;
    }
    path->base_ns = path->base_ns == TICKWIRE_NEVER ? sample.delay_ns : path->base_ns;
    r->ends_ns = tw_min(r->ends_ns, now_ns + ROUND_NS);
    r->least_delay_ns = tw_min(r->least_delay_ns, sample.delay_ns);
    r->samples++;
    r->flight_bytes += sample.flight_bytes;
    r->flight_ns += now_ns - sample.sent_ns;
    if (now_ns >= r->ends_ns) {
        end_round(path, now_ns);
    }
}

void tw_path_on_fate(tw_path *path, bool lost, int64_t sent_ns) {
    path->loss_samples = tw_min(path->loss_samples + 1, LOSS_MEMORY);
    path->loss += ((lost ? 1 : 0) - path->loss) / (double)path->loss_samples;
    path->spell_loss += ((lost ? 1 : 0) - path->spell_loss) / SPELL_SAMPLES;
    path->spell_memory = path->spell_loss >= LEAST_SPELL_LOSS ? SPELL_MEMORY : tw_max(0, path->spell_memory - 1);
    if (path->spell_memory == 0) {
        path->worst_spell_loss = 0;
    } else if (path->spell_loss > path->worst_spell_loss) {
        path->worst_spell_loss = path->spell_loss;
    }
    path->fates += sent_ns >= path->round.from_ns;
    path->losses += sent_ns >= path->round.from_ns && lost;
}

void tw_path_on_late(tw_path *path) {
    double share = 1 / (double)tw_max(1, path->loss_samples);
    path->loss = path->loss > share ? path->loss - share : 0;
    path->losses -= at_most(1, path->losses);
}

int64_t tw_path_bytes_per_second(const tw_path *path) {
    int64_t window_bytes = tw_min(path->bulk_window_bytes, path->game_window_bytes);
    return window_bytes * 5 / 4 * TW_SECOND / tw_max(path->rtt_ns, 100 * TW_US);
}

int64_t tw_path_due_ns(const tw_path *path, bool bulk) {
    if (path->flight_bytes >= path->game_window_bytes || (bulk && path->bulk_flight_bytes >= path->bulk_window_bytes)) {
        return TICKWIRE_NEVER;
    }
    return bulk ? path->paced_ns : 0;
}

bool tw_path_allows(tw_path *path, bool bulk, int64_t now_ns) {
    bool allows = tw_path_due_ns(path, bulk) <= now_ns;
    path->round.game_held |= path->flight_bytes >= path->game_window_bytes;
    path->round.bulk_held |= bulk && !allows;
    return allows;
}

void tw_path_on_sent(tw_path *path, int64_t bytes, bool bulk, int64_t now_ns) {
    path->flight_bytes += bytes;
    if (bulk) {
        path->bulk_flight_bytes += bytes;
        path->paced_ns = tw_max(path->paced_ns, now_ns - FRAME_NS) + bytes * TW_SECOND / tw_path_bytes_per_second(path);
    }
}

void tw_path_on_landed(tw_path *path, int64_t bytes, bool bulk) {
    path->flight_bytes -= bytes;
    path->bulk_flight_bytes -= bulk ? bytes : 0;
}

bool tw_path_is_congested(const tw_path *path, int64_t now_ns) {
    return now_ns < path->congested_until_ns;
}
