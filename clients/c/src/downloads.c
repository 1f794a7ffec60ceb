/* Packets are read as the game polls, so the segments behind an offer wait in the inbox for its answer. */
#include "client.h"

#define ACK_DELAY_NS (5 * TW_MS)
#define GIVE_UP_NS (30 * TW_SECOND)

enum { SEGMENT = 0x10, ACKNOWLEDGEMENT, FULL_ACKNOWLEDGEMENT, ABORT, MANIFEST };
enum { FROM_RECEIVER = 1, CONFIRMATION = 2, ACK_EVERY = 64, MOST_SEGMENT_BYTES = 32000, MOST_PACKET_BYTES = 1024 };

/* An outcome is this, or an abort's cause. */
enum { COMPLETED = -1, CANCELLED = 1, REFUSED, SUPERSEDED, UNSUPPORTED, TIMED_OUT = 7, DISCONNECTED };

static tw_writer start_packet(uint8_t *bytes, uint8_t type, uint32_t id, int command) {
    tw_writer out = tw_write_to(bytes, MOST_PACKET_BYTES);
    tw_put(&out, 1, type);
    tw_put(&out, 4, id);
    tw_put(&out, 1, command);
    return out;
}

/* A packet that finds no room is as good as lost, and the sender asks again. */
static void send_packet(tw_connection *c, uint32_t channel, const tw_writer *packet) {
    if (c->state != TW_ENDED) {
        tw_outbox_add(c, c->game_channels + channel, tw_read_from(packet->start, packet->length), TICKWIRE_NO_RECEIPT,
                      0);
    }
}

static void tell(tw_connection *c, tw_ending ending, bool confirms, uint32_t channel) {
    uint8_t bytes[MOST_PACKET_BYTES];
    tw_writer out =
        start_packet(bytes, ending.type, ending.id, ending.outcome == COMPLETED ? FULL_ACKNOWLEDGEMENT : ABORT);
    if (ending.outcome != COMPLETED) {
        tw_put(&out, 1, FROM_RECEIVER | (confirms ? CONFIRMATION : 0));
        tw_put(&out, 1, ending.outcome);
    }
    send_packet(c, channel, &out);
}

static void record_ending(tw_connection *c, tw_ending ending, bool confirms) {
    c->downloads.endings[c->downloads.ending_count++ % TW_ENDINGS] = ending;
    tell(c, ending, confirms, ending.outcome == COMPLETED ? TW_MANIFEST_CHANNEL : TW_CONTROL_CHANNEL);
}

static void finish(tw_connection *c, tw_download *download, int outcome, bool confirms) {
    download->state = download->state == TW_RUNNING ? TW_FINISHED : TW_UNUSED;
    download->outcome = outcome;
    record_ending(c, (tw_ending){download->type, download->id, outcome}, confirms);
}

static void answer_late(tw_connection *c, uint8_t type, uint32_t id, bool confirms) {
    tw_ending ending = {type, id, SUPERSEDED};
    for (int64_t i = 0; i < tw_min(c->downloads.ending_count, TW_ENDINGS); i++) {
        const tw_ending *known = &c->downloads.endings[i];
        ending = known->type == type && known->id == id ? *known : ending;
    }
    tell(c, ending, confirms, TW_CONTROL_CHANNEL);
}

static tw_download *find_running(tw_connection *c, uint32_t type) {
    for (tw_download *download = c->downloads.slots; download < c->downloads.slots + c->downloads.slot_count;
         download++) {
        if (download->state == TW_RUNNING && download->type == type) {
            return download;
        }
    }
    return NULL;
}

typedef struct {
    int64_t number, segment_bytes, total_bytes, count;
} segment_header;

/* Leaves the reader at the segment's bytes, and fails it unless the sizes agree. */
static segment_header read_segment_header(tw_reader *in) {
    segment_header s = {0};
    s.number = (int64_t)tw_get(in, 2);
    s.segment_bytes = (int64_t)tw_get(in, 4);
    s.total_bytes = (int64_t)tw_get(in, 4);
    s.count = tw_max(1, (s.total_bytes + s.segment_bytes - 1) / tw_max(1, s.segment_bytes));
    in->failed |= s.segment_bytes < 1 || s.segment_bytes > MOST_SEGMENT_BYTES || s.count > TW_MAX_SEGMENTS ||
                  s.number >= s.count ||
                  (int64_t)in->left != tw_min(s.segment_bytes, s.total_bytes - s.number * s.segment_bytes);
    return s;
}

static bool has_segment(const tw_download *download, int64_t number) {
    return download->arrived[number / 8] >> number % 8 & 1;
}

