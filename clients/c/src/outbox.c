#include "client.h"

#define LONGEST_WAIT_FOR_TURN_NS (500 * TW_MS)
#define RHYTHM_NS TW_SECOND
#define BACKLOG_WAIT_NS (5 * TW_SECOND)

enum { SHORT_LENGTH_LIMIT = 128, TOP_PRIORITY = 7, BURST_BLOCKS = 8, UPLOAD_BLOCKS = 32 };

static void settle(tw_connection *c, tw_block *block, tickwire_receipt receipt) {
    if (block->tag != TICKWIRE_NO_RECEIPT && (block->flags & TW_LAST)) {
        tw_outgoing *out = &c->channels[block->channel].out;
        out->delivered_tag = receipt == TICKWIRE_DELIVERED ? block->tag : out->delivered_tag;
        block->receipt = (uint8_t)receipt;
        tw_queue_add(&c->outbox.receipts, block);
    } else {
        c->channels[block->channel].out.held--;
        tw_pool_give(&c->pool, block);
    }
}

void tw_outbox_confirm(tw_connection *c, tw_block *block, tickwire_receipt receipt) {
    tw_outgoing *out = &c->channels[block->channel].out;
    if ((block->flags & TW_FIRST) || receipt > out->receipt) {
        out->receipt = (uint8_t)receipt;
    }
    settle(c, block, (tickwire_receipt)out->receipt);
}

bool tw_outbox_next_receipt(tw_connection *c, tickwire_event *event) {
    if (!c->outbox.receipts.head) {
        return false;
    }
    tw_block *block = tw_queue_remove(&c->outbox.receipts);
    *event = (tickwire_event){
        .type = TICKWIRE_EVENT_RECEIPT, .channel = block->channel, .tag = block->tag, .code = block->receipt};
    block->tag = TICKWIRE_NO_RECEIPT;
    settle(c, block, TICKWIRE_DELIVERED);
    return true;
}

static tw_block *dequeue(tw_connection *c, tw_outgoing *out) {
    tw_block *block = tw_queue_remove(&out->queue);
    c->stats.queued_bytes -= block->length;
    out->backlog = out->queue.head ? out->backlog : TW_NO_BACKLOG;
    return block;
}

/* The rest of a message that has begun to leave is kept, or a steady stream could keep any from arriving. */
static void discard_unsent(tw_connection *c, tw_outgoing *out) {
    tw_queue begun = {0};
    while (out->queue.head && !(out->queue.head->flags & TW_FIRST)) {
        tw_queue_add(&begun, tw_queue_remove(&out->queue));
    }
    while (out->queue.head) {
        settle(c, dequeue(c, out), TICKWIRE_NOT_CONFIRMED);
    }
    out->queue = begun;
}

/* Counts a new block. Modest bursts that keep coming are a game with large messages, and no upload. */
static void judge_backlog(tw_outgoing *out, int64_t now_ns) {
    if (++out->burst_blocks > UPLOAD_BLOCKS || now_ns - out->waiting_since_ns > BACKLOG_WAIT_NS) {
        out->backlog = TW_BACKLOG;
    } else if (out->burst_blocks == BURST_BLOCKS + 1 && out->backlog != TW_BACKLOG) {
        out->backlog = now_ns < out->rhythm_until_ns ? TW_NO_BACKLOG : TW_LONE_BURST;
        out->rhythm_until_ns = now_ns + RHYTHM_NS;
    }
}

static tw_block *append(tw_connection *c, uint32_t channel, int flags, int64_t deadline_ns) {
    tw_outgoing *out = &c->channels[channel].out;
    tw_block *block = tw_pool_take(&c->pool);
    block->channel = (uint8_t)channel;
    block->flags = (uint8_t)flags;
    block->deadline_ns = deadline_ns;
    block->answer = c->state == TW_DRAINING;
    if (!out->queue.head) { /* An idle channel saves up no turns. */
        out->turn = tw_max(out->turn, c->outbox.turn);
        out->turn_ns = out->waiting_since_ns = c->now_ns;
    }
    out->held++;
    judge_backlog(out, c->now_ns);
    tw_queue_add(&out->queue, block);
    return block;
}

