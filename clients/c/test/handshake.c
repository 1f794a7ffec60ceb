/* The handshake and restarts, against packets that are written out from the manual. */
#include "rig.h"

#include <sodium.h>

#define COOKIE_START "04b0 000000000000000000000000000000000000000000000000 0000000000000000 04b0"
#define KEY "0900000000000000000000000000000000000000000000000000000000000000"
#define WELCOME "00 0000002a 00100000 00001000 00000002540be400 00 0102030405060708 0000000000000007"
#define RESTART_KEY "00000000000000000000000000000000"

static tickwire_client *c;
static uint8_t sent[TICKWIRE_MAX_DATAGRAM_BYTES];

static void dial(tickwire_trust trust) {
    static const tickwire_channel CHANNELS[] = {TICKWIRE_CHANNEL("chat", TICKWIRE_RELIABLE),
                                                TICKWIRE_CHANNEL("state", TICKWIRE_LATEST)};
    tickwire_config config = {.protocol = "game/1", .channels = CHANNELS, .channel_count = 2};
    config.join_payload = "hi";
    config.join_payload_bytes = 2;
    tickwire_ticket ticket = {.trust = (int32_t)trust, .server_key = {9}};
    tickwire_destroy(c);
    CHECK(tickwire_create(&c, &config, &ticket, 0) == TICKWIRE_OK);
    c->present->handshake.nonce = 0x0102030405060708;
}

/* Runs the client whenever it is due before then. */
static void run_until(int64_t ms) {
    while (tickwire_due_ns(c) < ms * TW_MS) {
        int64_t now_ns = tickwire_due_ns(c);
        tickwire_advance(c, now_ns);
        while (tickwire_output(c, sent, now_ns) > 0) {
        }
    }
}

static size_t output_at(int64_t ms) {
    tickwire_advance(c, ms * TW_MS);
    return tickwire_output(c, sent, ms * TW_MS);
}

static tickwire_result input_packet(tw_reader packet) {
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    tw_put_bytes(&out, packet.at, packet.left);
    tw_put_checksum(&out);
    return tickwire_input(c, bytes, out.length, c->present->now_ns);
}

static bool has_ended(tickwire_cause cause, const char *text) {
    tickwire_event event;
    while (tickwire_poll(c, &event)) {
        if (event.type == TICKWIRE_EVENT_CLOSE) {
            return event.code == (int32_t)cause && strstr((const char *)event.data, text);
        }
    }
    return false;
}

static void writes_the_manuals_hello_and_join(void) {
    dial(TICKWIRE_PLAINTEXT);
    CHECK(output_at(0) == 128 && memcmp(sent + 124, hex("90c02150").at, 4) == 0);
    CHECK(output_at(99) == 0 && output_at(100) == 128);
    CHECK(input_packet(hex("f1 01 0102030405060709" COOKIE_START "00" KEY)) == TICKWIRE_DROPPED);
    CHECK(input_packet(hex("f1 01 0102030405060708" COOKIE_START "00" KEY)) == TICKWIRE_OK);
    CHECK(output_at(100) == 95 && sent[0] == TW_JOIN);
    CHECK(memcmp(sent + 61, hex("68563ecb7a87b33185819e64f7a4e845 0000 0002 6869 04b0 0100 0200 0300").at, 30) == 0);
}

static void never_joins_another_key_and_waits_for_the_right_one(void) {
    const char *wrong = "f1 01 0102030405060708" COOKIE_START "01 0a" RESTART_KEY "000000000000000000000000000000";
    dial(TICKWIRE_PINNED);
    input_packet(hex(wrong));
    CHECK(output_at(249) == 128 && sent[0] == TW_HELLO && c->present->state == TW_CONNECTING);
    CHECK(output_at(250) == 0 && has_ended(TICKWIRE_WRONG_KEY, "pinned"));

    dial(TICKWIRE_PINNED);
    input_packet(hex(wrong));
    input_packet(hex("f1 01 0102030405060708" COOKIE_START "01" KEY));
    CHECK(output_at(300) > 0 && sent[0] == TW_JOIN);
    CHECK(input_packet(hex("f3 01 0102030405060708" KEY WELCOME RESTART_KEY)) == TICKWIRE_DROPPED);
    run_until(10500);
    CHECK(has_ended(TICKWIRE_CONNECT_TIMED_OUT, "join"));
}

static void never_falls_back_to_plaintext_or_another_version(void) {
    dial(TICKWIRE_ANY_SERVER);
    input_packet(hex("f1 01 0102030405060708" COOKIE_START "00" KEY));
    CHECK(output_at(250) == 0 && has_ended(TICKWIRE_INCOMPATIBLE, "plaintext"));
    dial(TICKWIRE_ANY_SERVER);
    input_packet(hex("f4 02 0102030405060708"));
    CHECK(output_at(250) == 0 && has_ended(TICKWIRE_INCOMPATIBLE, "version"));
}

