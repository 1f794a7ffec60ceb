#include "client.h"

#define ANSWERING_NS (2 * TW_SECOND)

enum { LEFT_UNSENT = 1, FAILED = 2, REPLACED = 4, QUIT_COPIES = 3 };

/* Tells whether the server has all that was queued before the close and, if asked, the answers since. */
static bool has_arrived(const tw_connection *c, bool answers_too) {
    bool arrived = true;
    for (int64_t sequence = c->window.first; sequence < c->window.next; sequence++) {
        const tw_block *block = c->window.blocks[sequence % TW_SEND_WINDOW];
        arrived &= block->acknowledged || (block->answer && !answers_too);
    }
    for (const tw_channel *channel = c->channels; channel < c->channels + c->channel_count; channel++) {
        arrived &= !channel->out.queue.head || (channel->out.queue.head->answer && !answers_too);
    }
    return arrived;
}

static bool is_settled(const tw_connection *c) {
    return c->inbox.calls == 0 && !c->inbox.answering && has_arrived(c, true);
}

/* A closing server leaves once its data is acknowledged, so its last block is not until the answers have arrived. */
bool tw_closing_holds_ack(const tw_connection *c) {
    return c->state == TW_DRAINING && has_arrived(c, false) && !is_settled(c);
}

static void set_text(tw_closing *closing, const char *text) {
    closing->text_bytes = tw_copy_text(closing->text, TW_TEXT_CAPACITY, text, text ? strlen(text) : 0);
}

static void start_draining(tw_connection *c, tickwire_cause cause) {
    c->state = TW_DRAINING;
    c->closing.cause = cause;
    c->closing.progress_ns = c->now_ns;
    c->closing.due_ns = c->now_ns;
}

void tw_close(tw_connection *c, const char *reason) {
    if (c->state == TW_CONNECTING) {
        tw_end(c, TICKWIRE_CLOSED, reason);
    } else if (c->state == TW_OPEN) {
        set_text(&c->closing, reason);
        /* The game did not choose the moment of a switch, and may have answers yet to send. */
        c->inbox.answering &= c->redirect.state == TW_SWITCHED;
        start_draining(c, TICKWIRE_CLOSED);
    }
}

void tw_quit(tw_connection *c, const char *reason) {
    tw_closing *closing = &c->closing;
    if (c->state != TW_ENDED) {
        bool has_reason = c->state == TW_DRAINING;
        tw_end(c, has_reason ? closing->cause : TICKWIRE_CLOSED, has_reason ? NULL : reason);
    }
    if (c->opened && !closing->peer_gone && closing->cause != TICKWIRE_RESET) {
        closing->copies_left = QUIT_COPIES;
        closing->due_ns = c->now_ns;
    }
}

void tw_end(tw_connection *c, tickwire_cause cause, const char *text) {
    tw_closing *closing = &c->closing;
    if (text) {
        set_text(closing, text);
    }
    closing->cause = cause;
    closing->unsent = tw_outbox_has_unsent(c, true);
    closing->unconfirmed = closing->unsent || c->window.first < c->window.next;
    /* A server that left without hearing a close from here would go on saying so. */
    bool owes_answer = (c->capabilities & TW_CAN_KICK) && !closing->said;
    bool listens = cause != TICKWIRE_RESET && (!closing->peer_gone || owes_answer);
    closing->due_ns = listens ? c->now_ns : TICKWIRE_NEVER;
    closing->deadline_ns = c->now_ns + ANSWERING_NS;
    closing->repeats = 0;
    c->state = TW_ENDED;
    tw_window_release(c, c->window.next, TICKWIRE_NOT_CONFIRMED);
    tw_outbox_end(c);
}

static tickwire_cause cause_after_draining(const tw_connection *c, bool cut_off) {
    const tw_closing *closing = &c->closing;
    if (closing->kicked || closing->replaced || closing->peer_failed) {
        return closing->kicked ? TICKWIRE_KICKED : closing->replaced ? TICKWIRE_REPLACED : TICKWIRE_PEER_FAILED;
    }
    if (c->redirect.state == TW_SWITCHED) {
        return TICKWIRE_REDIRECTED;
    }
    /* A server that is still there may have answered what it has yet to confirm. */
    bool may_answer = !closing->peer_gone && (tw_outbox_has_unsent(c, true) || c->window.first < c->window.next);
    return closing->cause == TICKWIRE_CLOSED_BY_PEER && (cut_off || may_answer) ? TICKWIRE_TRUNCATED : closing->cause;
}

static void finish_draining(tw_connection *c) {
    bool cut_off = c->closing.cut_off || tw_inbox_is_missing_data(c);
    tickwire_cause cause = cause_after_draining(c, cut_off);
    tw_end(c, cause, NULL);
    c->closing.unconfirmed |= cause == TICKWIRE_CLOSED && cut_off;
    /* Only the old server's own close shows that it has sent all. */
    c->closing.unconfirmed |= cause == TICKWIRE_REDIRECTED && (cut_off || !c->closing.peer_closed);
}

void tw_read_final(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type, (void)arrival;
    uint64_t flags = tw_get(in, 1);
    c->closing.peer_failed = flags & FAILED;
    c->closing.replaced = flags & REPLACED;
    c->closing.cut_off = flags & LEFT_UNSENT;
    c->inbox.end_block = tw_max(c->inbox.end_block, tw_get_near(in, 3, c->inbox.next_block));
}