tickwire_result tw_outbox_add(tw_connection *c, uint32_t channel, tw_reader message, int64_t tag, int64_t life_ns) {
    tw_outgoing *out = &c->channels[channel].out;
    if (message.left > c->max_message_bytes) {
        return TICKWIRE_TOO_LARGE;
    }
    if (c->channels[channel].mode == TICKWIRE_LATEST) {
        discard_unsent(c, out);
    }
    /* The clock may not have been told for long, so a life starts at the next output. */
    int64_t deadline_ns = life_ns > 0 ? -life_ns : TICKWIRE_NEVER;
    out->undated |= life_ns > 0;
    size_t length_width = message.left < SHORT_LENGTH_LIMIT ? 1 : 2;
    size_t packed_bytes = length_width + message.left;
    tw_block *block = out->queue.head ? out->queue.tail : NULL;
    bool joins = block && (block->flags & TW_PACKED) && block->length + packed_bytes <= c->block_bytes &&
                 block->deadline_ns == deadline_ns && block->tag == TICKWIRE_NO_RECEIPT;
    int64_t count = tw_blocks_for(c, message.left);
    if (!joins && out->held + count > c->window_blocks) {
        return TICKWIRE_BACK_PRESSURED;
    }
    if (packed_bytes <= c->block_bytes) {
        block = joins ? block : append(c, channel, TW_WHOLE | TW_PACKED, deadline_ns);
        tw_writer data = tw_write_to(block->data + block->length, packed_bytes);
        tw_put(&data, length_width, (int64_t)message.left + (length_width == 2 ? TW_LONG_LENGTH : 0));
        tw_put_bytes(&data, message.at, message.left);
        block->length += packed_bytes;
        block->tag = tag;
        c->stats.queued_bytes += packed_bytes;
        return TICKWIRE_OK;
    }
    c->stats.queued_bytes += message.left;
    for (int64_t i = 0; i < count; i++) {
        block = append(c, channel, (i == 0 ? TW_FIRST : 0) | (i == count - 1 ? TW_LAST : 0), deadline_ns);
        block->length = message.left < c->block_bytes ? message.left : c->block_bytes;
        block->blocks_after = (uint16_t)(count - 1 - i);
        block->tag = tag;
        memcpy(block->data, tw_take(&message, block->length), block->length);
    }
    return TICKWIRE_OK;
}

/* A message that has begun to leave stays, so that its receiver gets the rest of it or drop requests. */
static int64_t expiry_ns(const tw_outgoing *out) {
    return out->queue.head && (out->queue.head->flags & TW_FIRST) ? out->queue.head->deadline_ns : TICKWIRE_NEVER;
}

void tw_outbox_expire(tw_connection *c) {
    for (uint32_t i = 0; i < c->channel_count; i++) {
        tw_outgoing *out = &c->channels[i].out;
        for (tw_block *block = out->undated ? out->queue.head : NULL; block; block = block->next) {
            block->deadline_ns = block->deadline_ns < 0 ? c->now_ns - block->deadline_ns : block->deadline_ns;
        }
        out->undated = false;
        out->burst_blocks = 0;
        while (out->queue.head && c->now_ns >= expiry_ns(out)) {
            for (int left = out->queue.head->blocks_after; left >= 0; left--) {
                settle(c, dequeue(c, out), TICKWIRE_EXPIRED);
            }
        }
    }
}

/* Returns the channel's next block, unless flow control holds it. */
static const tw_block *next_block(const tw_connection *c, const tw_channel *channel) {
    const tw_block *block = channel->out.queue.head;
    if (!block || !tw_is_reliable(channel)) {
        return block;
    }
    return tw_window_has_room(c) && channel->out.sequence + block->blocks_after < channel->out.credit_limit ? block
                                                                                                            : NULL;
}