static void join_in_plaintext(const char *answer) {
    dial(TICKWIRE_PLAINTEXT);
    input_packet(hex("f1 01 0102030405060708" COOKIE_START "00" KEY));
    CHECK(input_packet(hex(answer)) == TICKWIRE_OK);
}

static void starts_again_after_a_retry(void) {
    join_in_plaintext("f5 01 0102030405060708");
    CHECK(output_at(249) > 0 && sent[0] == TW_JOIN);
    CHECK(output_at(250) == 128 && memcmp(sent, hex("f0 01 0102030405060708").at, 10) != 0);
}

static void reports_a_refusal(void) {
    join_in_plaintext("f3 01 0102030405060708 01 0006 62616e6e6564 0000");
    CHECK(has_ended(TICKWIRE_REFUSED, "banned") && tickwire_due_ns(c) == TICKWIRE_NEVER);
    join_in_plaintext("f3 01 0102030405060708 08 0000 0000");
    CHECK(has_ended(TICKWIRE_TOKEN_WRONG_SERVER, ""));
    join_in_plaintext("f3 01 0102030405060708 63 0000 0000");
    CHECK(has_ended(TICKWIRE_REFUSED, ""));
}

static tickwire_result reply_to_query(uint8_t answer, bool forged) {
    uint8_t tagged[32] = {forged, [31] = answer};
    uint8_t reply[11 + 32] = {TW_RUN_REPLY, 1, [10] = answer};
    CHECK(output_at(c->present->now_ns / TW_MS) == 32 && sent[0] == TW_RUN_QUERY);
    memcpy(tagged + 16, sent + 2, 8);
    memcpy(reply + 2, sent + 2, 8);
    crypto_hash_sha256(reply + 11, tagged, sizeof tagged);
    return input_packet(tw_read_from(reply, 27));
}

static void believes_only_a_proven_restart(void) {
    join_in_plaintext("f3 01 0102030405060708" WELCOME RESTART_KEY);
    input_packet(hex("f6 01 0000002a"));
    CHECK(reply_to_query(1, true) == TICKWIRE_DROPPED);
    output_at(1000);
    input_packet(hex("f6 01 0000002a"));
    CHECK(reply_to_query(0, false) == TICKWIRE_OK);
    output_at(2000);
    input_packet(hex("f6 01 0000002a"));
    CHECK(reply_to_query(1, false) == TICKWIRE_OK);
    int queries = 0;
    for (int64_t ms = 2000; ms < 2400; ms++) {
        queries += output_at(ms) == 32 && sent[0] == TW_RUN_QUERY;
    }
    CHECK(queries == 8 && has_ended(TICKWIRE_RESET, "restarted"));
}

static void a_long_frame_does_not_use_up_the_connect_timeout(void) {
    dial(TICKWIRE_PLAINTEXT);
    CHECK(output_at(30000) == 128 && output_at(30000) == 0);
    input_packet(hex("f1 01 0102030405060708" COOKIE_START "00" KEY));
    CHECK(output_at(60000) == 95 && output_at(60000) == 0);
    run_until(68500);
    CHECK(c->present->state == TW_CONNECTING);
    run_until(70100);
    CHECK(has_ended(TICKWIRE_CONNECT_TIMED_OUT, "join"));
}

static void a_long_frame_is_no_round_trip(void) {
    dial(TICKWIRE_PLAINTEXT);
    CHECK(output_at(0) == 128 && output_at(0) == 0);
    c->present->now_ns = 8 * TW_SECOND;
    input_packet(hex("f1 01 0102030405060708" COOKIE_START "00" KEY));
    CHECK(output_at(8000) == 95 && output_at(8600) == 95);
}

static void believes_in_a_closed_port_only_if_that_lasts_and_no_server_is_heard(void) {
    for (int heard = 0; heard <= 1; heard++) {
        dial(TICKWIRE_PLAINTEXT);
        tickwire_unreachable(c, "closed");
        tickwire_unreachable(c, "closed");
        CHECK(c->present->state == TW_CONNECTING);
        if (heard) {
            input_packet(hex("f1 01 0102030405060708" COOKIE_START "00" KEY));
        }
        run_until(600);
        tickwire_unreachable(c, "closed");
        CHECK(has_ended(TICKWIRE_UNREACHABLE, "closed") == !heard);
    }
}

void test_handshake(void) {
    RUN(a_long_frame_does_not_use_up_the_connect_timeout);
    RUN(a_long_frame_is_no_round_trip);
    RUN(believes_in_a_closed_port_only_if_that_lasts_and_no_server_is_heard);
    RUN(writes_the_manuals_hello_and_join);
    RUN(never_joins_another_key_and_waits_for_the_right_one);
    RUN(never_falls_back_to_plaintext_or_another_version);
    RUN(starts_again_after_a_retry);
    RUN(reports_a_refusal);
    RUN(believes_only_a_proven_restart);
    tickwire_destroy(c);
}
