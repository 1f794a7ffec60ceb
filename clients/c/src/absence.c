/*
 * A long frame, a breakpoint or a sleep keeps the client from asking the server, or from hearing it. Such time is
 * taken out of every timeout.
 */
#include "client.h"

/* The server that an absence may have cost is asked this often, for at least this long. */
#define ASKING_GAP_NS (100 * TW_MS)
#define LEAST_PATIENCE_NS (500 * TW_MS)

/* A call that is no later than this is only a slow frame. */
#define SLOW_FRAME_NS (250 * TW_MS)

void tw_absence_start(tw_connection *c) {
    int64_t shortest_ns = tw_min(c->handshake.timeout_ns, tw_min(c->idle_timeout_ns, c->close_timeout_ns));
    c->absence =
        (tw_absence){.ran_ns = c->now_ns, .expected_ns = c->now_ns, .grace_ns = tw_min(SLOW_FRAME_NS, shortest_ns / 4)};
}

static void excuse(const tw_connection *c, int64_t *since_ns, int64_t away_ns) {
    if (*since_ns != TICKWIRE_NEVER) {
        *since_ns = tw_min(*since_ns + away_ns, c->now_ns);
    }
}

void tw_set_time(tw_connection *c, int64_t now_ns) {
    tw_absence *a = &c->absence;
    c->now_ns = tw_max(c->now_ns, now_ns);
    int64_t away_ns = c->now_ns - a->expected_ns - a->grace_ns;
    int64_t gap_ns = c->now_ns - a->ran_ns;
    a->ran_ns = a->expected_ns = c->now_ns;
    if (away_ns <= 0) {
        return;
    }
    excuse(c, &c->handshake.waiting_since_ns, away_ns);
    excuse(c, &c->handshake.unreachable_ns, away_ns);
    excuse(c, &c->session.heard_ns, away_ns);
    excuse(c, &c->search.owed_ns, away_ns);
    excuse(c, &c->window.progress_ns, away_ns);
    excuse(c, &c->closing.progress_ns, away_ns);
    excuse(c, &c->inbox.unread_since_ns, away_ns);
    excuse(c, &c->downloads.heard_ns, away_ns);
    if (c->opened && gap_ns >= c->session.peer_idle_timeout_ns) {
        a->in_doubt = true;
        a->patience_ns = tw_max(LEAST_PATIENCE_NS, ASKING_GAP_NS + 3 * c->path.rtt_ns);
        a->woke_ns = c->session.ping_due_ns = c->now_ns;
    }
    excuse(c, &a->woke_ns, away_ns);
}

void tw_absence_on_idle(tw_connection *c) {
    c->absence.expected_ns = tw_clamp(tw_connection_due_ns(c), c->now_ns, c->now_ns + c->idle_timeout_ns);
}

/* A caller that has no arrival times gives the present, however late that is. */
int64_t tw_timed_arrival_ns(const tw_connection *c, int64_t arrival_ns) {
    return tw_min(arrival_ns, c->absence.expected_ns + SLOW_FRAME_NS);
}

/* What waited in the socket says nothing of the present. */
void tw_absence_on_heard(tw_connection *c, int64_t arrival_ns) {
    c->absence.in_doubt &= arrival_ns < c->absence.woke_ns;
}

int64_t tw_absence_ping_gap_ns(const tw_connection *c) {
    return c->absence.in_doubt ? ASKING_GAP_NS : TICKWIRE_NEVER;
}

int64_t tw_absence_give_up_ns(const tw_connection *c) {
    return c->absence.in_doubt ? c->absence.woke_ns + c->absence.patience_ns : TICKWIRE_NEVER;
}