/* Channels take turns by a virtual time, which a byte advances four times less for each step of priority. */
static tw_channel *choose(tw_connection *c) {
    tw_channel *best = NULL;
    int64_t best_turn = INT64_MAX;
    for (tw_channel *channel = c->channels; channel < c->channels + c->channel_count; channel++) {
        const tw_block *block = next_block(c, channel);
        if (block && tw_is_allowed(c, block)) {
            bool starved = c->now_ns - channel->out.turn_ns >= LONGEST_WAIT_FOR_TURN_NS;
            int64_t turn = starved ? -1 : channel->out.turn * (TOP_PRIORITY + 1) + TOP_PRIORITY - channel->priority;
            best = turn < best_turn ? channel : best;
            best_turn = tw_min(turn, best_turn);
        }
    }
    return best;
}

static void send_unreliable(tw_connection *c, tw_block *block, tw_writer *out) {
    bool wants_receipt = block->tag != TICKWIRE_NO_RECEIPT;
    tw_put(out, 1, TW_UNRELIABLE | block->flags | (wants_receipt ? TW_WANTS_RECEIPT : 0));
    tw_put(out, 1, block->channel);
    tw_put(out, 2, (int64_t)block->length);
    if ((block->flags & TW_WHOLE) != TW_WHOLE) {
        tw_put(out, 2, c->channels[block->channel].out.sequence++);
    }
    tw_put_bytes(out, block->data, block->length);
    if (wants_receipt) {
        block->counter = c->recovery.counter;
        tw_queue_add(&c->outbox.unconfirmed, block);
    } else {
        settle(c, block, TICKWIRE_NOT_CONFIRMED);
    }
}

void tw_outbox_write(tw_connection *c, tw_writer *out, tw_sent *sent) {
    for (tw_channel *channel = choose(c); channel && tw_fits(c, channel->out.queue.head, out, sent);
         channel = choose(c)) {
        sent->bulk |= tw_is_bulk(c, channel->out.queue.head);
        sent->has_game_data |= !tw_is_bulk(c, channel->out.queue.head);
        tw_block *block = dequeue(c, &channel->out);
        bool starved = c->now_ns - channel->out.turn_ns >= LONGEST_WAIT_FOR_TURN_NS;
        if (!starved) { /* A turn out of order is free, and moves nobody's time. */
            c->outbox.turn = tw_max(c->outbox.turn, channel->out.turn);
            channel->out.turn += (int64_t)(TW_BLOCK_HEADER_BYTES + block->length)
                                 << 2 * (TOP_PRIORITY - channel->priority);
        }
        channel->out.turn_ns = c->now_ns;
        sent->elicits = true;
        if (tw_is_reliable(channel)) {
            block->channel_sequence = channel->out.sequence++;
            tw_window_send(c, block, out, sent);
        } else {
            send_unreliable(c, block, out);
        }
        tw_outbox_expire(c);
    }
}

int64_t tw_outbox_due_ns(const tw_connection *c) {
    int64_t due_ns = TICKWIRE_NEVER;
    for (const tw_channel *channel = c->channels; channel < c->channels + c->channel_count; channel++) {
        const tw_block *block = next_block(c, channel);
        due_ns = tw_min(due_ns, tw_min(expiry_ns(&channel->out), block ? tw_block_due_ns(c, block) : TICKWIRE_NEVER));
    }
    return due_ns;
}

void tw_read_credit(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type;
    uint64_t index = tw_get(in, 1);
    arrival->elicits = true;
    if (index < c->channel_count) {
        tw_outgoing *out = &c->channels[index].out;
        out->credit_limit = tw_max(out->credit_limit, tw_get_near(in, 3, out->credit_limit));
    }
}

bool tw_outbox_has_unsent(const tw_connection *c, bool only_reliable) {
    bool unsent = false;
    for (const tw_channel *channel = c->channels; channel < c->channels + c->channel_count; channel++) {
        unsent |= channel->out.queue.head && (!only_reliable || tw_is_reliable(channel));
    }
    return unsent;
}

void tw_outbox_end(tw_connection *c) {
    while (c->outbox.unconfirmed.head) {
        settle(c, tw_queue_remove(&c->outbox.unconfirmed), TICKWIRE_NOT_CONFIRMED);
    }
    for (uint32_t i = 0; i < c->channel_count; i++) {
        while (c->channels[i].out.queue.head) {
            settle(c, dequeue(c, &c->channels[i].out), TICKWIRE_NOT_CONFIRMED);
        }
    }
}
