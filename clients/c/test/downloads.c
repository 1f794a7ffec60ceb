/* The receiver of transfers, against packets that are written out from the manual. */
#include "rig.h"

#include <stdio.h>

/* Type 7, five bytes cut by two. */
#define SEGMENT(id, number, bytes) "07 000001" id " 10 000" number " 00000002 00000005" bytes

static rig *r;
static tickwire_event event;
static char buffer[5];

static bool polls(tickwire_event_type type) {
    return tickwire_poll(r->client.c, &event) && event.type == (int32_t)type;
}

static void start(void) {
    r = rig_open((link_faults){0}, 1);
    r->client.polls = r->server.polls = false;
    CHECK(polls(TICKWIRE_EVENT_OPEN));
}

static void say(const char *packet) {
    CHECK(tw_outbox_add(r->server.c->present, RIG_CHANNELS + TW_BULK_CHANNEL, hex(packet), TICKWIRE_NO_RECEIPT, 0) ==
          TICKWIRE_OK);
    rig_run(r, 5 * TW_MS);
}

static bool answers(const char *packet) {
    tickwire_event answer;
    CHECK(!tickwire_poll(r->client.c, &answer));
    rig_run(r, 10 * TW_MS);
    tw_reader expected = hex(packet);
    return tw_inbox_next(r->server.c->present, &answer) && answer.bytes == expected.left &&
           memcmp(answer.data, expected.at, expected.left) == 0;
}

static void start_download(void) {
    start();
    say(SEGMENT("02", "2", "65"));
    CHECK(polls(TICKWIRE_EVENT_OFFER) && event.transfer == 7 && event.total_bytes == 5);
    CHECK(tickwire_accept(r->client.c, buffer, 4) == TICKWIRE_BUFFER_TOO_SMALL);
    CHECK(tickwire_accept(r->client.c, buffer, 5) == TICKWIRE_OK);
    CHECK(polls(TICKWIRE_EVENT_PROGRESS) && event.bytes == 1);
    CHECK(answers("07 00000102 11 0000 00000380 04"));
}

static void places_segments_in_any_order_and_remembers_the_ending(void) {
    start_download();
    say(SEGMENT("02", "0", "6162"));
    say(SEGMENT("02", "0", "7878"));
    say(SEGMENT("02", "1", "787878"));
    say(SEGMENT("02", "3", ""));
    say(SEGMENT("02", "1", "6364"));
    CHECK(polls(TICKWIRE_EVENT_COMPLETED) && event.bytes == 5 && memcmp(buffer, "abcde", 5) == 0);
    CHECK(answers("07 00000102 12"));
    say("07 00000102 13 00 01");
    CHECK(answers("07 00000102 12"));
}

static void an_offer_without_an_answer_is_refused(void) {
    start();
    say(SEGMENT("02", "0", "6162"));
    CHECK(polls(TICKWIRE_EVENT_OFFER) && answers("07 00000102 13 01 02"));
    CHECK(tickwire_accept(r->client.c, buffer, 5) == TICKWIRE_NO_SUCH_TRANSFER);
    say(SEGMENT("02", "1", "6364"));
    CHECK(answers("07 00000102 13 01 02"));
}

static void either_end_can_abort(void) {
    start_download();
    say("07 00000102 13 00 01 6e6f");
    CHECK(polls(TICKWIRE_EVENT_ABORTED) && event.code == 1 && strcmp((const char *)event.data, "no") == 0);
    CHECK(answers("07 00000102 13 03 01"));

    start_download();
    CHECK(tickwire_abort(r->client.c, 8) == TICKWIRE_NO_SUCH_TRANSFER && tickwire_abort(r->client.c, 7) == TICKWIRE_OK);
    CHECK(polls(TICKWIRE_EVENT_ABORTED) && answers("07 00000102 13 01 01"));
}

static void a_newer_transfer_of_the_type_takes_over(void) {
    start_download();
    say(SEGMENT("01", "0", "6162"));
    CHECK(answers("07 00000101 13 01 03"));
    say(SEGMENT("03", "0", "6162"));
    CHECK(polls(TICKWIRE_EVENT_ABORTED) && event.code == 3 && polls(TICKWIRE_EVENT_OFFER));
}

static void silence_and_the_end_of_the_connection_abort(void) {
    start_download();
    r->frame_ns = 100 * TW_MS;
    r->now_ns += 9 * TW_SECOND; /* Neither end runs, so this does not count. */
    rig_run(r, 27 * TW_SECOND);
    CHECK(!polls(TICKWIRE_EVENT_ABORTED));
    rig_run(r, 4 * TW_SECOND);
    CHECK(polls(TICKWIRE_EVENT_ABORTED) && event.code == 7);

    start_download();
    tickwire_close(r->server.c, NULL);
    rig_run(r, TW_SECOND);
    CHECK(polls(TICKWIRE_EVENT_ABORTED) && event.code == 8 && polls(TICKWIRE_EVENT_CLOSE));
}

static void takes_an_empty_payload_and_no_file(void) {
    start();
    say("07 00000102 10 0000 00000064 00000000");
    CHECK(polls(TICKWIRE_EVENT_OFFER) && tickwire_accept(r->client.c, NULL, 0) == TICKWIRE_OK);
    CHECK(polls(TICKWIRE_EVENT_COMPLETED) && answers("07 00000102 12"));
    say("f0 00000102 14 0000000000000003 003d0900");
    CHECK(answers("f0 00000102 13 01 04"));
}

static void waits_while_the_server_sends_heartbeats(void) {
    start_download();
    for (int beat = 0; beat < 10; beat++) {
        r->frame_ns = 100 * TW_MS;
        rig_run(r, 4 * TW_SECOND);
        say("f1 00000000 15");
        CHECK(!tickwire_poll(r->client.c, &event));
    }
}

static void takes_one_of_every_type_at_once(void) {
    start();
    for (int id = 1; id <= 2; id++) {
        for (int type = 0; type < TW_PAYLOAD_TYPES; type++) {
            char packet[64];
            snprintf(packet, sizeof packet, "%02x %08x 10 0000 00000002 00000005 6162", type, id);
            say(packet);
            CHECK(id == 1 || (polls(TICKWIRE_EVENT_ABORTED) && event.code == 3));
            CHECK(polls(TICKWIRE_EVENT_OFFER) && tickwire_accept(r->client.c, buffer, 5) == TICKWIRE_OK);
        }
    }
}

void test_downloads(void) {
    RUN(waits_while_the_server_sends_heartbeats);
    RUN(takes_one_of_every_type_at_once);
    RUN(places_segments_in_any_order_and_remembers_the_ending);
    RUN(an_offer_without_an_answer_is_refused);
    RUN(either_end_can_abort);
    RUN(a_newer_transfer_of_the_type_takes_over);
    RUN(silence_and_the_end_of_the_connection_abort);
    RUN(takes_an_empty_payload_and_no_file);
}