void tw_read_kick(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type, (void)arrival;
    c->closing.kicked = true;
    c->closing.kick_code = (int32_t)(uint32_t)tw_get(in, 4);
}

void tw_read_close(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type, (void)arrival;
    tw_closing *closing = &c->closing;
    closing->peer_closed = true;
    closing->peer_gone |= tw_get(in, 1) != 0;
    tw_reader reason = tw_get_field(in, 1);
    if (c->state == TW_OPEN ||
        (c->state == TW_DRAINING && (closing->kicked || closing->replaced || closing->peer_failed))) {
        closing->text_bytes = tw_copy_text(closing->text, TW_TEXT_CAPACITY, reason.at, reason.left);
        start_draining(c, TICKWIRE_CLOSED_BY_PEER);
    }
}

/* The server's data counts only once it knows of the close, since until then it has no reason to stop. */
static void note_progress(tw_connection *c) {
    tw_closing *closing = &c->closing;
    int64_t moved_blocks = c->window.first + (closing->said || closing->peer_closed ? c->inbox.next_block : 0) +
                           (closing->peer_closed ? c->inbox.read_blocks : 0);
    closing->progress_ns = moved_blocks > closing->moved_blocks ? c->now_ns : closing->progress_ns;
    closing->moved_blocks = moved_blocks;
}

void tw_closing_on_datagram(tw_connection *c) {
    tw_closing *closing = &c->closing;
    if (c->state == TW_DRAINING && closing->peer_gone) {
        finish_draining(c);
    } else if (c->state == TW_ENDED && closing->peer_gone && closing->said) {
        closing->due_ns = TICKWIRE_NEVER;
    } else if (c->state == TW_ENDED && !closing->peer_gone && c->now_ns < closing->deadline_ns) {
        closing->due_ns = tw_min(closing->due_ns, closing->said_ns + c->path.rtt_ns / 2);
    }
}

static int64_t finish_due_ns(const tw_connection *c) {
    bool done = c->inbox.calls == 0 && c->window.first == c->window.next && !tw_outbox_has_unsent(c, false);
    return c->closing.peer_closed && done ? 0 : c->closing.progress_ns + c->close_timeout_ns;
}

void tw_closing_advance(tw_connection *c) {
    note_progress(c);
    if (c->state == TW_DRAINING && c->now_ns >= finish_due_ns(c)) {
        finish_draining(c);
    } else if (c->state == TW_DRAINING && c->feedback.told_next_block < c->inbox.next_block && is_settled(c)) {
        c->feedback.ack_due_ns = c->now_ns;
    }
}

static int64_t close_due_ns(const tw_connection *c) {
    bool ready = c->state == TW_DRAINING && !c->closing.peer_closed &&
                 (is_settled(c) || (tw_closing_holds_ack(c) && c->feedback.told_next_block < c->inbox.next_block));
    return ready || c->state == TW_ENDED ? c->closing.due_ns : TICKWIRE_NEVER;
}

int64_t tw_closing_due_ns(const tw_connection *c) {
    if (c->state != TW_DRAINING) {
        return close_due_ns(c);
    }
    return c->inbox.answering ? 0 : tw_min(close_due_ns(c), finish_due_ns(c));
}

void tw_closing_write(tw_connection *c, tw_writer *out) {
    tw_closing *closing = &c->closing;
    if (c->now_ns < close_due_ns(c)) {
        return;
    }
    bool gone = c->state == TW_ENDED;
    tw_feedback_write_ack(c, out);
    if (gone && (c->capabilities & TW_CAN_FINAL)) {
        tw_put(out, 1, TW_FINAL);
        tw_put(out, 1, closing->unsent ? LEFT_UNSENT : 0);
        tw_put(out, 3, c->window.next);
    }
    tw_redirect_write_before_close(c, out);
    tw_put(out, 1, TW_CLOSE);
    tw_put(out, 1, gone);
    tw_put_field(out, 1, closing->text, closing->text_bytes);
    closing->said = true;
    closing->said_ns = c->now_ns;
    /* A server that has closed asks again by itself, and one that timed out is not there to hear. */
    int64_t again_ns = c->now_ns + tw_answer_timeout_ns(c, closing->repeats++);
    bool unaware = !closing->peer_closed && closing->cause != TICKWIRE_TIMED_OUT && again_ns < closing->deadline_ns;
    closing->due_ns = !gone || unaware ? again_ns : TICKWIRE_NEVER;
    if (closing->copies_left > 0 && --closing->copies_left > 0) {
        closing->due_ns = c->now_ns;
    }
}

bool tw_closing_next(tw_connection *c, tickwire_event_type type, tickwire_event *event) {
    tw_closing *closing = &c->closing;
    if (c->state != TW_ENDED || closing->told) {
        return false;
    }
    closing->told = true;
    *event = (tickwire_event){.type = (int32_t)type,
                              .code = (int32_t)closing->cause,
                              .data = (const uint8_t *)closing->text,
                              .bytes = (uint32_t)closing->text_bytes,
                              .unconfirmed = closing->unconfirmed,
                              .tag = closing->kick_code};
    return true;
}

bool tw_closing_is_over(const tw_connection *c) {
    const tw_closing *closing = &c->closing;
    bool may_be_asked = !closing->peer_gone && c->now_ns < closing->deadline_ns;
    return closing->told && (!c->opened || (closing->due_ns == TICKWIRE_NEVER && !may_be_asked));
}
