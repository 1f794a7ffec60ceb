/*
 * Congestion control on drawn links and loads. TICKWIRE_SEEDS=FIRST,COUNT chooses other draws, and each family may
 * fail on one draw in ten.
 */
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

#define TICK_NS (TW_SECOND / 60)

typedef struct {
    rig *r;
    link_faults *up;
    size_t bytes; /* of the game's message in each tick */
    uint32_t channel;
    bool uploads;
    uint32_t upload_channel;
} world;

static int64_t between(const world *w, int least, int most) {
    return least + rig_random(w->r, most - least + 1);
}

static world draw(uint64_t seed, int most_jitter_ms, int most_loss_percent) {
    world w = {.r = rig_open((link_faults){.delay_ns = 50 * TW_MS}, seed * seed * seed * 0x9E3779B97F4A7C15U),
               .channel = ORDERED};
    w.r->frame_ns = TICK_NS;
    w.r->client.lacks_stamps = between(&w, 0, 1);
    w.up = &w.r->client.link;
    w.up->delay_ns = between(&w, 5, 120) * TW_MS;
    w.up->jitter_ns = between(&w, 0, most_jitter_ms) * TW_MS;
    w.up->keeps_order = between(&w, 0, 1);
    w.up->loss = (double)between(&w, 0, most_loss_percent) / 100;
    w.r->server.link = *w.up;
    w.bytes = (size_t)between(&w, 20, 300) * (size_t)between(&w, 1, 12);
    return w;
}

static void play(const world *w, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        while (w->uploads && rig_send(w->r, &w->r->client, w->upload_channel, 23000, 0) == TICKWIRE_OK) {
        }
        rig_send(w->r, &w->r->client, w->channel, w->bytes, 0);
        rig_run(w->r, TICK_NS);
    }
}

