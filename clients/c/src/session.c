#include "client.h"

#define KEEP_ALIVE_NS (1800 * TW_MS)

enum { NEW_NETWORK = 1 };

static int64_t keep_alive_ns(const tw_connection *c) {
    int64_t gap_ns = tw_min(KEEP_ALIVE_NS, tw_absence_ping_gap_ns(c));
    return tw_min(gap_ns, tw_min(c->idle_timeout_ns, c->session.peer_idle_timeout_ns) / 3);
}

void tw_session_open(tw_connection *c, int64_t peer_window_blocks, int64_t rtt_ns) {
    c->state = TW_OPEN;
    c->opened = true;
    for (uint32_t i = 0; i < c->channel_count; i++) {
        c->channels[i].in.credit_limit = c->window_blocks;
        c->channels[i].out.credit_limit = peer_window_blocks;
    }
    c->window.limit_blocks = tw_min(peer_window_blocks, TW_SEND_WINDOW);
    c->feedback = (tw_feedback){.ack_due_ns = TICKWIRE_NEVER, .turned_away = INT64_MIN, .reported_ns = c->now_ns};
    c->session.opened_ns = c->session.heard_ns = c->now_ns;
    c->session.ping_due_ns = c->now_ns; /* It tells the server that its answer has arrived. */
    tw_path_start(&c->path, rtt_ns, c->now_ns);
    tw_restart_reset(c);
}

void tw_read_ping(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type, (void)in;
    arrival->elicits = true;
    c->feedback.ack_due_ns = c->now_ns;
}

void tw_read_challenge(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type, (void)arrival;
    int64_t challenge = (int64_t)tw_get(in, 8);
    if (challenge != c->session.challenge && ((uint64_t)challenge & NEW_NETWORK)) {
        tw_path_start(&c->path, c->path.rtt_ns, c->now_ns);
    }
    c->session.challenge = challenge;
    c->session.response_due = true;
}

/* Reads frames that came in one datagram, or in the pieces of several, starting with the arrival's counter. */
static void take_frames(tw_connection *c, tw_reader frames, tw_arrival arrival, size_t datagrams) {
    arrival.recovered = tw_counters_have(&c->parity.recovered, arrival.counter);
    tw_frames_read(c, frames, &arrival);
    if (c->state == TW_ENDED) {
        return;
    }
    if (arrival.flags & TW_COVERED) {
        tw_parity_keep(c, arrival.counter, frames);
    }
    tw_parity_solve(c, arrival.arrival_ns);
    for (; datagrams > 0; datagrams--, arrival.counter++) {
        tw_feedback_on_datagram(c, &arrival);
    }
}

bool tw_session_read(tw_connection *c, const uint8_t *datagram, size_t bytes, int64_t arrival_ns, bool on_trial) {
    tw_session *s = &c->session;
    tw_reader header = tw_read_from(datagram, bytes);
    uint8_t flags = (uint8_t)tw_get(&header, 1);
    uint64_t id = tw_get(&header, 4);
    int64_t counter = tw_get_near(&header, 3, s->seen.end);
    uint8_t opened[TICKWIRE_MAX_DATAGRAM_BYTES];
    if (bytes <= TW_HEADER_BYTES + c->tag_bytes || (flags & ~TW_HEADER_FLAGS) != TW_SESSION || id != s->local_id ||
        !tw_counters_reach(&s->seen, counter) || tw_counters_have(&s->seen, counter) ||
        !tw_unseal(&s->receiving, counter, datagram, bytes, opened)) {
        return false;
    }
    tw_reader frames = tw_read_from(opened, bytes - TW_HEADER_BYTES - c->tag_bytes);
    bool is_piece = opened[0] == TW_PIECE && (c->capabilities & TW_CAN_PIECES);
    if (!is_piece && !tw_frames_are_whole(c, frames)) {
        return false;
    }
    if (on_trial) { /* It is a challenge, whose response would leave on the wrong path. */
        tw_counters_add(&s->seen, counter);
        tw_search_on_trial_heard(c);
        return true;
    }
    if (counter > s->seen.end) {
        tw_repeats_on_gap(c);
    }
    tw_counters_add(&s->seen, counter);
    s->heard_ns = c->now_ns;
    tw_absence_on_heard(c, arrival_ns);
    /* If a stream under load breaks off, a NAT may have moved this end, and only a datagram from here can say so. */
    s->ping_due_ns = c->now_ns + (flags & TW_ACK_NOW ? tw_answer_timeout_ns(c, 0) : keep_alive_ns(c));
    if (c->restart.steps_left > 0) { /* The real server overrules whoever spoke of a restart. */
        tw_restart_reset(c);
    }
    tw_arrival arrival = {.counter = counter, .arrival_ns = arrival_ns, .bytes = bytes, .flags = flags};
    if (!is_piece) {
        take_frames(c, frames, arrival, 1);
    } else if (tw_pieces_read(c, &frames, counter) && tw_frames_are_whole(c, frames)) {
        arrival.counter = c->pieces.first_counter;
        take_frames(c, frames, arrival, c->pieces.coming_count);
    }
    tw_closing_on_datagram(c);
    return true;
}

