/* Pieces, parity and the repeat frame. The parity is made here as the manual says, since the client sends none. */
#include "rig.h"

enum { DATAGRAMS = 6, SYMBOL_BYTES = 4 + 10 * DATAGRAMS };

static void a_narrow_path_is_crossed_in_pieces_until_it_widens(void) {
    rig *r = rig_open((link_faults){.delay_ns = 20 * TW_MS, .loss = 0.05, .mtu_bytes = 600}, 1);
    r->frame_ns = 5 * TW_MS;
    const ledger *sent = r->client.sent;
    for (int i = 0; i < 100; i++) {
        rig_send(r, &r->client, ORDERED, 3000, 0);
        rig_send(r, &r->client, UNRELIABLE, 1000, 0);
        rig_run(r, 200 * TW_MS);
    }
    rig_run(r, 3 * TW_SECOND);
    CHECK(sent[ORDERED].received == 100 && sent[UNRELIABLE].received > 70 && r->client.c->present->pieces.strikes == 5);
    r->client.link = (link_faults){.delay_ns = 20 * TW_MS};
    for (int i = 0; i < 15; i++) {
        rig_send(r, &r->client, ORDERED, 3000, 0);
        rig_run(r, TW_SECOND);
    }
    CHECK(sent[ORDERED].received == 115 && r->client.c->present->pieces.strikes == 0);
}

static void loss_is_not_taken_for_a_narrow_path(void) {
    rig *r = rig_open((link_faults){.delay_ns = 20 * TW_MS}, 1);
    for (int i = 0; i < 1000; i++) {
        r->client.link.loss = i % 100 < 20 ? 1 : 0.15;
        rig_send(r, &r->client, UNRELIABLE, 1000, 0);
        rig_run(r, 20 * TW_MS);
    }
    CHECK(!r->client.c->present->pieces.was_cut);
}

static void input(rig *r, int64_t counter, int flags, const uint8_t *frames, size_t length) {
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    tw_put(&out, 1, TW_SESSION | flags);
    tw_put(&out, 4, r->client.c->present->session.local_id);
    tw_put(&out, 3, counter);
    tw_put_bytes(&out, frames, length);
    length = tw_seal(&r->server.c->present->session.sending, counter, bytes, out.length);
    CHECK(tickwire_input(r->client.c, bytes, length, r->now_ns) == TICKWIRE_OK);
}

/* One unreliable message of its own length, every byte of which is 0xA0 plus its number. */
static size_t make_symbol(int number, uint8_t *symbol) {
    size_t length = 10 * (size_t)(number + 1);
    memset(symbol, 0, SYMBOL_BYTES);
    memcpy(symbol, (uint8_t[]){TW_UNRELIABLE | TW_WHOLE, UNRELIABLE, 0, (uint8_t)length}, 4);
    memset(symbol + 4, 0xA0 + number, length);
    return 4 + length;
}

static void input_parity(rig *r, int64_t first_counter, int exponent) {
    uint8_t frame[7 + SYMBOL_BYTES] = {(uint8_t)(TW_PARITY + exponent), [3] = (uint8_t)(63 << exponent >> 8),
                                       [4] = (uint8_t)(63 << exponent), [6] = SYMBOL_BYTES};
    for (int number = 0; number < DATAGRAMS; number++) {
        uint8_t symbol[SYMBOL_BYTES];
        make_symbol(number, symbol);
        for (size_t i = 0; i < SYMBOL_BYTES; i++) {
            int byte = frame[7 + i];
            for (int step = 0; step < exponent; step++) {
                byte = byte << 1 ^ (byte >> 7) * 0x11D;
            }
            frame[7 + i] = (uint8_t)(byte ^ symbol[i]);
        }
    }
    input(r, first_counter + DATAGRAMS + exponent, 0, frame, sizeof frame);
}

static void input_data(rig *r, int64_t first_counter, int numbers) {
    for (int number = 0; number < DATAGRAMS; number++) {
        uint8_t frames[1 + SYMBOL_BYTES] = {TW_PING};
        if (numbers >> number & 1) {
            input(r, first_counter + number, TW_COVERED, frames, 1 + make_symbol(number, frames + 1));
        }
    }
}

/* Returns a bit for each message that is polled, and checks that none comes twice. */
static int poll_numbers(rig *r) {
    int numbers = 0;
    for (tickwire_event event; tickwire_poll(r->client.c, &event);) {
        if (event.type == TICKWIRE_EVENT_MESSAGE) {
            uint8_t symbol[SYMBOL_BYTES];
            int number = event.data[0] - 0xA0;
            CHECK(number >= 0 && number < DATAGRAMS && !(numbers >> number & 1));
            CHECK(event.bytes == make_symbol(number, symbol) - 4 && memcmp(event.data, symbol + 4, event.bytes) == 0);
            numbers |= 1 << number;
        }
    }
    return numbers;
}

static void three_parity_frames_replace_any_three_datagrams(void) {
    rig *r = rig_open((link_faults){0}, 1);
    for (int lost = 0; lost < 64; lost++) {
        int64_t first = 9 * lost;
        int lost_count = 0;
        for (int number = 0; number < DATAGRAMS; number++) {
            lost_count += lost >> number & 1;
        }
        input_data(r, first, ~lost);
        for (int exponent = 0; exponent < 3; exponent++) {
            input_parity(r, first, exponent);
        }
        int early = poll_numbers(r);
        CHECK(lost_count > 3 || early == 63);
        CHECK(tw_counters_have(&r->client.c->present->feedback.taken, first) == !(lost & 1));

        /* The originals were only late: each message still comes once, and now they are acknowledged. */
        input_data(r, first, lost);
        CHECK((early ^ poll_numbers(r)) == 63 && tw_counters_have(&r->client.c->present->feedback.taken, first));
    }
}

static void a_repeat_frame_borrows_the_header_of_the_first_block(void) {
    rig *r = rig_open((link_faults){0}, 1);
    tw_reader frames = hex("60 02 01 09");
    input(r, 0, 0, frames.at, frames.left);
    CHECK(!tw_counters_have(&r->client.c->present->feedback.taken, 0));

    /* Blocks 2 and 3, then repeats of 0, of 1, and of one before the first. */
    frames = hex("27 00 0002 0002 000002 01 02  27 00 0002 0003 000003 01 03  61 02 01 00  60 02 01 01  6f 02 01 09");
    input(r, 1, 0, frames.at, frames.left);
    int count = 0;
    for (tickwire_event event; tickwire_poll(r->client.c, &event);) {
        CHECK(event.type != TICKWIRE_EVENT_MESSAGE || (event.bytes == 1 && event.data[0] == count++));
    }
    CHECK(count == 4 && tw_counters_have(&r->client.c->present->feedback.taken, 1));
}

void test_repair(void) {
    RUN(a_repeat_frame_borrows_the_header_of_the_first_block);
    RUN(a_narrow_path_is_crossed_in_pieces_until_it_widens);
    RUN(loss_is_not_taken_for_a_narrow_path);
    RUN(three_parity_frames_replace_any_three_datagrams);
}
