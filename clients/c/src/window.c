#include "client.h"

tw_block *tw_window_unacknowledged(const tw_window *w, int64_t sequence) {
    tw_block *block = sequence >= w->first && sequence < w->next ? w->blocks[sequence % TW_SEND_WINDOW] : NULL;
    return block && !block->acknowledged ? block : NULL;
}

bool tw_window_has_room(const tw_connection *c) {
    return c->window.next - c->window.first < c->window.limit_blocks && !c->window.peer_full;
}

static void note_written(tw_connection *c, tw_block *block, int64_t sequence, tw_sent *sent) {
    block->lost = false;
    block->counter = c->recovery.counter;
    block->time_ns = c->now_ns;
    sent->blocks[sent->block_count++] = sequence;
    sent->elicits = true;
}

/* Writes a block, or a drop request once its time to live has passed. */
static void write_block(tw_connection *c, int64_t sequence, int copy_flag, tw_writer *out, tw_sent *sent) {
    tw_block *block = c->window.blocks[sequence % TW_SEND_WINDOW];
    block->dropped |= c->now_ns >= block->deadline_ns;
    if (block->dropped) {
        block->length = 0;
        tw_put(out, 1, TW_DROP);
        tw_put(out, 1, block->channel);
        tw_put(out, 3, sequence);
        tw_put(out, 2, block->channel_sequence);
        tw_put(out, 1, 0);
    } else {
        tw_put(out, 1, TW_BLOCK | block->flags | copy_flag);
        tw_put(out, 1, block->channel);
        tw_put(out, 2, (int64_t)block->length);
        tw_put(out, 2, block->channel_sequence);
        tw_put(out, 3, sequence);
        tw_put_bytes(out, block->data, block->length);
    }
    note_written(c, block, sequence, sent);
}

void tw_window_send(tw_connection *c, tw_block *block, tw_writer *out, tw_sent *sent) {
    tw_window *w = &c->window;
    w->progress_ns = w->first == w->next ? c->now_ns : w->progress_ns;
    w->blocks[w->next % TW_SEND_WINDOW] = block;
    write_block(c, w->next++, 0, out, sent);
}

/* A probe carries the block that holds up delivery, whatever congestion control says. */
void tw_window_write_resends(tw_connection *c, tw_writer *out, tw_sent *sent, bool probing) {
    tw_window *w = &c->window;
    for (int64_t sequence = w->first; sequence < w->next; sequence++) {
        tw_block *block = tw_window_unacknowledged(w, sequence);
        if (block && (probing || (block->lost && !w->peer_full && tw_is_allowed(c, block))) &&
            tw_fits(c, block, out, sent)) {
            write_block(c, sequence, TW_COPY, out, sent);
            block->copies = 0;
            sent->bulk |= tw_is_bulk(c, block);
            c->stats.blocks_resent++;
        }
        probing &= !block;
    }
}

/* Returns the distance by which a repeat frame can borrow the header of the datagram's first block, or 0. */
static int64_t repeat_distance(const tw_connection *c, const tw_block *block, int64_t sequence, const tw_sent *sent) {
    if (!(c->capabilities & TW_CAN_REPEAT) || sent->block_count == 0 || block->length > UINT8_MAX) {
        return 0;
    }
    const tw_block *first = c->window.blocks[sent->blocks[0] % TW_SEND_WINDOW];
    int64_t distance = sent->blocks[0] - sequence;
    bool in_step = first->channel == block->channel && first->channel_sequence - block->channel_sequence == distance;
    return in_step && !first->dropped && distance > 0 && distance <= TW_LOW_BITS + 1 ? distance : 0;
}

void tw_window_write_copy(tw_connection *c, int64_t sequence, tw_writer *out, tw_sent *sent) {
    tw_block *block = c->window.blocks[sequence % TW_SEND_WINDOW];
    int64_t distance = repeat_distance(c, block, sequence, sent);
    if (distance == 0) {
        write_block(c, sequence, TW_COPY, out, sent);
        return;
    }
    tw_put(out, 1, TW_REPEAT + distance - 1);
    tw_put_field(out, 1, block->data, block->length);
    note_written(c, block, sequence, sent);
}

int64_t tw_window_due_ns(const tw_connection *c) {
    const tw_window *w = &c->window;
    int64_t due_ns = TICKWIRE_NEVER;
    for (int64_t sequence = w->first; sequence < w->next && !w->peer_full; sequence++) {
        const tw_block *block = tw_window_unacknowledged(w, sequence);
        if (block && block->lost) {
            due_ns = tw_min(due_ns, tw_block_due_ns(c, block));
        }
    }
    return due_ns;
}

void tw_window_on_fate(tw_connection *c, const tw_sent *sent, int64_t counter, bool turned_away) {
    for (int i = 0; i < sent->block_count; i++) {
        tw_block *block = tw_window_unacknowledged(&c->window, sent->blocks[i]);
        if (block && sent->fate == TW_ARRIVED) {
            block->acknowledged = true;
        } else if (block && block->counter == counter) {
            block->lost = true;
            c->window.peer_full |= turned_away;
        }
    }
}

/* Receipts wait for the cumulative ACK, since only then has an ordered message nothing missing before it. */
void tw_window_release(tw_connection *c, int64_t end, tickwire_receipt receipt) {
    tw_window *w = &c->window;
    for (; w->first < end; w->first++) {
        tw_block *block = w->blocks[w->first % TW_SEND_WINDOW];
        tw_outbox_confirm(c, block, block->dropped ? TICKWIRE_EXPIRED : receipt);
        w->progress_ns = c->now_ns;
        w->peer_full = false;
    }
}

void tw_read_light_ack(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type, (void)arrival;
    int64_t next_block = tw_get_near(in, 3, c->window.first);
    if (next_block <= c->window.next) {
        tw_window_release(c, next_block, TICKWIRE_DELIVERED);
    }
}

void tw_read_nak(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type, (void)arrival;
    tw_window *w = &c->window;
    int64_t sequence = w->first; /* It only ascends, which bounds the work. */
    for (uint64_t ranges = tw_get(in, 1); ranges > 0; ranges--) {
        int64_t first = tw_get_near(in, 3, w->first);
        int64_t end = tw_min(w->next, first + (int64_t)tw_get(in, 2) + 1);
        for (sequence = tw_max(sequence, first); sequence < end; sequence++) {
            tw_block *block = tw_window_unacknowledged(w, sequence);
            if (block && c->now_ns - block->time_ns >= c->path.rtt_ns + c->recovery.lateness_ns) {
                block->lost = true;
            }
        }
    }
}