static int64_t stall_due_ns(const tw_connection *c) {
    const tw_window *w = &c->window;
    return w->first == w->next || w->peer_full ? TICKWIRE_NEVER : w->progress_ns + 2 * c->idle_timeout_ns;
}

void tw_session_advance(tw_connection *c) {
    tw_closing_advance(c);
    if (c->state == TW_ENDED) {
        return;
    }
    if (c->now_ns >= c->session.heard_ns + c->idle_timeout_ns) {
        tw_end(c, TICKWIRE_TIMED_OUT, "nothing came from the server");
    } else if (c->now_ns >= tw_absence_give_up_ns(c)) {
        tw_end(c, TICKWIRE_TIMED_OUT, "no answer after this end was away for longer than the server waits");
    } else if (c->now_ns >= stall_due_ns(c)) {
        tw_end(c, TICKWIRE_STALLED, "the server is heard, but reliable data does not reach it");
    } else {
        tw_recovery_advance(c);
        tw_search_advance(c);
    }
}

static void write_frames(tw_connection *c, tw_writer *out, tw_sent *sent) {
    tw_session *s = &c->session;
    tw_downloads_acknowledge(c);
    tw_outbox_expire(c);
    if (c->now_ns >= c->feedback.ack_due_ns) {
        tw_feedback_write_ack(c, out);
    }
    if (s->response_due) {
        s->response_due = false;
        tw_put(out, 1, TW_RESPONSE);
        tw_put(out, 8, s->challenge);
    }
    tw_inbox_write_credit(c, out, sent);
    tw_redirect_write(c, out, sent);

    /* Every other probe is a bare ping, which gets through where data may not. */
    bool probing = c->recovery.probe_due;
    if (!probing || c->recovery.probes % 2 == 1) {
        tw_window_write_resends(c, out, sent, probing);
        tw_outbox_write(c, out, sent);
        tw_repeats_write(c, out, sent);
    }
    bool wants_sample = !sent->elicits && c->now_ns >= tw_clock_ping_due_ns(c);
    if ((probing || wants_sample || c->now_ns >= s->ping_due_ns) && tw_space(c, out) > 0) {
        tw_put(out, 1, TW_PING);
        sent->elicits = true;
        s->ping_due_ns = c->now_ns + keep_alive_ns(c);
    }
    if (out->length > 0) {
        tw_feedback_fill(c, out, sent);
    }
}

size_t tw_session_seal(tw_connection *c, uint8_t *datagram, size_t frame_bytes, tw_sent *sent) {
    bool hurry =
        sent->elicits && (c->recovery.probe_due || sent->bulk || 2 * c->path.flight_bytes >= c->path.game_window_bytes);
    tw_writer header = tw_write_to(datagram, TW_HEADER_BYTES);
    tw_put(&header, 1, TW_SESSION | (hurry ? TW_ACK_NOW : 0) | (tw_feedback_has_no_room(c) ? TW_NO_ROOM : 0));
    tw_put(&header, 4, c->session.remote_id);
    tw_put(&header, 3, c->recovery.counter);
    sent->bytes = (uint16_t)tw_seal(&c->session.sending, c->recovery.counter, datagram, TW_HEADER_BYTES + frame_bytes);
    tw_recovery_on_sent(c, sent);
    return sent->bytes;
}

size_t tw_session_write(tw_connection *c, uint8_t *datagram) {
    tw_writer out = tw_write_to(datagram + TW_HEADER_BYTES, TW_BLOCK_HEADER_BYTES + c->block_bytes);
    tw_sent sent = {.sent_ns = c->now_ns};
    if (c->state != TW_ENDED) {
        tw_pieces_write(c, &out, &sent);
    }
    if (out.length == 0 && c->state != TW_ENDED) {
        write_frames(c, &out, &sent);
        tw_pieces_cut(c, &out, &sent);
    }
    if (out.length == 0) {
        tw_closing_write(c, &out);
    }
    return out.length > 0 ? tw_session_seal(c, datagram, out.length, &sent) : 0;
}

int64_t tw_session_due_ns(const tw_connection *c) {
    if (c->state == TW_ENDED) {
        return tw_closing_due_ns(c);
    }
    bool at_once = c->session.response_due || tw_inbox_is_credit_due(c) || tw_pieces_are_due(c) ||
                   c->redirect.result == TW_RESULT_DUE;
    const int64_t times_ns[] = {at_once ? 0 : c->session.ping_due_ns,
                                c->session.heard_ns + c->idle_timeout_ns,
                                tw_absence_give_up_ns(c),
                                stall_due_ns(c),
                                c->feedback.ack_due_ns,
                                c->restart.due_ns,
                                tw_clock_ping_due_ns(c),
                                tw_search_due_ns(c),
                                tw_recovery_due_ns(c),
                                tw_window_due_ns(c),
                                tw_repeats_due_ns(c),
                                tw_outbox_due_ns(c),
                                tw_downloads_due_ns(c),
                                tw_closing_due_ns(c)};
    int64_t due_ns = TICKWIRE_NEVER;
    for (size_t i = 0; i < TW_COUNT(times_ns); i++) {
        due_ns = tw_min(due_ns, times_ns[i]);
    }
    return due_ns;
}
