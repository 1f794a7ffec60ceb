#include "client.h"

/* Unreliable fragments are given up when they are this far behind a whole message, or when none has come for long. */
#define FRAGMENT_WAIT_NS (2 * TW_SECOND)
enum { REORDER_FRAGMENTS = 64, CREDIT_STEPS = 4 };

/* Stands in the slot of a block that has been passed on or given up. It is compared, and never read. */
static tw_block *gone(const tw_connection *c) {
    return c->pool.end;
}

static tw_block **slot(const tw_connection *c, const tw_incoming *in, int64_t sequence) {
    return &in->slots[sequence % c->window_blocks];
}

static tw_block *waiting(const tw_connection *c, const tw_incoming *in, int64_t sequence) {
    tw_block *block = sequence >= in->first && sequence < in->end ? *slot(c, in, sequence) : NULL;
    return block == gone(c) ? NULL : block;
}

static void release(tw_connection *c, tw_block *block) {
    if (block) {
        c->channels[block->channel].in.held--;
        tw_pool_give(&c->pool, block);
    }
}

static void discard_below(tw_connection *c, tw_incoming *in, int64_t sequence) {
    for (; in->first < tw_min(sequence, in->end); in->first++) {
        release(c, waiting(c, in, in->first));
        *slot(c, in, in->first) = NULL;
    }
    in->first = tw_max(in->first, sequence);
    in->cursor = tw_max(in->cursor, sequence);
    in->end = tw_max(in->end, sequence);
}

static void renew_credit(tw_connection *c, tw_channel *channel) {
    tw_incoming *in = &channel->in;
    int64_t limit = in->first - in->unread + c->window_blocks;
    if (tw_is_reliable(channel) && limit - in->credit_limit >= c->window_blocks / CREDIT_STEPS) {
        in->credit_limit = limit;
        in->credit_due = true;
    }
}

/* The end that begins a close has the last word, or two games could answer each other for ever. */
static bool is_call(const tw_connection *c, const tw_block *block) {
    return block->channel < c->game_channels && tw_is_reliable(&c->channels[block->channel]) && !block->answer;
}

/* Queues the blocks of a message for the game, and tells whether it will get them. */
static bool pass_on(tw_connection *c, tw_channel *channel, tw_queue message) {
    assert(message.head);
    size_t bytes = 0;
    for (const tw_block *block = message.head; block; block = block->next) {
        bytes += block->length;
    }
    bool stale = channel->mode == TICKWIRE_LATEST && message.head->counter < channel->in.newest_counter;
    bool wanted = !stale && (bytes <= c->max_message_bytes || (message.head->flags & TW_PACKED));
    channel->in.newest_counter = wanted ? message.head->counter : channel->in.newest_counter;
    while (message.head) {
        tw_block *block = tw_queue_remove(&message);
        if (wanted) {
            channel->in.unread++;
            block->answer = c->closing.peer_closed;
            c->inbox.calls += is_call(c, block);
            c->inbox.unread_since_ns = c->inbox.ready.head ? c->inbox.unread_since_ns : c->now_ns;
            tw_queue_add(&c->inbox.ready, block);
        } else {
            release(c, block);
        }
    }
    return wanted;
}

static bool pass_on_slots(tw_connection *c, tw_channel *channel, int64_t first, int64_t last) {
    tw_queue message = {0};
    for (int64_t sequence = first; sequence <= last; sequence++) {
        tw_queue_add(&message, *slot(c, &channel->in, sequence));
        *slot(c, &channel->in, sequence) = gone(c);
    }
    return pass_on(c, channel, message);
}

/* Moves the cursor over what has arrived, passing on whole messages and discarding broken ones. */
static void advance(tw_connection *c, tw_channel *channel) {
    tw_incoming *in = &channel->in;
    while (in->cursor < in->end && *slot(c, in, in->cursor)) {
        const tw_block *block = waiting(c, in, in->cursor);
        if (block && (block->flags & TW_FIRST)) {
            discard_below(c, in, in->cursor);
        }
        bool broken = !block || (in->cursor == in->first && !(block->flags & TW_FIRST));
        bool whole = !broken && (block->flags & TW_LAST);
        if (whole) {
            pass_on_slots(c, channel, in->first, in->cursor);
        }
        in->cursor++;
        if (broken || whole) {
            discard_below(c, in, in->cursor);
        }
    }
    renew_credit(c, channel);
}

