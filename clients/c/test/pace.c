/* Congestion control, priorities and repeats, for a client that is called at 60 Hz. */
#include "rig.h"

#define TICK_NS (TW_SECOND / 60)
#define RATE INT64_C(250000)

static rig *open_at_60_hz(link_faults link, uint64_t seed) {
    rig *r = rig_open(link, seed);
    r->frame_ns = TICK_NS;
    return r;
}

static void keep_full(rig *r, uint32_t channel) {
    while (rig_send(r, &r->client, channel, 11670, 0) == TICKWIRE_OK) {
    }
}

static int count_slower(const ledger *sent, int64_t limit_ns) {
    int slower = 0;
    for (int i = 0; i < sent->sent; i++) {
        slower += !sent->arrived[i] || sent->took_ns[i] > limit_ns;
    }
    return slower;
}

/* Uploads beside a game's inputs for 20 s, and returns the share of the link that the upload got. */
static double upload(rig *r) {
    for (int tick = 0; tick < 1200; tick++) {
        keep_full(r, BULK);
        rig_send(r, &r->client, UNRELIABLE, 100, 0);
        rig_run(r, TICK_NS);
    }
    return (double)r->client.sent[BULK].received_bytes / (20.0 * (double)r->client.link.bytes_per_second);
}

static void fills_a_link_but_not_its_deep_queue(void) {
    rig *r = open_at_60_hz((link_faults){.delay_ns = 25 * TW_MS, .bytes_per_second = RATE, .queue_ns = TW_SECOND}, 1);
    CHECK(upload(r) > 0.8);
    rig_run(r, 110 * TW_MS); /* The last inputs are still on their way. */
    CHECK(count_slower(&r->client.sent[UNRELIABLE], 110 * TW_MS) < 24);
}

static void backs_off_from_a_shallow_queue(void) {
    rig *r = open_at_60_hz((link_faults){.delay_ns = 50 * TW_MS, .bytes_per_second = RATE, .queue_ns = 15 * TW_MS}, 1);
    CHECK(upload(r) > 0.5);
    CHECK(r->client.c->present->stats.datagrams_lost < r->client.c->present->stats.datagrams_sent / 8);
}

static void rides_out_random_loss(void) {
    link_faults link = {.delay_ns = 25 * TW_MS, .loss = 0.1, .bytes_per_second = RATE, .queue_ns = TW_SECOND};
    CHECK(upload(open_at_60_hz(link, 1)) > 0.55);
}

static void a_step_of_priority_earns_four_times_the_bandwidth(void) {
    rig *r = open_at_60_hz((link_faults){.delay_ns = 10 * TW_MS, .bytes_per_second = RATE, .queue_ns = TW_SECOND}, 1);
    for (int tick = 0; tick < 600; tick++) {
        keep_full(r, ORDERED);
        keep_full(r, URGENT);
        keep_full(r, BULK);
        rig_run(r, TICK_NS);
    }
    const ledger *sent = r->client.sent;
    double ratio = (double)sent[URGENT].received / sent[ORDERED].received;
    CHECK(ratio > 3.7 && ratio < 4.3 && sent[BULK].received >= 1 && sent[BULK].received <= 3);
}

static rig *play(double loss, size_t bytes, uint32_t channel, uint64_t seed) {
    rig *r = open_at_60_hz((link_faults){.delay_ns = 49 * TW_MS, .loss = loss}, seed);
    for (int tick = 0; tick < 3000; tick++) {
        CHECK(rig_send(r, &r->client, channel, bytes, 0) == TICKWIRE_OK);
        rig_run(r, TICK_NS);
    }
    rig_run(r, TW_SECOND);
    return r;
}

static void a_loss_costs_ticks_and_not_a_round_trip(void) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        CHECK(count_slower(&play(0.05, 100, ORDERED, seed)->client.sent[ORDERED], 50 * TW_MS + 2 * TICK_NS) < 30);
    }
    CHECK(count_slower(&play(0.05, 100, URGENT, 1)->client.sent[URGENT], 50 * TW_MS + 3 * TICK_NS) > 300);
}

static void a_tight_budget_does_not_delay_first_copies(void) {
    CHECK(count_slower(&play(0.05, 380, ORDERED, 1)->client.sent[ORDERED], 50 * TW_MS + 2 * TICK_NS) < 30);
}

static void a_clean_link_carries_one_copy_in_the_next_tick_and_is_measured_truly(void) {
    tickwire_stats stats;
    tickwire_get_stats(play(0, 100, ORDERED, 1)->client.c, &stats);
    CHECK(stats.blocks_repeated == 2999); /* The last message has no tick to ride with. */
    CHECK(stats.blocks_resent == 0 && stats.loss == 0 && stats.queued_bytes == 0);
    CHECK(stats.rtt_ns > 97 * TW_MS && stats.rtt_ns < 99 * TW_MS);
}

static void copies_give_way_on_a_link_that_only_fits_the_game(void) {
    rig *r = open_at_60_hz((link_faults){.delay_ns = 25 * TW_MS, .bytes_per_second = 18000, .queue_ns = TW_SECOND}, 1);
    for (int tick = 0; tick < 7200; tick++) {
        CHECK(rig_send(r, &r->client, ORDERED, 200, 0) == TICKWIRE_OK);
        rig_run(r, TICK_NS);
    }
    rig_run(r, TW_SECOND);
    const ledger *sent = &r->client.sent[ORDERED];
    CHECK(count_slower(sent, 50 * TW_MS) < sent->sent / 15 && count_slower(sent, 300 * TW_MS) == 0);
}

void test_pace(void) {
    RUN(fills_a_link_but_not_its_deep_queue);
    RUN(backs_off_from_a_shallow_queue);
    RUN(rides_out_random_loss);
    RUN(a_step_of_priority_earns_four_times_the_bandwidth);
    RUN(a_loss_costs_ticks_and_not_a_round_trip);
    RUN(copies_give_way_on_a_link_that_only_fits_the_game);
    RUN(a_tight_budget_does_not_delay_first_copies);
    RUN(a_clean_link_carries_one_copy_in_the_next_tick_and_is_measured_truly);
}
