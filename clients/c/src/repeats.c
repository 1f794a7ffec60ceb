/*
 * Small blocks ride again with the game's next ticks, so that a loss costs a tick and not a round trip. The number of
 * copies is decided as they leave, so news of a loss also helps the blocks that are already on their way.
 */
#include "client.h"

/* Below this loss a copy is not worth a datagram of its own. */
#define LEAST_LOSS 0.002
#define HEAVY_SPELL_LOSS 0.12
/* The share of messages that may wait for a resend. */
#define TARGET_LATE_SHARE 2e-4
/* On a shorter path a resend is about as quick. */
#define LEAST_RTT_NS (8 * TW_MS)
/* Datagrams that are closer are of one tick, and share one moment of bad luck. */
#define LEAST_GAP_NS (4 * TW_MS)
/* Messages that are further apart than this and than a round trip are no ticks to wait for. */
#define LONGEST_TICK_NS (60 * TW_MS)
#define LEAST_WAIT_NS (20 * TW_MS)
#define FIRST_REST_NS (2 * TW_SECOND)
#define LONGEST_REST_NS (60 * TW_SECOND)
#define WARY_NS (400 * TW_MS)
#define BUDGET_BURST_NS (250 * TW_MS)

enum { SMALL_BLOCK_BYTES = 400, BUDGET_BYTES_PER_SECOND = 48000 };

/* Returns how many copies a block should have by now: one even if nothing has been lost yet. */
static int count_copies(const tw_connection *c) {
    const tw_path *path = &c->path;
    bool resting = path->loss < LEAST_LOSS && c->now_ns < c->repeats.rested_ns;
    if (resting || c->window.peer_full || path->rtt_ns < LEAST_RTT_NS || tw_path_is_congested(path, c->now_ns)) {
        return 0;
    }
    /* The quick measure is halved, since chance alone often lifts it. */
    double loss = path->loss > path->spell_loss / 2 ? path->loss : path->spell_loss / 2;
    /* A block that loses every copy holds up those of a round trip. */
    double late_share = loss * loss * (1 + (double)path->rtt_ns / (double)tw_max(LEAST_GAP_NS, c->repeats.tick_gap_ns));
    int copies = 1;
    for (; late_share > TARGET_LATE_SHARE && copies < TW_MOST_REPEATS; copies++) {
        late_share *= loss;
    }
    /* The next spell does its harm before an ACK can tell of it. A gap in what arrives may be its first sign. */
    bool wary = c->now_ns < c->repeats.wary_until_ns || path->worst_spell_loss >= HEAVY_SPELL_LOSS;
    return (int)tw_min(c->client->max_repeats, tw_max(copies, wary ? 3 : path->worst_spell_loss > 0 ? 2 : 1));
}

void tw_repeats_on_gap(tw_connection *c) {
    c->repeats.wary_until_ns = c->now_ns + WARY_NS;
}

static tw_block *short_of_copies(const tw_connection *c, int64_t sequence, int copies) {
    tw_block *block = tw_window_unacknowledged(&c->window, sequence);
    bool wanted = block && block->copies < copies && (block->flags & TW_PACKED) && block->length <= SMALL_BLOCK_BYTES &&
                  c->channels[block->channel].repeats && !tw_is_bulk(c, block) && c->now_ns < block->deadline_ns;
    return wanted ? block : NULL;
}

/* Returns when the budget and congestion control let a copy leave. */
static int64_t allowed_ns(const tw_connection *c) {
    return tw_max(c->repeats.paid_ns, tw_path_due_ns(&c->path, false));
}

int64_t tw_repeats_due_ns(const tw_connection *c) {
    int copies = c->path.loss < LEAST_LOSS ? 0 : count_copies(c);
    int64_t gap_ns = c->repeats.tick_gap_ns;
    int64_t wait_ns = tw_max(LEAST_WAIT_NS, gap_ns <= tw_max(LONGEST_TICK_NS, c->path.rtt_ns) ? gap_ns * 5 / 4 : 0);
    int64_t due_ns = TICKWIRE_NEVER;
    for (int64_t sequence = c->window.first; sequence < c->window.next && copies > 0; sequence++) {
        const tw_block *block = short_of_copies(c, sequence, copies);
        due_ns = block ? tw_min(due_ns, block->time_ns + wait_ns) : due_ns;
    }
    return tw_max(due_ns, allowed_ns(c));
}

/* Copies may be what fills a clean link, so they rest after congestion, and for longer if it returns with them. */
static void rest_after_congestion(tw_connection *c) {
    tw_repeats *r = &c->repeats;
    if (c->now_ns >= r->rested_ns && tw_path_is_congested(&c->path, c->now_ns)) {
        bool returned = c->now_ns - r->rested_ns < r->rest_ns;
        r->rest_ns = returned ? tw_min(4 * r->rest_ns, LONGEST_REST_NS) : FIRST_REST_NS;
        r->rested_ns = c->now_ns + r->rest_ns;
    }
}

void tw_repeats_write(tw_connection *c, tw_writer *out, tw_sent *sent) {
    tw_repeats *r = &c->repeats;
    rest_after_congestion(c);
    if (sent->has_game_data && c->now_ns - r->tick_ns >= LEAST_GAP_NS) {
        r->tick_gap_ns += (tw_min(c->now_ns - r->tick_ns, TW_SECOND) - r->tick_gap_ns) / 4;
        r->tick_ns = c->now_ns;
    }
    int copies = sent->has_game_data || c->now_ns >= tw_repeats_due_ns(c) ? count_copies(c) : 0;
    /* The newest go first, so that a tight budget costs each block its last copies and delays no first one. */
    for (int64_t sequence = c->window.next - 1; sequence >= c->window.first && copies > 0; sequence--) {
        tw_block *block = short_of_copies(c, sequence, copies);
        if (block && c->now_ns >= tw_max(block->time_ns + LEAST_GAP_NS, allowed_ns(c)) &&
            tw_fits(c, block, out, sent)) {
            size_t start = out->length;
            tw_window_write_copy(c, sequence, out, sent);
            r->paid_ns = tw_max(r->paid_ns, c->now_ns - BUDGET_BURST_NS) +
                         (int64_t)(out->length - start) * TW_SECOND / BUDGET_BYTES_PER_SECOND;
            block->copies++;
            c->stats.blocks_repeated++;
        }
    }
}
