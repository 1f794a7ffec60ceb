#include "client.h"

#define PEER_ACK_DELAY_NS (25 * TW_MS)
#define LONGEST_PROBE_GAP_NS (500 * TW_MS)
#define MOST_LATENESS_NS (50 * TW_MS)

static tw_sent *entry(tw_recovery *r, int64_t counter) {
    return &r->log[counter % TW_SENT_LOG];
}

static void decide(tw_connection *c, int64_t counter, bool arrived) {
    tw_recovery *r = &c->recovery;
    tw_sent *sent = entry(r, counter);
    bool late = sent->fate == TW_LOST;
    sent->fate = arrived ? TW_ARRIVED : TW_LOST;
    if (arrived && !sent->on_trial) {
        tw_search_on_arrived(c, counter);
    }
    if (!sent->elicits) {
        return;
    }
    tw_redirect_on_fate(c, sent, counter);
    tw_window_on_fate(c, sent, counter, r->no_room);
    if (arrived || !r->no_room) {
        tw_pieces_on_fate(c, sent);
    }
    if (!arrived && sent->has_credit) {
        tw_inbox_on_credit_lost(c);
    }
    if (late) {
        r->lateness_ns = tw_clamp(c->now_ns - sent->sent_ns - c->path.rtt_ns, r->lateness_ns, MOST_LATENESS_NS);
        c->stats.datagrams_lost -= c->stats.datagrams_lost > 0;
        tw_path_on_late(&c->path);
        return;
    }
    tw_path_on_landed(&c->path, sent->bytes, sent->bulk);
    if (arrived || !r->no_room) {
        c->stats.datagrams_lost += !arrived;
        r->lateness_ns -= arrived ? 0 : r->lateness_ns / 32;
        sent->tells_of_path = true;
    }
}

/* Steps over the datagrams whose fate is known, and confirms their unreliable data in the order of sending. */
static void pass_decided(tw_connection *c) {
    tw_recovery *r = &c->recovery;
    tw_queue *unconfirmed = &c->outbox.unconfirmed;
    for (; r->oldest < r->counter && entry(r, r->oldest)->fate != TW_IN_FLIGHT; r->oldest++) {
        const tw_sent *sent = entry(r, r->oldest);
        bool arrived = sent->fate == TW_ARRIVED;
        if (sent->tells_of_path) {
            tw_path_on_fate(&c->path, !arrived, sent->sent_ns);
        }
        while (unconfirmed->head && unconfirmed->head->counter == r->oldest) {
            tw_outbox_confirm(c, tw_queue_remove(unconfirmed), arrived ? TICKWIRE_DELIVERED : TICKWIRE_NOT_CONFIRMED);
        }
    }
}

void tw_recovery_on_sent(tw_connection *c, const tw_sent *sent) {
    tw_recovery *r = &c->recovery;
    if (r->counter - r->oldest == TW_SENT_LOG) {
        decide(c, r->oldest, false);
        pass_decided(c);
    }
    tw_search_on_sent(c, sent);
    *entry(r, r->counter) = *sent;
    entry(r, r->counter++)->flight_bytes = (int32_t)c->path.flight_bytes + sent->bytes;
    if (sent->elicits) {
        /* A stream that nothing answers must not put off its own probe. */
        r->asked_ns = r->probe_due || c->path.flight_bytes == 0 ? c->now_ns : r->asked_ns;
        r->probe_due = false;
        tw_path_on_sent(&c->path, sent->bytes, sent->bulk, c->now_ns);
    }
}

/* A datagram is lost when a later one has arrived, and it has had time to be merely late. */
static int64_t loss_due_ns(const tw_connection *c) {
    const tw_recovery *r = &c->recovery;
    if (r->oldest >= r->acknowledged_end) {
        return TICKWIRE_NEVER;
    }
    int64_t allowance_ns = tw_max(r->lateness_ns, tw_max(TW_MS, c->path.rtt_ns / 8));
    return r->log[r->oldest % TW_SENT_LOG].sent_ns + tw_max(c->path.rtt_ns, r->latest_rtt_ns) + allowance_ns;
}