/* Walks from a block to the one that starts or ends its message. Returns -1 if one on the way is missing. */
static int64_t find_edge(const tw_connection *c, const tw_incoming *in, int64_t sequence, int edge) {
    for (const tw_block *block = waiting(c, in, sequence); !(block->flags & edge);) {
        sequence += edge == TW_LAST ? 1 : -1;
        block = waiting(c, in, sequence);
        if (!block || (block->flags & TW_WHOLE & ~edge)) {
            return -1;
        }
    }
    return sequence;
}

/* Puts a block in its slot. Returns false if its message is certain not to reach the game. */
static bool place(tw_connection *c, tw_channel *channel, tw_block *block, int64_t sequence) {
    tw_incoming *in = &channel->in;
    assert(sequence < in->first + c->window_blocks);
    if (sequence < in->cursor || *slot(c, in, sequence)) {
        release(c, block);
        return false;
    }
    bool kept = sequence > in->first || (block->flags & TW_FIRST);
    *slot(c, in, sequence) = block;
    in->end = tw_max(in->end, sequence + 1);
    int64_t last = channel->mode == TICKWIRE_RELIABLE ? -1 : find_edge(c, in, sequence, TW_LAST);
    int64_t first = last < 0 ? -1 : find_edge(c, in, sequence, TW_FIRST);
    if (first >= 0) {
        kept = pass_on_slots(c, channel, first, last);
        /* The cursor may have been inside that message. */
        in->cursor = tw_min(in->cursor, first);
        if (!tw_is_reliable(channel)) {
            discard_below(c, in, first - REORDER_FRAGMENTS);
        }
    }
    advance(c, channel);
    return kept;
}

/* Reads a frame's channel. Returns null, and refuses the datagram, unless it is one of the right kind. */
static tw_channel *get_channel(tw_connection *c, tw_reader *in, bool reliable, tw_arrival *arrival) {
    uint64_t index = tw_get(in, 1);
    arrival->elicits = true;
    if (index < c->channel_count && tw_is_reliable(&c->channels[index]) == reliable) {
        return &c->channels[index];
    }
    arrival->refused = true;
    return NULL;
}

static bool is_sound(const tw_connection *c, uint8_t type, tw_reader payload) {
    if (payload.left > c->block_bytes) {
        return false;
    }
    if (!(type & TW_PACKED)) {
        return true;
    }
    do {
        if (tw_get_packed(&payload).left > c->max_message_bytes || payload.failed) {
            return false;
        }
    } while (payload.left > 0);
    return (type & TW_WHOLE) == TW_WHOLE;
}

static tw_block *copy(tw_connection *c, tw_channel *channel, uint8_t type, tw_reader payload,
                      const tw_arrival *arrival) {
    assert(channel->in.held < c->window_blocks);
    tw_block *block = tw_pool_take(&c->pool);
    channel->in.held++;
    block->channel = (uint8_t)(channel - c->channels);
    block->flags = type & (TW_WHOLE | TW_PACKED);
    block->counter = arrival->counter;
    block->time_ns = arrival->arrival_ns;
    block->length = payload.left;
    memcpy(block->data, payload.at, payload.left);
    return block;
}

static void note_arrived(tw_connection *c, int64_t sequence) {
    tw_inbox *inbox = &c->inbox;
    if (sequence >= inbox->next_block) {
        inbox->arrived[sequence % c->window_blocks] = true;
        inbox->end_block = tw_max(inbox->end_block, sequence + 1);
    }
    for (; inbox->arrived[inbox->next_block % c->window_blocks]; inbox->next_block++) {
        inbox->arrived[inbox->next_block % c->window_blocks] = false;
    }
}