static int compare(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Returns a percentile of how old the newest message was in each tick from the first on, beyond the link's delay. */
static int64_t age_ms(const world *w, int first, int percent) {
    static int64_t ages_ns[MOST_MESSAGES];
    const ledger *l = &w->r->client.sent[w->channel];
    int64_t arrival_ns = w->r->now_ns;
    for (int i = l->sent - 1; i >= first; i--) {
        arrival_ns = l->arrived[i] ? tw_min(arrival_ns, l->sent_ns[i] + l->took_ns[i]) : arrival_ns;
        ages_ns[i - first] = arrival_ns - l->sent_ns[i] - w->up->delay_ns - w->up->jitter_ns;
    }
    qsort(ages_ns, (size_t)(l->sent - first), sizeof ages_ns[0], compare);
    return ages_ns[(l->sent - first - 1) * percent / 100] / TW_MS;
}

static bool within(const world *w, const char *what, int64_t value, int64_t most) {
    if (value > most) {
        printf("  %s is %ld, above %ld: %ld B a tick on channel %u, %ld B/s, delay %ld ms, jitter %ld ms, order %d, "
               "loss %.2f, queue "
               "%ld\n",
               what, (long)value, (long)most, (long)w->bytes, w->channel, (long)w->up->bytes_per_second,
               (long)(w->up->delay_ns / TW_MS), (long)(w->up->jitter_ns / TW_MS), w->up->keeps_order, w->up->loss,
               (long)(w->up->queue_ns / TW_MS));
    }
    return value <= most;
}

/* Plays, and returns in how many of the ticks data was still waiting after the output. */
static int count_held_ticks(const world *w, int ticks) {
    int held = 0;
    for (int tick = 0; tick < ticks; tick++) {
        play(w, 1);
        held += w->r->client.c->present->stats.queued_bytes > 0;
    }
    return held;
}

static bool loss_and_jitter_never_hold_a_game(uint64_t seed) {
    world w = draw(seed, 80, 15);
    w.channel = (uint32_t)between(&w, ORDERED, LATEST);
    return within(&w, "ticks held", count_held_ticks(&w, 1200), 0);
}

static bool a_longer_route_does_not_hold_a_game(uint64_t seed) {
    world w = draw(seed, 20, 3);
    play(&w, 200);
    w.up->delay_ns += between(&w, 20, 400) * TW_MS;
    return within(&w, "ticks held", count_held_ticks(&w, 800), 0);
}

/* The client cannot tell this from a queue of its own without trying a cut. */
static bool another_flows_queue_holds_a_game_only_for_a_trial(uint64_t seed) {
    world w = draw(seed, 20, 3);
    w.channel = UNRELIABLE;
    int64_t delay_ns = w.up->delay_ns;
    int64_t queue_ns = between(&w, 50, 500) * TW_MS;
    int64_t period = between(&w, 300, 900);
    int64_t most_queued = 0;
    for (int tick = 0; tick < 1500; tick++) {
        w.up->delay_ns = delay_ns + queue_ns * (tick % period) / period;
        play(&w, 1);
        most_queued = tw_max(most_queued, (int64_t)w.r->client.c->present->stats.queued_bytes);
    }
    return within(&w, "ticks behind", most_queued / (int64_t)w.bytes, 60);
}

static bool a_game_catches_up_after_an_outage(uint64_t seed) {
    world w = draw(seed, 40, 5);
    double loss = w.up->loss;
    play(&w, 200);
    w.up->loss = 1;
    play(&w, (int)between(&w, 20, 300));
    w.up->loss = loss;
    play(&w, 120);
    return within(&w, "ticks held", count_held_ticks(&w, 300), 0);
}

static bool a_game_catches_up_after_a_burst_of_its_own(uint64_t seed) {
    world w = draw(seed, 40, 5);
    play(&w, 200);
    for (int tick = 0; tick < 20; tick++) {
        rig_send(w.r, &w.r->client, w.channel, w.bytes, 0);
    }
    return within(&w, "ticks held", count_held_ticks(&w, 600), 90);
}

static bool a_game_of_large_messages_keeps_up(uint64_t seed) {
    world w = draw(seed, 60, 8);
    w.bytes = (size_t)between(&w, 10000, 30000);
    int64_t most_queued = 0;
    for (int turn = 0; turn < 250; turn++) {
        rig_send(w.r, &w.r->client, ORDERED, w.bytes, 0);
        rig_run(w.r, 6 * TICK_NS);
        most_queued = turn < 100 ? 0 : tw_max(most_queued, (int64_t)w.r->client.c->present->stats.queued_bytes);
    }
    return within(&w, "messages behind", most_queued / (int64_t)w.bytes, 5);
}

static bool a_fade_behind_a_deep_queue_leaves_the_game_fresh(uint64_t seed) {
    world w = draw(seed, 20, 2);
    w.channel = LATEST;
    w.bytes = (size_t)between(&w, 300, 1100);
    int64_t game_rate = 60 * (int64_t)w.bytes;
    int64_t faded_rate = game_rate * between(&w, 20, 95) / 100;
    w.up->queue_ns = 20 * TW_SECOND;
    for (int tick = 0, ramp = (int)between(&w, 1, 300); tick < 1500; tick++) {
        w.up->bytes_per_second = faded_rate + 2 * game_rate * tw_clamp(200 + ramp - tick, 0, ramp) / ramp;
        play(&w, 1);
    }
    const ledger *l = &w.r->client.sent[LATEST];
    int64_t before = l->received_bytes;
    play(&w, 300);
    int64_t unused_percent = 100 - 100 * (l->received_bytes - before) / (5 * faded_rate);
    bool passes = within(&w, "p95 age", age_ms(&w, 800, 95), 500) & within(&w, "unused %", unused_percent, 40);
    w.up->bytes_per_second = 2 * game_rate;
    play(&w, 180);
    return passes & within(&w, "ticks held afterwards", count_held_ticks(&w, 120), 0);
}

/* A game that did not give way would lose 60% or more. */
static bool a_game_gives_way_to_a_shallow_queue_that_it_overruns(uint64_t seed) {
    world w = draw(seed, 0, 0);
    w.channel = LATEST;
    w.bytes = (size_t)between(&w, 600, 1100);
    w.up->bytes_per_second = 60 * (int64_t)w.bytes * between(&w, 25, 40) / 100;
    w.up->queue_ns = between(&w, 60, 120) * TW_MS;
    play(&w, 1200);
    return within(&w, "lost %", (int64_t)(100 * w.r->client.c->present->path.loss), 50);
}

static bool upload_beside_a_game(world w, int64_t most_age_ms, int64_t most_unused_percent) {
    w.channel = UNRELIABLE;
    w.bytes = (size_t)between(&w, 20, 200);
    w.up->bytes_per_second = between(&w, 5, 30) * between(&w, 10, 30) * 1000;
    play(&w, 120);
    w.uploads = true;
    w.upload_channel = between(&w, 0, 1) ? BULK : ORDERED;
    play(&w, 300);
    const ledger *l = &w.r->client.sent[w.upload_channel];
    int64_t before = l->received_bytes;
    tickwire_stats early = w.r->client.c->present->stats;
    play(&w, 900);
    const tickwire_stats *stats = &w.r->client.c->present->stats;
    int64_t spare_bytes = 15 * (w.up->bytes_per_second - 60 * ((int64_t)w.bytes + 30));
    int64_t lost_percent = (int64_t)(100 * (stats->datagrams_lost - early.datagrams_lost) /
                                     (stats->datagrams_sent - early.datagrams_sent));
    return within(&w, "p95 age", age_ms(&w, 120, 95), most_age_ms + w.up->jitter_ns / TW_MS) &
           within(&w, "unused %", 100 - 100 * (l->received_bytes - before) / spare_bytes, most_unused_percent) &
           within(&w, "lost %", lost_percent, 12);
}

static bool an_upload_fills_a_link_and_not_its_deep_queue(uint64_t seed) {
    world w = draw(seed, 60, 5);
    w.up->queue_ns = 5 * TW_SECOND;
    return upload_beside_a_game(w, 100, 40);
}

static bool an_upload_gives_way_to_a_shallow_queue(uint64_t seed) {
    world w = draw(seed, 0, 0);
    w.up->queue_ns = between(&w, 10, 30) * TW_MS;
    return upload_beside_a_game(w, 100, 55);
}

static bool a_lone_burst_does_not_lag_a_game_on_a_slow_link(uint64_t seed) {
    world w = draw(seed, 5, 0);
    w.channel = UNRELIABLE;
    w.bytes = 50;
    w.up->queue_ns = 5 * TW_SECOND;
    w.up->bytes_per_second = between(&w, 40, 80) * 1000;
    play(&w, 120);
    rig_send(w.r, &w.r->client, ORDERED, 36000, 0);
    play(&w, 180);
    return within(&w, "greatest age", age_ms(&w, 120, 100), 300);
}

static bool an_upload_goes_on_over_a_longer_route(uint64_t seed) {
    world w = draw(seed, 5, 0);
    w.up->queue_ns = 5 * TW_SECOND;
    w.up->bytes_per_second = 200000;
    w.channel = UNRELIABLE;
    w.bytes = 50;
    w.uploads = true;
    w.upload_channel = BULK;
    play(&w, 300);
    w.up->delay_ns += between(&w, 30, 200) * TW_MS;
    play(&w, 300);
    int64_t before = w.r->client.sent[BULK].received_bytes;
    play(&w, 600);
    return within(&w, "unused %", 100 - (w.r->client.sent[BULK].received_bytes - before) / 20000, 50);
}

static bool an_upload_starts_beside_a_game_whose_route_has_grown(uint64_t seed) {
    world w = draw(seed, 5, 0);
    w.channel = UNRELIABLE;
    w.bytes = 1100;
    play(&w, 120);
    w.up->delay_ns += between(&w, 40, 90) * TW_MS;
    play(&w, 300);
    w.up->queue_ns = 5 * TW_SECOND;
    w.up->bytes_per_second = 170000;
    w.uploads = true;
    w.upload_channel = BULK;
    play(&w, 600);
    return within(&w, "unused %", 100 - w.r->client.sent[BULK].received_bytes / 10000, 40);
}

static void sweep(const char *name, bool (*passes)(uint64_t seed)) {
    seed_range seeds = rig_seeds(6);
    begin_test(name);
    unsigned failures = 0;
    for (unsigned seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        if (!passes(seed)) {
            failures++;
            printf("  on seed %u\n", seed);
        }
    }
    printf("  %u of %u draws pass\n", seeds.count - failures, seeds.count);
    CHECK(failures <= seeds.count / 10);
}

#define SWEEP(family) sweep(#family, family)

void test_paths(void) {
    SWEEP(loss_and_jitter_never_hold_a_game);
    SWEEP(a_longer_route_does_not_hold_a_game);
    SWEEP(another_flows_queue_holds_a_game_only_for_a_trial);
    SWEEP(a_game_catches_up_after_an_outage);
    SWEEP(a_game_catches_up_after_a_burst_of_its_own);
    SWEEP(a_game_of_large_messages_keeps_up);
    SWEEP(a_fade_behind_a_deep_queue_leaves_the_game_fresh);
    SWEEP(a_game_gives_way_to_a_shallow_queue_that_it_overruns);
    SWEEP(an_upload_fills_a_link_and_not_its_deep_queue);
    SWEEP(an_upload_gives_way_to_a_shallow_queue);
    SWEEP(a_lone_burst_does_not_lag_a_game_on_a_slow_link);
    SWEEP(an_upload_goes_on_over_a_longer_route);
    SWEEP(an_upload_starts_beside_a_game_whose_route_has_grown);
}
