/* Long frames, sleeps, and clocks that step. */
#include "rig.h"

static const link_faults CLEAN = {.delay_ns = 20 * TW_MS};

static rig *open_with_patient_server(void) {
    rig *r = rig_open(CLEAN, 1);
    r->frame_ns = 10 * TW_MS;
    r->server.c->present->idle_timeout_ns = r->client.c->present->session.peer_idle_timeout_ns = 100 * TW_SECOND;
    r->server.c->present->close_timeout_ns = 100 * TW_SECOND;
    return r;
}

/* With the radio off. */
static void sleep_for(rig *r, int64_t span_ns) {
    r->client.away = true;
    r->server.link.loss = 1;
    rig_run(r, span_ns);
    r->client.away = false;
    r->server.link.loss = 0;
}

static void a_sleep_is_no_silence_and_no_stall(void) {
    rig *r = open_with_patient_server();
    rig_send(r, &r->client, ORDERED, 10, 0);
    rig_run(r, r->frame_ns);
    sleep_for(r, 30 * TW_SECOND);
    rig_run(r, TW_SECOND);
    CHECK(!r->client.closed && r->client.sent[ORDERED].receipt[0] == TICKWIRE_DELIVERED);
}

static void a_sleep_does_not_cut_a_close_short(void) {
    rig *r = open_with_patient_server();
    rig_send(r, &r->client, ORDERED, 100000, 0);
    tickwire_close(r->client.c, "bye");
    sleep_for(r, 8 * TW_SECOND);
    rig_run(r, 3 * TW_SECOND);
    CHECK(r->client.sent[ORDERED].received == 1 && ended(&r->client, TICKWIRE_CLOSED, "bye", false));
}

static void a_server_that_has_given_up_is_not_waited_for(void) {
    rig *r = rig_open(CLEAN, 1);
    r->frame_ns = 10 * TW_MS;
    sleep_for(r, 30 * TW_SECOND);
    rig_run(r, 400 * TW_MS);
    CHECK(!r->client.closed);
    rig_run(r, 400 * TW_MS);
    CHECK(ended(&r->client, TICKWIRE_TIMED_OUT, "this end was away", false));
}

static void slow_frames_still_time_a_dead_server_out(void) {
    rig *r = rig_open((link_faults){.loss = 1}, 1);
    r->frame_ns = 200 * TW_MS;
    rig_run(r, 10400 * TW_MS);
    CHECK(ended(&r->client, TICKWIRE_TIMED_OUT, "nothing came", false));
}

static void play(rig *r, bool quietly, int64_t span_ns) {
    for (int64_t end_ns = r->now_ns + span_ns; r->now_ns < end_ns; rig_run(r, 33 * TW_MS)) {
        if (!quietly) {
            rig_send(r, &r->client, UNRELIABLE, 20, 0);
        }
    }
}

static bool is_offset_right(const rig *r) {
    int64_t error_ns = tw_clock_offset_ns(&r->client.c->present->clock, r->client.c->present->now_ns) -
                       (r->server.clock_ns - r->client.clock_ns);
    return error_ns > -20 * TW_MS && error_ns < 20 * TW_MS;
}

static void the_clock_offset_follows_a_step_at_either_end(void) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        rig *r = rig_open((link_faults){.delay_ns = 20 * TW_MS, .loss = 0.03}, seed);
        r->server.clock_ns = TW_SECOND;
        play(r, false, 2 * TW_SECOND);
        CHECK(is_offset_right(r));
        /* A slower path makes every sample worse than the one that is held. */
        r->client.link.delay_ns = r->server.link.delay_ns = (40 + rig_random(r, 100)) * TW_MS;
        play(r, false, TW_SECOND + rig_random(r, 1000) * TW_MS);
        (seed % 2 ? &r->client : &r->server)->clock_ns += (200 + rig_random(r, 5000)) * TW_MS;
        play(r, false, TW_SECOND);
        CHECK(is_offset_right(r));
    }
}

static void a_quiet_connection_learns_of_a_step_when_its_server_wakes(void) {
    rig *r = rig_open(CLEAN, 1);
    play(r, true, 3 * TW_SECOND);
    r->server.clock_ns += 3 * TW_SECOND;
    play(r, true, 200 * TW_MS);
    CHECK(is_offset_right(r));
}

void test_absence(void) {
    RUN(a_sleep_is_no_silence_and_no_stall);
    RUN(a_sleep_does_not_cut_a_close_short);
    RUN(a_server_that_has_given_up_is_not_waited_for);
    RUN(slow_frames_still_time_a_dead_server_out);
    RUN(the_clock_offset_follows_a_step_at_either_end);
    RUN(a_quiet_connection_learns_of_a_step_when_its_server_wakes);
}