static bool is_within_windows(const tw_connection *c, const tw_channel *channel, int64_t sequence,
                              int64_t channel_sequence, tw_arrival *arrival) {
    if (sequence < c->inbox.next_block + c->window_blocks && channel_sequence < channel->in.credit_limit) {
        return true;
    }
    arrival->refused = arrival->no_room = true;
    return false;
}

/* Takes the block that lies a distance before the one that a header names. */
static void take_block(tw_connection *c, uint8_t type, tw_reader header, int64_t distance, tw_reader payload,
                       tw_arrival *arrival) {
    tw_channel *channel = get_channel(c, &header, true, arrival);
    if (!channel) {
        return;
    }
    tw_take(&header, 2);
    int64_t channel_sequence = tw_get_near(&header, 2, channel->in.first + c->window_blocks / 2) - distance;
    int64_t sequence = tw_get_near(&header, 3, c->inbox.next_block) - distance;
    if (sequence < c->inbox.next_block || !is_within_windows(c, channel, sequence, channel_sequence, arrival) ||
        c->inbox.arrived[sequence % c->window_blocks]) {
        return;
    }
    /* Only a sender that uses a channel sequence twice can find the channel full. */
    if (!is_sound(c, type, payload) || channel->in.held >= c->window_blocks) {
        arrival->refused = true;
        return;
    }
    note_arrived(c, sequence);
    place(c, channel, copy(c, channel, type, payload, arrival), channel_sequence);
}

void tw_read_block(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    tw_reader header = *in;
    tw_take(in, TW_BLOCK_HEADER_BYTES - 1);
    take_block(c, type, header, 0, *in, arrival);
}

void tw_read_repeat(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    if (arrival->first_block.at) {
        take_block(c, TW_WHOLE | TW_PACKED, arrival->first_block, (type & TW_LOW_BITS) + 1, tw_get_field(in, 1),
                   arrival);
    } else {
        arrival->refused = true;
    }
}

void tw_read_drop(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type;
    tw_channel *channel = get_channel(c, in, true, arrival);
    if (!channel) {
        return;
    }
    tw_incoming *incoming = &channel->in;
    int64_t first = tw_get_near(in, 3, c->inbox.next_block);
    int64_t channel_first = tw_get_near(in, 2, incoming->first + c->window_blocks / 2);
    int64_t more = (int64_t)tw_get(in, 1);
    if (first + more < c->inbox.next_block ||
        !is_within_windows(c, channel, first + more, channel_first + more, arrival)) {
        return;
    }
    for (int64_t i = 0; i <= more; i++) {
        int64_t sequence = channel_first + i;
        note_arrived(c, first + i);
        if (sequence >= incoming->first) {
            release(c, waiting(c, incoming, sequence));
            *slot(c, incoming, sequence) = gone(c);
            incoming->end = tw_max(incoming->end, sequence + 1);
            incoming->cursor = tw_min(incoming->cursor, sequence);
        }
    }
    advance(c, channel);
}

void tw_read_unreliable(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    tw_channel *channel = get_channel(c, in, false, arrival);
    if (!channel) {
        return;
    }
    tw_incoming *incoming = &channel->in;
    bool whole = (type & TW_WHOLE) == TW_WHOLE;
    tw_take(in, 2);
    int64_t sequence = whole ? 0 : tw_get_near(in, 2, incoming->end);
    if (!whole) {
        if (arrival->arrival_ns - incoming->fragment_ns > FRAGMENT_WAIT_NS) {
            discard_below(c, incoming, incoming->end);
        }
        incoming->fragment_ns = arrival->arrival_ns;
        /* A quarter of the channel's blocks stays free for whole messages. */
        discard_below(c, incoming, sequence + 1 - c->window_blocks * 3 / 4);
        advance(c, channel);
    }
    bool full = incoming->held >= c->window_blocks;
    bool kept = !full && is_sound(c, type, *in);
    if (kept) {
        tw_block *block = copy(c, channel, type, *in, arrival);
        kept = whole ? pass_on(c, channel, (tw_queue){block, block}) : place(c, channel, block, sequence);
    }
    if (!kept && (type & TW_WANTS_RECEIPT)) {
        arrival->refused = true;
        arrival->no_room |= full;
    }
}

