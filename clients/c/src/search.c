/*
 * A network can drop one flow for good, or lose the address family in use. While an ACK is long overdue, new paths are
 * tried one after another, beside the old one. The client takes the first on which the server is heard.
 */
#include "client.h"

#define LEAST_PATIENCE_NS TW_SECOND
#define LEAST_GAP_NS (125 * TW_MS)
#define LONGEST_GAP_NS (500 * TW_MS)
/* A server that was only paused answers on both paths, and the old one gets this long to show that. */
#define SWITCH_WAIT_NS (100 * TW_MS)

enum { SENDS_PER_TRIAL = 4 };

void tw_search_on_sent(tw_connection *c, const tw_sent *sent) {
    tw_search *s = &c->search;
    if (sent->elicits && s->owed_ns == TICKWIRE_NEVER) {
        s->owed_counter = c->recovery.counter;
        s->owed_ns = sent->sent_ns;
    }
}

void tw_search_on_arrived(tw_connection *c, int64_t counter) {
    tw_search *s = &c->search;
    if (counter < s->owed_counter) {
        return;
    }
    s->trying = false;
    s->owed_ns = TICKWIRE_NEVER;
    for (s->owed_counter = counter + 1; s->owed_counter < c->recovery.counter; s->owed_counter++) {
        const tw_sent *later = &c->recovery.log[s->owed_counter % TW_SENT_LOG];
        if (later->elicits) {
            s->owed_ns = later->sent_ns;
            return;
        }
    }
}

void tw_search_on_trial_heard(tw_connection *c) {
    if (c->search.switch_ns == TICKWIRE_NEVER) {
        c->search.switch_ns = c->now_ns + SWITCH_WAIT_NS;
        c->session.ping_due_ns = c->now_ns;
    }
}

void tw_search_restart(tw_connection *c) {
    c->search.owed_counter = c->recovery.counter;
    c->search.trying = false;
    c->search.owed_ns = TICKWIRE_NEVER;
}

static bool is_trying(const tw_connection *c) {
    return c->search.trying && c->client->routed && c->state != TW_ENDED;
}

bool tw_search_is_trying(const tw_connection *c, uint32_t path) {
    return is_trying(c) && path == c->search.last_path;
}

int64_t tw_search_due_ns(const tw_connection *c) {
    const tw_search *s = &c->search;
    if (!c->client->routed || s->owed_ns == TICKWIRE_NEVER) {
        return TICKWIRE_NEVER;
    }
    if (!s->trying) {
        /* A queue can leave a round trip of seconds behind, and the search must still have time. */
        int64_t patience_ns = tw_max(LEAST_PATIENCE_NS, 3 * tw_answer_timeout_ns(c, 0));
        return s->owed_ns + tw_min(patience_ns, c->idle_timeout_ns / 3);
    }
    return s->switch_ns == TICKWIRE_NEVER ? s->due_ns : s->switch_ns;
}

void tw_search_advance(tw_connection *c) {
    tw_search *s = &c->search;
    if (c->now_ns < tw_search_due_ns(c)) {
        return;
    }
    if (s->trying && s->switch_ns != TICKWIRE_NEVER) {
        s->path = s->last_path;
        c->recovery.probes = 0;
        if (s->attempt > 0) { /* The way to another address has a delay of its own. */
            tw_path_start(&c->path, c->path.rtt_ns, c->now_ns);
        }
        tw_connection_on_moved(c);
    } else if (!s->trying || s->sends_left == 0) {
        s->attempt = s->trying ? s->attempt + 1 : 0;
        s->trying = true;
        s->last_path++;
        s->sends_left = SENDS_PER_TRIAL;
        s->due_ns = c->now_ns;
        s->switch_ns = TICKWIRE_NEVER;
        c->session.ping_due_ns = c->now_ns; /* The old path must have something to answer too. */
    }
}

/* It asks for no ACK, which could come over the old path when only the way to the server is dead. */
size_t tw_search_write(tw_connection *c, uint8_t *datagram) {
    tw_search *s = &c->search;
    if (!is_trying(c) || s->sends_left == 0 || s->switch_ns != TICKWIRE_NEVER || c->now_ns < s->due_ns) {
        return 0;
    }
    s->sends_left--;
    s->due_ns = c->now_ns + tw_clamp(tw_answer_timeout_ns(c, 0) / 2, LEAST_GAP_NS, LONGEST_GAP_NS);
    tw_writer out = tw_write_to(datagram + TW_HEADER_BYTES, c->block_bytes);
    tw_put(&out, 1, TW_LIGHT_ACK);
    tw_put(&out, 3, c->feedback.told_next_block);
    return tw_session_seal(c, datagram, out.length, &(tw_sent){.sent_ns = c->now_ns, .on_trial = true});
}