static void place_segment(tw_connection *c, tw_download *download, tw_reader in) {
    segment_header s = read_segment_header(&in);
    if (in.failed || s.segment_bytes != download->segment_bytes || s.total_bytes != download->total_bytes) {
        return;
    }
    bool at_once = download->end == 0 || ++download->untold >= ACK_EVERY;
    download->ack_due_ns = tw_min(download->ack_due_ns, c->now_ns + (at_once ? 0 : ACK_DELAY_NS));
    if (has_segment(download, s.number)) {
        return;
    }
    if (in.left > 0) {
        assert(download->buffer);
        memcpy(download->buffer + s.number * s.segment_bytes, in.at, in.left);
    }
    download->arrived[s.number / 8] |= (uint8_t)(1U << s.number % 8);
    download->arrived_bytes += (int64_t)in.left;
    download->end = tw_max(download->end, s.number + 1);
    while (has_segment(download, download->first_missing)) {
        download->first_missing++;
    }
    if (download->first_missing == s.count) {
        finish(c, download, COMPLETED, false);
    }
}

static void make_offer(tw_connection *c, uint8_t type, uint32_t id, segment_header s, tw_reader packet) {
    tw_downloads *all = &c->downloads;
    size_t index = 0;
    while (all->slots[index].state != TW_UNUSED) {
        index++;
    }
    assert(index < TW_DOWNLOADS);
    all->slot_count += index == all->slot_count;
    all->slots[index] = (tw_download){.state = TW_OFFERED,
                                      .type = type,
                                      .id = id,
                                      .total_bytes = s.total_bytes,
                                      .segment_bytes = s.segment_bytes,
                                      .ack_due_ns = TICKWIRE_NEVER,
                                      .arrived = memset(all->bitmaps + index * TW_BITMAP_BYTES, 0, TW_BITMAP_BYTES)};
    all->offer_packet = packet;
}

/* Tells whether an id is above all that are remembered of its type. If so, it ends the transfer before it. */
static bool advance_to(tw_connection *c, uint8_t type, uint32_t id) {
    tw_downloads *all = &c->downloads;
    tw_download *running = find_running(c, type);
    uint32_t ahead = id - all->latest_id[type];
    bool is_new = (ahead > 0 && ahead <= INT32_MAX) || (!running && c->now_ns >= all->forget_ns[type]);
    all->forget_ns[type] = c->now_ns + 2 * GIVE_UP_NS;
    all->latest_id[type] = is_new ? id : all->latest_id[type];
    if (is_new && running) {
        finish(c, running, SUPERSEDED, false);
    }
    return is_new;
}

static void on_segment(tw_connection *c, uint8_t type, uint32_t id, tw_reader packet) {
    tw_reader in = packet;
    segment_header s = read_segment_header(&in);
    if (in.failed) {
        return;
    }
    tw_download *running = find_running(c, type);
    if (advance_to(c, type, id)) {
        make_offer(c, type, id, s, packet);
    } else if (running && running->id == id) {
        place_segment(c, running, packet);
    } else {
        answer_late(c, type, id, false);
    }
}

static void on_abort(tw_connection *c, uint8_t type, uint32_t id, tw_reader in) {
    uint64_t flags = tw_get(&in, 1);
    int cause = (int)tw_get(&in, 1);
    if (in.failed || (flags & (FROM_RECEIVER | CONFIRMATION))) {
        return;
    }
    tw_download *running = type < TW_PAYLOAD_TYPES ? find_running(c, type) : NULL;
    if (type >= TW_PAYLOAD_TYPES || advance_to(c, type, id)) {
        record_ending(c, (tw_ending){type, id, cause}, true);
    } else if (running && running->id == id) {
        tw_copy_text(running->text, sizeof running->text, in.at, in.left);
        finish(c, running, cause, true);
    } else {
        answer_late(c, type, id, true);
    }
}

void tw_downloads_read(tw_connection *c, tw_reader packet) {
    uint8_t type = (uint8_t)tw_get(&packet, 1);
    uint32_t id = (uint32_t)tw_get(&packet, 4);
    uint64_t command = tw_get(&packet, 1);
    c->downloads.heard_ns = c->now_ns;
    if (command == SEGMENT && type < TW_PAYLOAD_TYPES) {
        on_segment(c, type, id, packet);
    } else if (command == ABORT) {
        on_abort(c, type, id, packet);
    } else if (command == MANIFEST) {
        tell(c, (tw_ending){type, id, UNSUPPORTED}, false, TW_CONTROL_CHANNEL);
    }
}