static void finish_reading(tw_connection *c) {
    tw_block *block = tw_queue_remove(&c->inbox.ready);
    tw_channel *channel = &c->channels[block->channel];
    c->inbox.read_bytes = 0;
    c->inbox.read_out = false;
    channel->in.unread--;
    c->inbox.calls -= is_call(c, block);
    c->inbox.read_blocks++;
    release(c, block);
    renew_credit(c, channel);
}

bool tw_inbox_next(tw_connection *c, tickwire_event *event) {
    tw_inbox *inbox = &c->inbox;
    if (inbox->read_out) {
        finish_reading(c);
    }
    const tw_block *block = inbox->ready.head;
    if (!block) {
        return false;
    }
    inbox->answering |= is_call(c, block);
    inbox->unread_since_ns = c->now_ns;
    tw_reader message = tw_read_from(block->data, block->length);
    if (block->flags & TW_PACKED) {
        tw_reader rest = tw_read_from(block->data + inbox->read_bytes, block->length - inbox->read_bytes);
        message = tw_get_packed(&rest);
        inbox->read_bytes = block->length - rest.left;
    } else if (!(block->flags & TW_LAST)) {
        tw_writer joined = tw_write_to(inbox->joined, c->max_message_bytes);
        for (; !(block->flags & TW_LAST); block = inbox->ready.head) {
            tw_put_bytes(&joined, block->data, block->length);
            finish_reading(c);
        }
        tw_put_bytes(&joined, block->data, block->length);
        message = tw_read_from(joined.start, joined.length);
    }
    inbox->read_out = !(block->flags & TW_PACKED) || inbox->read_bytes == block->length;
    *event = (tickwire_event){.type = TICKWIRE_EVENT_MESSAGE,
                              .channel = block->channel,
                              .data = message.at,
                              .bytes = (uint32_t)message.left,
                              .arrival_ns = block->time_ns};
    return true;
}

void tw_inbox_write_credit(tw_connection *c, tw_writer *out, tw_sent *sent) {
    for (uint32_t i = 0; i < c->channel_count; i++) {
        tw_incoming *in = &c->channels[i].in;
        if (in->credit_due) {
            in->credit_due = false;
            tw_put(out, 1, TW_CREDIT);
            tw_put(out, 1, i);
            tw_put(out, 3, in->credit_limit);
            sent->elicits = sent->has_credit = true;
        }
    }
}

void tw_inbox_on_credit_lost(tw_connection *c) {
    for (uint32_t i = 0; i < c->channel_count; i++) {
        c->channels[i].in.credit_due = c->channels[i].in.credit_limit > c->window_blocks;
    }
}

bool tw_inbox_is_credit_due(const tw_connection *c) {
    bool due = false;
    for (uint32_t i = 0; i < c->channel_count; i++) {
        due |= c->channels[i].in.credit_due;
    }
    return due;
}

int64_t tw_inbox_unread_ns(const tw_connection *c) {
    const tw_block *finished = c->inbox.read_out ? c->inbox.ready.head : NULL;
    for (const tw_channel *channel = c->channels; channel < c->channels + c->game_channels; channel++) {
        if (channel->priority > 0 && channel->in.unread > (finished && channel == &c->channels[finished->channel])) {
            return c->now_ns - c->inbox.unread_since_ns;
        }
    }
    return 0;
}

bool tw_inbox_is_missing_data(const tw_connection *c) {
    bool missing = c->inbox.next_block < c->inbox.end_block;
    for (uint32_t i = 0; i < c->channel_count; i++) {
        missing |= tw_is_reliable(&c->channels[i]) && c->channels[i].in.first < c->channels[i].in.end;
    }
    return missing;
}