int64_t tw_answer_timeout_ns(const tw_connection *c, int backoffs) {
    int64_t timeout_ns = c->path.rtt_ns + 4 * c->path.jitter_ns + PEER_ACK_DELAY_NS;
    int64_t longest_ns = tw_max(timeout_ns, tw_max(LONGEST_PROBE_GAP_NS, 2 * c->path.rtt_ns));
    return tw_min(timeout_ns << tw_min(backoffs / 2, 8), longest_ns);
}

static int64_t probe_due_ns(const tw_connection *c) {
    const tw_recovery *r = &c->recovery;
    bool waiting = c->path.flight_bytes > 0 || c->window.peer_full;
    return waiting && !r->probe_due ? r->asked_ns + tw_answer_timeout_ns(c, r->probes) : TICKWIRE_NEVER;
}

void tw_recovery_advance(tw_connection *c) {
    while (c->now_ns >= loss_due_ns(c)) {
        decide(c, c->recovery.oldest, false);
        pass_decided(c);
    }
    if (c->now_ns >= probe_due_ns(c)) {
        c->recovery.probe_due = true;
        c->recovery.probes++;
    }
}

int64_t tw_recovery_due_ns(const tw_connection *c) {
    return c->recovery.probe_due ? 0 : tw_min(loss_due_ns(c), probe_due_ns(c));
}

static void acknowledge(tw_connection *c, int64_t counter) {
    tw_recovery *r = &c->recovery;
    if (counter >= 0 && counter >= r->counter - TW_SENT_LOG && entry(r, counter)->fate != TW_ARRIVED) {
        decide(c, counter, true);
    }
}

/* The arrival time wraps in 4 s, and the change in the round trip tells how often it has. */
static int64_t read_delay_ns(const tw_connection *c, tw_reader *in, const tw_sent *sent, int64_t rtt_change_ns) {
    int64_t expected_ns = sent->sent_ns + c->path.delay_ns + rtt_change_ns;
    return tw_get_near(in, 2, expected_ns / TW_ARRIVAL_UNIT_NS) * TW_ARRIVAL_UNIT_NS - sent->sent_ns;
}

void tw_read_ack(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    tw_recovery *r = &c->recovery;
    tw_read_light_ack(c, type, in, arrival);
    int64_t largest = tw_get_near(in, 3, r->counter);
    int64_t held = (int64_t)tw_get(in, 2);
    if (largest < tw_max(0, r->counter - TW_SENT_LOG) || largest >= r->counter) {
        return;
    }
    r->no_room = arrival->flags & TW_NO_ROOM;
    const tw_sent *sent = entry(r, largest);
    int64_t rtt_ns = tw_timed_arrival_ns(c, arrival->arrival_ns) - sent->sent_ns - held * TW_HELD_UNIT_NS;
    int64_t rtt_change_ns = rtt_ns - r->latest_rtt_ns;
    bool is_sample = largest >= r->acknowledged_end && held != TW_HELD_LONGER && rtt_ns > 0;
    if (is_sample) {
        r->latest_rtt_ns = rtt_ns;
        tw_path_on_rtt(&c->path, rtt_ns);
    }
    if (largest >= r->acknowledged_end) {
        r->acknowledged_end = largest + 1;
        /* While the server has no room, probes are all that it gets, so their rhythm is kept. */
        r->asked_ns = c->window.peer_full ? r->asked_ns : c->now_ns;
        r->probes = c->window.peer_full ? r->probes : 0;
    }
    size_t width = type >= TW_TIMED_ACK ? 1 : 4;
    size_t trailing_bytes = type >= TW_TIMED_ACK ? 2 : 0;
    for (int64_t counter = largest - 1; in->left > trailing_bytes;) {
        uint64_t bits = tw_get(in, width);
        for (size_t i = 0; i < 8 * width; i++, counter--) {
            if (bits >> i & 1) {
                acknowledge(c, counter);
            }
        }
    }
    acknowledge(c, largest);
    pass_decided(c);
    if (is_sample) {
        int64_t delay_ns = type >= TW_TIMED_ACK ? read_delay_ns(c, in, sent, rtt_change_ns) : rtt_ns;
        tw_path_on_delay(&c->path, (tw_delay_sample){sent->sent_ns, sent->flight_bytes, delay_ns}, c->now_ns);
    }
}
