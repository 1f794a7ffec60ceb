/* The ticket of a redirect, which comes in parts, and the result that goes back. */
#include "client.h"

#include <sodium.h>
#include <stdio.h>

enum { MOVED, FIRST_REFUSAL, UNREACHABLE = 9, TIMED_OUT, WRONG_KEY, DECLINED };
enum { RESULT_FIXED_BYTES = 4 };

static size_t part_start(uint8_t type) {
    return (size_t)(type & TW_LOW_BITS) * TW_TICKET_PART_BYTES;
}

void tw_skip_redirect(uint8_t type, tw_reader *in) {
    size_t whole_bytes = (size_t)tw_get(in, 2);
    in->failed |= whole_bytes > TW_MAX_TICKET_BYTES || whole_bytes <= part_start(type);
    tw_take(in, (size_t)tw_min((int64_t)whole_bytes - (int64_t)part_start(type), TW_TICKET_PART_BYTES));
}

static void check_ticket(tw_connection *c) {
    tw_redirect *r = &c->redirect;
    tickwire_ticket ticket;
    r->text[r->text_bytes] = 0;
    tickwire_result result =
        strlen(r->text) == r->text_bytes ? tickwire_ticket_parse(&ticket, r->text) : TICKWIRE_DAMAGED_TEXT;
    sodium_memzero(&ticket, sizeof ticket);
    r->state = TW_UNTOLD;
    if (result != TICKWIRE_OK) {
        char reason[TW_TEXT_CAPACITY];
        (void)snprintf(reason, sizeof reason, "the client cannot read the ticket: %s", tickwire_result_text(result));
        tw_redirect_fail(c, TICKWIRE_CLOSED, reason);
    }
}

void tw_read_redirect(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    tw_redirect *r = &c->redirect;
    uint8_t serial = (uint8_t)tw_get(in, 1);
    size_t whole_bytes = (size_t)tw_get(in, 2);
    arrival->elicits = true;
    if (r->state != TW_COLLECTING || serial != (uint8_t)(r->answered_serial + 1)) {
        return;
    }
    r->result = TW_NO_RESULT; /* The server starts a redirect only when it has the result of the last. */
    r->parts = (whole_bytes == r->text_bytes ? r->parts : 0) | 1U << (type & TW_LOW_BITS);
    r->text_bytes = whole_bytes;
    memcpy(r->text + part_start(type), in->at, in->left);
    if (r->parts == (1U << (whole_bytes + TW_TICKET_PART_BYTES - 1) / TW_TICKET_PART_BYTES) - 1) {
        check_ticket(c);
    }
}

static uint8_t outcome_of(tickwire_cause cause) {
    if (cause >= TICKWIRE_REFUSED && cause <= TICKWIRE_TOKEN_WRONG_SERVER) {
        return (uint8_t)(FIRST_REFUSAL + cause - TICKWIRE_REFUSED);
    }
    return cause == TICKWIRE_UNREACHABLE         ? UNREACHABLE
           : cause == TICKWIRE_CONNECT_TIMED_OUT ? TIMED_OUT
           : cause == TICKWIRE_WRONG_KEY         ? WRONG_KEY
                                                 : DECLINED;
}

void tw_redirect_fail(tw_connection *c, tickwire_cause cause, const char *reason) {
    tw_redirect *r = &c->redirect;
    r->state = TW_COLLECTING;
    r->answered_serial++;
    r->parts = 0;
    r->result = TW_RESULT_DUE;
    r->outcome = outcome_of(cause);
    tw_copy_text(r->reason, sizeof r->reason, reason, reason ? strlen(reason) : 0);
}

static void put_result(tw_writer *out, int serial, int outcome, const char *reason) {
    tw_put(out, 1, TW_REDIRECT_RESULT);
    tw_put(out, 1, serial);
    tw_put(out, 1, outcome);
    tw_put_field(out, 1, reason, strlen(reason));
}

void tw_redirect_write(tw_connection *c, tw_writer *out, tw_sent *sent) {
    tw_redirect *r = &c->redirect;
    if (r->result == TW_RESULT_DUE && tw_space(c, out) >= RESULT_FIXED_BYTES + strlen(r->reason)) {
        put_result(out, r->answered_serial, r->outcome, r->reason);
        r->result = TW_RESULT_SENT;
        r->result_counter = c->recovery.counter;
        sent->elicits = true;
    }
}

void tw_redirect_write_before_close(const tw_connection *c, tw_writer *out) {
    if (c->redirect.state == TW_SWITCHED) {
        put_result(out, c->redirect.answered_serial + 1, MOVED, "");
    }
}

void tw_redirect_on_fate(tw_connection *c, const tw_sent *sent, int64_t counter) {
    tw_redirect *r = &c->redirect;
    if (r->result == TW_RESULT_SENT && counter == r->result_counter) {
        r->result = sent->fate == TW_ARRIVED ? TW_NO_RESULT : TW_RESULT_DUE;
    }
}
