#include "rig.h"

static const link_faults CLEAN = {.delay_ns = 20 * TW_MS};
static const link_faults BAD = {.delay_ns = 20 * TW_MS, .loss = 0.1, .duplicates = 0.05, .reordering = 0.1};

static size_t random_size(rig *r) {
    static const int SIZES[] = {2, 30, 126, 390, 1163, 2332, 9000};
    return (size_t)SIZES[rig_random(r, TW_COUNT(SIZES))] + (size_t)rig_random(r, 6);
}

/* The rig itself checks that messages are whole and come once, and that no receipt is untrue. */
static void every_mode_keeps_its_promise_on_a_bad_link(void) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        rig *r = rig_open(BAD, seed);
        r->frame_ns = seed % 2 ? TW_MS : TW_SECOND / 60;
        r->client.c->present->capabilities = r->server.c->present->capabilities =
            seed % 3 ? TW_CAPABILITIES | TW_CAN_REPEAT : 0;
        for (int i = 0; i < 600; i++) {
            rig_send(r, i % 3 ? &r->client : &r->server, (uint32_t)rig_random(r, 4), random_size(r), 0);
            rig_run(r, 10 * TW_MS);
        }
        rig_run(r, 8 * TW_SECOND);
        const ledger *sent = r->client.sent;
        for (int channel = ORDERED; channel <= LATEST; channel++) {
            CHECK(sent[channel].receipts == sent[channel].sent && sent[channel].received > 10);
            CHECK(channel > UNORDERED || sent[channel].received == sent[channel].sent);
        }
        CHECK(sent[ORDERED].out_of_order == 0 && sent[LATEST].out_of_order == 0 && sent[UNORDERED].out_of_order > 0);
        CHECK(r->server.sent[ORDERED].received == r->server.sent[ORDERED].sent);
    }
}

static void expired_messages_make_way_for_later_ones(void) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        rig *r = rig_open(BAD, seed);
        const ledger *sent = &r->client.sent[ORDERED];
        for (int i = 0; i < 200; i++) {
            r->client.link.loss = i >= 50 && i < 100 ? 1 : 0.1;
            CHECK(rig_send(r, &r->client, ORDERED, random_size(r), i % 2 ? 100 : 0) == TICKWIRE_OK);
            rig_run(r, 20 * TW_MS);
        }
        rig_run(r, 8 * TW_SECOND);
        for (int i = 0; i < 200; i++) {
            CHECK(i % 2 == 1 || sent->receipt[i] == TICKWIRE_DELIVERED);
            CHECK(i % 2 == 0 || i < 50 || i > 90 || (sent->receipt[i] == TICKWIRE_EXPIRED && !sent->arrived[i]));
        }
        CHECK(sent->receipts == 200 && sent->out_of_order == 0 && !tw_inbox_is_missing_data(r->server.c->present));
    }
}

static void a_newer_latest_message_replaces_an_unsent_one(void) {
    rig *r = rig_open(CLEAN, 1);
    rig_send(r, &r->client, LATEST, 5000, 0);
    rig_send(r, &r->client, LATEST, 10, 0);
    rig_run(r, TW_SECOND);
    const ledger *sent = &r->client.sent[LATEST];
    CHECK(sent->received == 1 && sent->receipt[0] == TICKWIRE_NOT_CONFIRMED && sent->receipt[1] == TICKWIRE_DELIVERED);
}

static void a_reader_that_stalls_slows_its_sender_and_loses_nothing(void) {
    rig *r = rig_open(BAD, 1);
    const ledger *sent = r->client.sent;
    r->frame_ns = 5 * TW_MS;
    r->server.polls = false;
    for (int second = 0; second < 40; second++) {
        while (rig_send(r, &r->client, ORDERED, 50000, 0) == TICKWIRE_OK) {
        }
        rig_run(r, TW_SECOND);
    }
    CHECK(sent[ORDERED].sent <= 2 * 512 * 1167 / 50000 && !r->client.closed);
    rig_send(r, &r->client, UNORDERED, 10, 0);
    rig_run(r, TW_SECOND);
    CHECK(sent[UNORDERED].receipt[0] == TICKWIRE_DELIVERED);
    r->server.polls = true;
    rig_run(r, 15 * TW_SECOND);
    CHECK(sent[ORDERED].received == sent[ORDERED].sent);
}

static void unreliable_data_without_room_is_neither_confirmed_nor_taken_for_loss(void) {
    rig *r = rig_open(CLEAN, 1);
    const ledger *sent = &r->client.sent[UNRELIABLE];
    r->server.polls = false;
    for (int i = 0; i < 600; i++) {
        rig_send(r, &r->client, UNRELIABLE, 10, 0);
        rig_run(r, TW_MS);
    }
    rig_run(r, TW_SECOND);
    CHECK(sent->receipt[511] == TICKWIRE_DELIVERED && sent->receipt[512] == TICKWIRE_NOT_CONFIRMED);
    CHECK(sent->receipts == 600 && r->client.c->present->stats.datagrams_lost == 0);
}

