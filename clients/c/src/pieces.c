/* A path that is narrower than 1,200 bytes: noticing one, and frames that cross it in pieces. */
#include "client.h"

#define WIDENING_PERIOD_NS (10 * TW_SECOND)

enum { STRIKES = 5, MOST_PIECES = 32, PIECE_HEADER_BYTES = 5 };

static size_t widest_bytes(const tw_connection *c) {
    return c->capabilities & TW_CAN_PIECES ? c->client->max_datagram_bytes : TICKWIRE_MAX_DATAGRAM_BYTES;
}

static size_t frames_limit(const tw_connection *c) {
    size_t datagram_bytes = c->pieces.strikes >= STRIKES ? TW_NARROW_BYTES : widest_bytes(c);
    return datagram_bytes - TW_HEADER_BYTES - c->tag_bytes;
}

size_t tw_space(const tw_connection *c, const tw_writer *out) {
    return out->length < frames_limit(c) ? frames_limit(c) - out->length : 0;
}

/* A loss is known only because a later datagram arrived. One counts for each round trip, so a burst is one strike. */
void tw_pieces_on_fate(tw_connection *c, const tw_sent *sent) {
    tw_pieces *p = &c->pieces;
    if (sent->bytes <= TW_NARROW_BYTES || sent->sent_ns < p->judged_ns || !(c->capabilities & TW_CAN_PIECES)) {
        return;
    }
    p->strikes = sent->fate == TW_ARRIVED ? 0 : (int)tw_min(p->strikes + 1, STRIKES);
    p->judged_ns = sent->fate == TW_ARRIVED ? sent->sent_ns + 1 : c->now_ns;
    p->widen_ns = c->now_ns + WIDENING_PERIOD_NS;
}

bool tw_pieces_are_due(const tw_connection *c) {
    return c->pieces.sent_count < c->pieces.leaving_count;
}

static size_t slice_bytes(size_t whole_bytes, size_t count) {
    return (whole_bytes + count - 1) / count;
}

void tw_pieces_cut(tw_connection *c, tw_writer *out, tw_sent *sent) {
    tw_pieces *p = &c->pieces;
    if (out->length > frames_limit(c)) {
        memcpy(p->leaving, out->start, out->length);
        p->leaving_bytes = out->length;
        p->leaving_count = slice_bytes(out->length, frames_limit(c) - PIECE_HEADER_BYTES);
        p->sent_count = 0;
        p->was_cut = true;
        out->length = 0;
        tw_pieces_write(c, out, sent);
    }
}

void tw_pieces_write(tw_connection *c, tw_writer *out, tw_sent *sent) {
    tw_pieces *p = &c->pieces;
    if (tw_pieces_are_due(c)) {
        size_t slice = slice_bytes(p->leaving_bytes, p->leaving_count);
        size_t start = slice * p->sent_count;
        tw_put(out, 1, TW_PIECE);
        tw_put(out, 1, (int64_t)p->sent_count++);
        tw_put(out, 1, (int64_t)p->leaving_count);
        tw_put(out, 2, (int64_t)p->leaving_bytes);
        tw_put_bytes(out, p->leaving + start, tw_pieces_are_due(c) ? slice : p->leaving_bytes - start);
        sent->elicits = true;
    } else if (p->was_cut && p->strikes >= STRIKES && c->now_ns >= p->widen_ns) {
        /* A datagram full of pings finds out whether the path is wide again. */
        p->was_cut = false;
        p->widen_ns = c->now_ns + WIDENING_PERIOD_NS;
        size_t pings = widest_bytes(c) - TW_HEADER_BYTES - c->tag_bytes;
        memset(tw_reserve(out, pings), TW_PING, pings);
        sent->elicits = true;
    }
}

bool tw_pieces_read(tw_connection *c, tw_reader *frames, int64_t counter) {
    tw_pieces *p = &c->pieces;
    tw_take(frames, 1);
    size_t index = (size_t)tw_get(frames, 1);
    size_t count = (size_t)tw_get(frames, 1);
    size_t whole_bytes = (size_t)tw_get(frames, 2);
    int64_t first = counter - (int64_t)index;
    if (frames->failed || first < 0 || index >= count || count > MOST_PIECES || whole_bytes > sizeof p->coming) {
        return false;
    }
    size_t slice = slice_bytes(whole_bytes, count);
    if (slice * (count - 1) >= whole_bytes ||
        frames->left != (index + 1 < count ? slice : whole_bytes - slice * index)) {
        return false;
    }
    if (p->coming_count == 0 || first > p->first_counter) {
        p->first_counter = first;
        p->coming_count = count;
        p->coming_bytes = whole_bytes;
        p->missing = (UINT64_C(1) << count) - 1;
    }
    if (first != p->first_counter || count != p->coming_count || whole_bytes != p->coming_bytes) {
        return false;
    }
    memcpy(p->coming + slice * index, frames->at, frames->left);
    p->missing &= ~(UINT64_C(1) << index);
    *frames = tw_read_from(p->coming, whole_bytes);
    return p->missing == 0;
}
