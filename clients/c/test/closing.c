#include "rig.h"

static const link_faults LOSSY = {.delay_ns = 20 * TW_MS, .loss = 0.2};

static void a_close_delivers_what_both_ends_queued(void) {
    for (uint64_t seed = 1; seed <= 10; seed++) {
        rig *r = rig_open(LOSSY, seed);
        rig_send(r, &r->client, ORDERED, 20000, 0);
        rig_send(r, &r->server, ORDERED, 60000, 0);
        tickwire_close(r->client.c, "bye");
        rig_run(r, 8 * TW_SECOND);
        CHECK(r->client.sent[ORDERED].received == 1 && r->server.sent[ORDERED].received == 1);
        CHECK(ended(&r->client, TICKWIRE_CLOSED, "bye", false));
        CHECK(ended(&r->server, TICKWIRE_CLOSED_BY_PEER, "bye", false));
        CHECK(tickwire_due_ns(r->client.c) == TICKWIRE_NEVER && tickwire_due_ns(r->server.c) == TICKWIRE_NEVER);
    }
}

static void a_close_that_cuts_data_off_says_so_at_both_ends(void) {
    rig *r = rig_open((link_faults){.delay_ns = 20 * TW_MS, .mtu_bytes = 300}, 1);
    r->server.c->present->capabilities = r->client.c->present->capabilities = TW_CAN_FINAL;
    rig_send(r, &r->server, ORDERED, 1000, 0);
    tickwire_close(r->server.c, "bye");
    rig_run(r, 6 * TW_SECOND);
    CHECK(ended(&r->server, TICKWIRE_CLOSED, "bye", true) && ended(&r->client, TICKWIRE_TRUNCATED, "bye", false));
    CHECK(r->server.sent[ORDERED].receipt[0] == TICKWIRE_NOT_CONFIRMED);
}

static void a_long_reason_is_cut_between_characters(void) {
    rig *r = rig_open(LOSSY, 1);
    char reason[401] = {0};
    for (size_t i = 0; i < 400; i++) {
        reason[i] = i % 2 ? '\xA9' : '\xC3';
    }
    tickwire_close(r->client.c, reason);
    rig_run(r, 3 * TW_SECOND);
    CHECK(r->server.closed && r->server.close.bytes == 254);
}

static void quiet_keeps_alive_and_silence_times_out(void) {
    rig *r = rig_open(LOSSY, 1);
    r->frame_ns = 10 * TW_MS;
    rig_run(r, 60 * TW_SECOND);
    CHECK(!r->client.closed && r->client.c->present->stats.datagrams_sent < 150);
    r->server.link.loss = 1;
    rig_send(r, &r->client, ORDERED, 10, 0);
    rig_run(r, 7 * TW_SECOND);
    CHECK(!r->client.closed);
    rig_run(r, 3100 * TW_MS);
    CHECK(ended(&r->client, TICKWIRE_TIMED_OUT, "nothing came", true));
}

static void a_path_that_drops_large_datagrams_is_a_stall(void) {
    rig *r = rig_open((link_faults){.delay_ns = 20 * TW_MS, .mtu_bytes = 300}, 1);
    r->frame_ns = 10 * TW_MS;
    r->server.c->present->capabilities = r->client.c->present->capabilities = 0;
    rig_send(r, &r->client, ORDERED, 1000, 0);
    rig_run(r, 21 * TW_SECOND);
    CHECK(ended(&r->client, TICKWIRE_STALLED, "does not reach", true));
}

static void a_close_lasts_while_data_flows_either_way(void) {
    for (int from_server = 0; from_server <= 1; from_server++) {
        rig *r = rig_open((link_faults){.delay_ns = 20 * TW_MS, .bytes_per_second = 16000, .queue_ns = TW_SECOND}, 1);
        r->frame_ns = 10 * TW_MS;
        rig_end *sender = from_server ? &r->server : &r->client;
        rig_send(r, sender, ORDERED, 200000, 0);
        tickwire_close(r->client.c, "bye");
        rig_run(r, 25 * TW_SECOND);
        CHECK(sender->sent[ORDERED].received == 1 && sender->sent[ORDERED].took_ns[0] > 10 * TW_SECOND);
        CHECK(ended(&r->client, TICKWIRE_CLOSED, "bye", false));
    }
}

static void what_comes_during_a_close_can_be_answered(void) {
    for (int server_closes = 0; server_closes <= 1; server_closes++) {
        rig *r = rig_open((link_faults){.delay_ns = 20 * TW_MS}, 1);
        r->client.answers = true;
        r->client.polls = !server_closes;
        for (int i = 0; i < 100; i++) {
            rig_send(r, &r->server, ORDERED, 500, 0);
        }
        tickwire_close(server_closes ? r->server.c : r->client.c, "bye");
        rig_run(r, TW_SECOND);
        CHECK(rig_send(r, &r->client, ORDERED, 10, 0) == TICKWIRE_NOT_OPEN);
        r->client.polls = true;
        rig_run(r, TW_SECOND);
        CHECK(r->client.sent[ORDERED].received == 100);
        CHECK(ended(&r->client, server_closes ? TICKWIRE_CLOSED_BY_PEER : TICKWIRE_CLOSED, "bye", false));
    }
}

static void answers_cannot_keep_a_close_from_ending(void) {
    for (int server_answers = 0; server_answers <= 1; server_answers++) {
        rig *r = rig_open((link_faults){.delay_ns = 40 * TW_MS}, 1);
        r->client.answers = true;
        r->server.answers = server_answers;
        for (int frame = 0; frame < 90 && !r->client.closed; frame++) {
            rig_send(r, &r->server, ORDERED, 10, 0);
            if (frame == 20) {
                tickwire_close(r->client.c, "bye");
            }
            rig_run(r, 10 * TW_MS);
        }
        CHECK(r->client.closed && r->client.close.code == TICKWIRE_CLOSED);
    }
}

static void a_quit_is_heard_at_once_in_any_state(void) {
    for (int closing = 0; closing <= 1; closing++) {
        rig *r = rig_open((link_faults){.delay_ns = 20 * TW_MS}, 1);
        rig_send(r, &r->client, ORDERED, 10, 0);
        rig_run(r, TW_MS);
        if (closing) {
            tickwire_close(r->client.c, "bye");
        }
        tickwire_quit(r->client.c, "quit");
        rig_run(r, TW_MS);
        r->client.away = true;
        rig_run(r, 25 * TW_MS);
        CHECK(ended(&r->server, TICKWIRE_CLOSED_BY_PEER, closing ? "bye" : "quit", false));
    }
}

void test_closing(void) {
    RUN(a_close_lasts_while_data_flows_either_way);
    RUN(what_comes_during_a_close_can_be_answered);
    RUN(answers_cannot_keep_a_close_from_ending);
    RUN(a_quit_is_heard_at_once_in_any_state);
    RUN(a_close_delivers_what_both_ends_queued);
    RUN(a_close_that_cuts_data_off_says_so_at_both_ends);
    RUN(a_long_reason_is_cut_between_characters);
    RUN(quiet_keeps_alive_and_silence_times_out);
    RUN(a_path_that_drops_large_datagrams_is_a_stall);
}