tickwire_result tw_downloads_accept(tw_connection *c, void *buffer, size_t capacity) {
    tw_download *offer = c->downloads.offer;
    if (!offer || offer->state != TW_OFFERED) {
        return TICKWIRE_NO_SUCH_TRANSFER;
    }
    if (!buffer && offer->total_bytes > 0) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    if (capacity < (size_t)offer->total_bytes) {
        return TICKWIRE_BUFFER_TOO_SMALL;
    }
    offer->buffer = buffer;
    offer->state = TW_RUNNING;
    place_segment(c, offer, c->downloads.offer_packet);
    return TICKWIRE_OK;
}

tickwire_result tw_downloads_abort(tw_connection *c, uint32_t transfer) {
    tw_download *download = find_running(c, transfer);
    if (!download) {
        return TICKWIRE_NO_SUCH_TRANSFER;
    }
    finish(c, download, CANCELLED, false);
    return TICKWIRE_OK;
}

static bool describe(const tw_download *download, tickwire_event_type type, tickwire_event *event) {
    bool aborted = type == TICKWIRE_EVENT_ABORTED;
    *event = (tickwire_event){.type = (int32_t)type,
                              .transfer = download->type,
                              .code = aborted ? download->outcome : 0,
                              .data = aborted ? (const uint8_t *)download->text : download->buffer,
                              .bytes = aborted ? (uint32_t)strlen(download->text) : (uint32_t)download->arrived_bytes,
                              .total_bytes = (uint32_t)download->total_bytes};
    return true;
}

bool tw_downloads_next(tw_connection *c, tickwire_event *event) {
    tw_downloads *all = &c->downloads;
    if (all->offer && all->offer->state == TW_OFFERED) {
        finish(c, all->offer, REFUSED, false);
    }
    all->offer = NULL;
    /* An ending goes first, since an offer may be for the same type and buffer. */
    tw_download *offer = NULL;
    for (tw_download *download = all->slots; download < all->slots + all->slot_count; download++) {
        if (download->state == TW_FINISHED) {
            download->state = TW_UNUSED;
            bool completed = download->outcome == COMPLETED;
            return describe(download, completed ? TICKWIRE_EVENT_COMPLETED : TICKWIRE_EVENT_ABORTED, event);
        }
        if (download->state == TW_OFFERED && all->leaving) {
            finish(c, download, DISCONNECTED, false);
        }
        offer = download->state == TW_OFFERED ? download : offer;
    }
    all->offer = offer;
    return offer && describe(offer, TICKWIRE_EVENT_OFFER, event);
}

bool tw_downloads_next_when_idle(tw_connection *c, tickwire_event *event) {
    for (tw_download *download = c->downloads.slots; download < c->downloads.slots + c->downloads.slot_count;
         download++) {
        if (download->state != TW_RUNNING) {
            continue;
        }
        /* Silence is judged here, where all that has arrived has also been read. */
        bool cut_off = c->state == TW_ENDED || c->downloads.leaving;
        if (cut_off || c->now_ns - c->downloads.heard_ns >= GIVE_UP_NS) {
            finish(c, download, cut_off ? DISCONNECTED : TIMED_OUT, false);
            return tw_downloads_next(c, event);
        }
        if (download->arrived_bytes > download->told_bytes) {
            download->told_bytes = download->arrived_bytes;
            return describe(download, TICKWIRE_EVENT_PROGRESS, event);
        }
    }
    return false;
}

void tw_downloads_acknowledge(tw_connection *c) {
    for (tw_download *download = c->downloads.slots; download < c->downloads.slots + c->downloads.slot_count;
         download++) {
        if (download->state != TW_RUNNING || c->now_ns < download->ack_due_ns) {
            continue;
        }
        download->ack_due_ns = TICKWIRE_NEVER;
        download->untold = 0;
        uint8_t bytes[MOST_PACKET_BYTES];
        tw_writer out = start_packet(bytes, download->type, download->id, ACKNOWLEDGEMENT);
        tw_put(&out, 2, download->first_missing);
        tw_put(&out, 4, c->window_blocks * 7 / 8 * tw_min(download->segment_bytes, (int64_t)c->block_bytes));
        out.capacity = (size_t)tw_clamp((int64_t)c->max_message_bytes, (int64_t)out.length, (int64_t)out.capacity);
        for (int64_t at = download->first_missing; at < download->end && tw_room(&out) > 0; at += 8) {
            tw_put(&out, 1, (download->arrived[at / 8] | download->arrived[at / 8 + 1] << 8) >> at % 8);
        }
        send_packet(c, TW_CONTROL_CHANNEL, &out);
    }
}

int64_t tw_downloads_due_ns(const tw_connection *c) {
    int64_t due_ns = TICKWIRE_NEVER;
    for (const tw_download *download = c->downloads.slots; download < c->downloads.slots + c->downloads.slot_count;
         download++) {
        due_ns = download->state == TW_RUNNING ? tw_min(due_ns, download->ack_due_ns) : due_ns;
    }
    return due_ns;
}