static void sequences_and_keys_roll_over(void) {
    rig *r = rig_open(BAD, 1);
    tw_connection *from = r->client.c->present;
    tw_connection *to = r->server.c->present;
    int64_t start = (1 << 24) - 50;
    from->recovery.counter = from->recovery.oldest = to->session.seen.end = start;
    from->window.first = from->window.next = to->inbox.next_block = to->inbox.end_block = start;
    from->channels[ORDERED].out.sequence = start;
    to->channels[ORDERED].in.first = to->channels[ORDERED].in.cursor = to->channels[ORDERED].in.end = start;
    from->channels[ORDERED].out.credit_limit = to->channels[ORDERED].in.credit_limit = start + 512;
    for (int i = 0; i < 300; i++) {
        CHECK(rig_send(r, &r->client, ORDERED, 2000, 0) == TICKWIRE_OK);
        rig_run(r, 20 * TW_MS);
    }
    rig_run(r, 5 * TW_SECOND);
    CHECK(r->client.sent[ORDERED].received == 300 && from->session.sending.key_number == 4);
}

static void drops_copies_and_every_altered_datagram(void) {
    rig *r = rig_open(CLEAN, 1);
    uint8_t datagram[TICKWIRE_MAX_DATAGRAM_BYTES];
    rig_send(r, &r->client, UNRELIABLE, 10, 0);
    size_t bytes = tickwire_output(r->client.c, datagram, r->now_ns);
    for (size_t bit = 0; bit < 8 * bytes; bit++) {
        datagram[bit / 8] ^= (uint8_t)(1 << bit % 8);
        CHECK(tickwire_input(r->server.c, datagram, bytes, r->now_ns) == TICKWIRE_DROPPED);
        datagram[bit / 8] ^= (uint8_t)(1 << bit % 8);
        CHECK(tickwire_input(r->server.c, datagram, bit / 8, r->now_ns) == TICKWIRE_DROPPED);
    }
    CHECK(tickwire_input(r->server.c, datagram, bytes, r->now_ns) == TICKWIRE_OK);
    CHECK(tickwire_input(r->server.c, datagram, bytes, r->now_ns) == TICKWIRE_DROPPED);
    CHECK(r->server.c->present->stats.datagrams_dropped == 16 * bytes + 1);
}

static void refuses_a_bad_send(void) {
    tickwire_client *c = rig_open(CLEAN, 1)->client.c;
    CHECK(tickwire_send(c, RIG_CHANNELS, "", 0) == TICKWIRE_NO_SUCH_CHANNEL);
    CHECK(tickwire_send(c, ORDERED, NULL, 1) == TICKWIRE_NULL_ARGUMENT);
    CHECK(tickwire_send(c, ORDERED, "", (256 << 10) + 1) == TICKWIRE_TOO_LARGE);
    CHECK(tickwire_send(c, ORDERED, NULL, 0) == TICKWIRE_OK);
    tickwire_close(c, NULL);
    CHECK(tickwire_send(c, ORDERED, "", 0) == TICKWIRE_NOT_OPEN);
}

static void the_delivered_tag_is_the_newest_that_is_known_to_have_arrived(void) {
    rig *r = rig_open(BAD, 1);
    const uint32_t channels[] = {ORDERED, UNRELIABLE, LATEST};
    CHECK(tickwire_delivered_tag(r->client.c, RIG_CHANNELS) == TICKWIRE_NO_RECEIPT);
    for (int tick = 0; tick < 200; tick++, rig_run(r, 10 * TW_MS)) {
        for (size_t i = 0; i < TW_COUNT(channels); i++) {
            const ledger *sent = &r->client.sent[channels[i]];
            int64_t newest = TICKWIRE_NO_RECEIPT;
            for (int tag = 0; tag < sent->sent; tag++) {
                newest = sent->receipt[tag] == TICKWIRE_DELIVERED ? tag : newest;
            }
            CHECK(tickwire_delivered_tag(r->client.c, channels[i]) == newest && (tick < 199 || newest > 100));
            rig_send(r, &r->client, channels[i], tick % 5 ? 20 : 2000, 0);
        }
    }
}

static void keeps_within_a_carriers_limits(void) {
    rig *r = rig_open((link_faults){.delay_ns = 20 * TW_MS, .mtu_bytes = 1024}, 1);
    CHECK(tickwire_limit_carrier(r->client.c, 547, 1) == TICKWIRE_BAD_CARRIER);
    CHECK(tickwire_limit_carrier(r->client.c, 1024, 7) == TICKWIRE_BAD_CARRIER);
    CHECK(tickwire_limit_carrier(r->client.c, 1024, 1) == TICKWIRE_OK);
    rig_send(r, &r->client, UNORDERED, 20000, 0);
    rig_run(r, TW_SECOND);
    const tickwire_stats *stats = &r->client.c->present->stats;
    CHECK(r->client.sent[UNORDERED].received == 1 && stats->datagrams_lost == 0);
    r->client.link.loss = 0.15;
    for (int tick = 0; tick < 300; tick++, rig_run(r, 10 * TW_MS)) {
        rig_send(r, &r->client, ORDERED, 20, 0);
    }
    CHECK(stats->blocks_repeated > 200 && stats->blocks_repeated <= 300 + stats->blocks_resent);
}

void test_channels(void) {
    RUN(the_delivered_tag_is_the_newest_that_is_known_to_have_arrived);
    RUN(keeps_within_a_carriers_limits);
    RUN(every_mode_keeps_its_promise_on_a_bad_link);
    RUN(expired_messages_make_way_for_later_ones);
    RUN(a_newer_latest_message_replaces_an_unsent_one);
    RUN(a_reader_that_stalls_slows_its_sender_and_loses_nothing);
    RUN(unreliable_data_without_room_is_neither_confirmed_nor_taken_for_loss);
    RUN(sequences_and_keys_roll_over);
    RUN(drops_copies_and_every_altered_datagram);
    RUN(refuses_a_bad_send);
}
