/* The server's clock, over links and drifts that are drawn at random. */
#include "rig.h"

#include <stdio.h>

/* Plays for a span, and returns the worst error. The time must keep its bound and its pace throughout. */
static int64_t watch(rig *r, int64_t drift_ppm, int64_t span_ns) {
    int64_t worst_ns = 0;
    tickwire_clock last = {0};
    for (int64_t end_ns = r->now_ns + span_ns; r->now_ns < end_ns;) {
        rig_send(r, &r->client, UNRELIABLE, 20, 0);
        rig_send(r, &r->server, UNRELIABLE, 20, 0);
        r->server.clock_ns += drift_ppm * r->frame_ns / TW_MS;
        rig_run(r, r->frame_ns);
        tickwire_clock clock;
        if (tickwire_server_clock(r->client.c, r->now_ns, &clock)) {
            int64_t error_ns = clock.time_ns - r->now_ns - r->server.clock_ns;
            worst_ns = tw_max(worst_ns, tw_max(error_ns, -error_ns));
            CHECK(error_ns <= clock.error_ns && -error_ns <= clock.error_ns);
            CHECK(last.time_ns == 0 || clock.time_ns - last.time_ns >= r->frame_ns * 3 / 4 - 1);
            last = clock;
        }
    }
    CHECK(last.time_ns != 0);
    return worst_ns;
}

static void is_within_3_ms_after_5_s_under_jitter_and_drift(void) {
    seed_range seeds = rig_seeds(12);
    int64_t worst_ns = 0;
    for (unsigned seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        rig *r = rig_open((link_faults){.delay_ns = (5 + seed * 37 % 100) * TW_MS, .jitter_ns = 20 * TW_MS}, seed);
        r->frame_ns = TW_SECOND / 60;
        r->server.clock_ns = rig_random(r, 1000000) * TW_MS;
        int64_t drift_ppm = rig_random(r, 401) - 200;
        watch(r, drift_ppm, 5 * TW_SECOND);
        worst_ns = tw_max(worst_ns, watch(r, drift_ppm, 15 * TW_SECOND));
    }
    printf("  the worst error is %.2f ms\n", (double)worst_ns / 1e6);
    CHECK(worst_ns <= 3 * TW_MS);
}

/* A game may read the clock later in a frame than the arrival that the next frame tells of. */
static void a_late_sample_does_not_turn_the_time_back(void) {
    tw_connection *c = rig_open((link_faults){0}, 1)->client.c->present;
    int64_t start_ns = c->now_ns;
    tickwire_clock before;
    tickwire_clock after;
    tw_clock_on_sample(c, 0, start_ns - 400 * TW_MS, start_ns, 400 * TW_MS);
    tw_clock_read(&c->clock, start_ns + 30 * TW_MS, &before);
    c->now_ns = start_ns + 10 * TW_MS;
    tw_clock_on_sample(c, 10 * TW_MS, start_ns, c->now_ns, 10 * TW_MS);
    tw_clock_read(&c->clock, start_ns + 31 * TW_MS, &after);
    CHECK(after.time_ns > before.time_ns && after.time_ns < before.time_ns + TW_MS);
}

void test_clock(void) {
    RUN(is_within_3_ms_after_5_s_under_jitter_and_drift);
    RUN(a_late_sample_does_not_turn_the_time_back);
}
