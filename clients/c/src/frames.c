/* Every frame that a server may send. A new one is a row here, and a reader beside the mechanism that it is for.
 * A piece is not among them, since it stands for a whole datagram. */
#include "client.h"

static void skip_nak(uint8_t type, tw_reader *in) {
    (void)type;
    tw_take(in, 5 * (size_t)tw_get(in, 1));
}

static void skip_short_field(uint8_t type, tw_reader *in) {
    (void)type;
    tw_get_field(in, 1);
}

static void skip_sum(uint8_t type, tw_reader *in) {
    (void)type;
    tw_get_field(in, 2);
}

static void skip_words(uint8_t type, tw_reader *in) {
    tw_take(in, 4 * (size_t)((type & TW_LOW_BITS) + 1));
}

static void skip_data(uint8_t type, tw_reader *in) {
    size_t length = (size_t)tw_get(in, 2);
    size_t sequence_bytes = type < TW_UNRELIABLE ? 5 : (type & TW_WHOLE) == TW_WHOLE ? 0 : 2;
    tw_take(in, sequence_bytes + length);
}

typedef struct {
    uint8_t type;
    uint16_t capability;
    uint8_t fixed_bytes; /* after the first */
    void (*skip_rest)(uint8_t type, tw_reader *in);
    tw_frame_reader *read;
} frame_kind;

static const frame_kind KINDS[] = {
    {TW_UNRELIABLE, 0, 1, skip_data, tw_read_unreliable},
    {TW_BLOCK, 0, 1, skip_data, tw_read_block},
    {TW_REPEAT, TW_CAN_REPEAT, 0, skip_short_field, tw_read_repeat},
    {TW_TIMED_ACK, TW_CAN_TIMED_ACK, 9, skip_words, tw_read_ack},
    {TW_ACK, 0, 8, skip_words, tw_read_ack},
    {TW_PARITY, TW_CAN_PARITY, 4, skip_sum, tw_read_parity},
    {TW_PING, 0, 0, NULL, tw_read_ping},
    {TW_LIGHT_ACK, 0, 3, NULL, tw_read_light_ack},
    {TW_NAK, 0, 0, skip_nak, tw_read_nak},
    {TW_DROP, 0, 7, NULL, tw_read_drop},
    {TW_CREDIT, 0, 4, NULL, tw_read_credit},
    {TW_REPORT, 0, 10, NULL, tw_read_report},
    {TW_ACK2, 0, 14, NULL, tw_read_ack2},
    {TW_CLOSE, 0, 1, skip_short_field, tw_read_close},
    {TW_CHALLENGE, 0, 8, NULL, tw_read_challenge},
    {TW_RESPONSE, 0, 8, NULL, NULL},
    {TW_FINAL, TW_CAN_FINAL, 4, NULL, tw_read_final},
    {TW_UNREAD, TW_CAN_UNREAD, 4, NULL, NULL},
    {TW_KICK, TW_CAN_KICK, 4, NULL, tw_read_kick},
    {TW_REDIRECT, TW_CAN_REDIRECT, 1, tw_skip_redirect, tw_read_redirect},
    {TW_REDIRECT_RESULT, TW_CAN_REDIRECT, 2, skip_short_field, NULL},
};

/* Steps over a frame, and returns its kind, or null if it is unknown or cut off. */
static const frame_kind *skip_frame(const tw_connection *c, tw_reader *in) {
    uint8_t type = (uint8_t)tw_get(in, 1);
    for (const frame_kind *kind = KINDS; kind < KINDS + TW_COUNT(KINDS); kind++) {
        if (kind->type == (type < TW_ACK ? type : type & ~TW_LOW_BITS) && !(kind->capability & ~c->capabilities)) {
            tw_take(in, kind->fixed_bytes);
            if (kind->skip_rest) {
                kind->skip_rest(type, in);
            }
            return in->failed ? NULL : kind;
        }
    }
    return NULL;
}

bool tw_frames_are_whole(const tw_connection *c, tw_reader in) {
    while (in.left > 0) {
        if (!skip_frame(c, &in)) {
            return false;
        }
    }
    return true;
}

static bool is_data(uint8_t type) {
    return type >= TW_BLOCK && type <= (TW_UNRELIABLE | TW_LOW_BITS);
}

static bool read_frame(tw_connection *c, tw_reader *in, tw_arrival *arrival) {
    const uint8_t *start = in->at;
    const frame_kind *kind = skip_frame(c, in);
    if (!kind) {
        return false;
    }
    tw_reader fields = tw_read_from(start + 1, (size_t)(in->at - start) - 1);
    if (kind->type == TW_BLOCK && !arrival->first_block.at) {
        arrival->first_block = fields;
    }
    /* After the end, all that matters is whether the server knows of it. */
    bool matters = c->state != TW_ENDED || kind->type == TW_CLOSE;
    if (arrival->recovered && is_data(kind->type)) {
        arrival->elicits = true;
    } else if (kind->read && matters) {
        kind->read(c, *start, &fields, arrival);
    }
    return true;
}

void tw_frames_read(tw_connection *c, tw_reader in, tw_arrival *arrival) {
    while (in.left > 0 && read_frame(c, &in, arrival)) {
    }
}

void tw_frames_read_data(tw_connection *c, tw_reader in, tw_arrival *arrival) {
    while (in.left > 0 && is_data(*in.at) && read_frame(c, &in, arrival)) {
    }
    arrival->refused |= in.failed;
}

void tw_frames_copy_data(const tw_connection *c, tw_reader in, tw_writer *out) {
    for (const uint8_t *start = in.at; in.left > 0 && skip_frame(c, &in); start = in.at) {
        tw_put_bytes(out, start, is_data(*start) ? (size_t)(in.at - start) : 0);
    }
}
