/* A redirect's frames, and the calls around it. clients/interop plays whole redirects between real servers. */
#include "rig.h"

#define TICKET "tw1-ticket-AQAJYS5leGFtcGxlHmEAAFPHpaE"

static rig *r;
static tickwire_event event;
static char long_ticket[TW_MAX_TICKET_BYTES + 1];

static void open_rig(void) {
    r = rig_open((link_faults){.delay_ns = 10 * TW_MS}, 1);
    r->client.c->present->capabilities |= TW_CAN_REDIRECT;
    r->server.c->present->capabilities |= TW_CAN_REDIRECT;
    rig_run(r, 100 * TW_MS);
    r->client.polls = false;
}

static tickwire_result input_part(int serial, size_t part, const char *text, size_t whole_bytes) {
    uint8_t datagram[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer out = tw_write_to(datagram + TW_HEADER_BYTES, 1000);
    size_t start = part * TW_TICKET_PART_BYTES;
    tw_put(&out, 1, TW_REDIRECT + (int64_t)part);
    tw_put(&out, 1, serial);
    tw_put(&out, 2, (int64_t)whole_bytes);
    tw_put_bytes(&out, text + start, (size_t)tw_clamp((int64_t)whole_bytes - (int64_t)start, 0, TW_TICKET_PART_BYTES));
    size_t bytes = tw_session_seal(r->server.c->present, datagram, out.length, &(tw_sent){.sent_ns = r->now_ns});
    return tickwire_input(r->client.c, datagram, bytes, r->now_ns);
}

static bool polls(tickwire_event_type type) {
    return tickwire_poll(r->client.c, &event) && event.type == (int32_t)type;
}

static bool is_asked(int serial) {
    return input_part(serial, 0, TICKET, strlen(TICKET)) == TICKWIRE_OK && polls(TICKWIRE_EVENT_REDIRECT);
}

static void flush_routes(void) {
    uint8_t datagram[TICKWIRE_MAX_DATAGRAM_BYTES];
    tickwire_route route;
    while (tickwire_route_output(r->client.c, &route, datagram, r->now_ns) > 0) {
    }
}

static void joins_parts_in_any_order_and_asks_once(void) {
    open_rig();
    memset(long_ticket, ' ', TW_MAX_TICKET_BYTES);
    memcpy(long_ticket + 250, TICKET, strlen(TICKET));
    for (size_t i = 0; i < 16; i++) {
        CHECK(!tickwire_poll(r->client.c, &event));
        CHECK(input_part(1, i * 7 % 16, long_ticket, TW_MAX_TICKET_BYTES) == TICKWIRE_OK);
        CHECK(input_part(1, 0, long_ticket, TW_MAX_TICKET_BYTES) == TICKWIRE_OK);
    }
    CHECK(polls(TICKWIRE_EVENT_REDIRECT) && strcmp((const char *)event.data, long_ticket) == 0);
    CHECK(!is_asked(1) && !is_asked(3));
    for (int serial = 2; serial < 300; serial++) {
        CHECK(is_asked(serial) && !tickwire_poll(r->client.c, &event));
    }
}

static void drops_a_part_that_cannot_be_and_declines_what_is_no_ticket(void) {
    open_rig();
    CHECK(input_part(1, 0, long_ticket, 0) == TICKWIRE_DROPPED);
    CHECK(input_part(1, 1, long_ticket, 256) == TICKWIRE_DROPPED);
    CHECK(input_part(1, 0, long_ticket, TW_MAX_TICKET_BYTES + 1) == TICKWIRE_DROPPED);
    const tw_redirect *redirect = &r->client.c->present->redirect;
    input_part(1, 0, "tw", 2);
    CHECK(!tickwire_poll(r->client.c, &event) && strstr(redirect->reason, "not a ticket"));
    input_part(2, 0, TICKET "\0x", strlen(TICKET) + 2);
    CHECK(!tickwire_poll(r->client.c, &event) && strstr(redirect->reason, "mistyped"));
    r->client.c->present->capabilities &= ~(uint32_t)TW_CAN_REDIRECT;
    CHECK(input_part(3, 0, TICKET, strlen(TICKET)) == TICKWIRE_DROPPED);
}

static void sends_a_result_until_it_arrives(void) {
    open_rig();
    CHECK(is_asked(1) && tickwire_decline(r->client.c, NULL) == TICKWIRE_OK);
    r->client.link.loss = 1;
    rig_run(r, TW_SECOND);
    int64_t first_counter = r->client.c->present->redirect.result_counter;
    r->client.link.loss = 0;
    rig_run(r, TW_SECOND);
    const tw_redirect *redirect = &r->client.c->present->redirect;
    CHECK(redirect->result == TW_NO_RESULT && redirect->result_counter > first_counter);
}

static void names_what_is_wrong_with_an_answer(void) {
    open_rig();
    tickwire_client *c = r->client.c;
    uint32_t connection = 0;
    CHECK(tickwire_follow(c, NULL, NULL, 0, NULL) == TICKWIRE_NO_SUCH_REDIRECT);
    CHECK(is_asked(1) && tickwire_follow(c, NULL, NULL, 0, NULL) == TICKWIRE_NOT_ROUTED);
    flush_routes();
    CHECK(tickwire_follow(c, NULL, NULL, 1, NULL) == TICKWIRE_NULL_ARGUMENT);
    CHECK(tickwire_follow(c, NULL, long_ticket, 1025, NULL) == TICKWIRE_JOIN_TOO_LARGE);
    CHECK(tickwire_follow(c, &(tickwire_ticket){.trust = 9}, NULL, 0, NULL) == TICKWIRE_UNSUPPORTED_TICKET);
    CHECK(tickwire_follow(c, NULL, NULL, 0, &connection) == TICKWIRE_OK && connection == 1);
    CHECK(tickwire_decline(c, "") == TICKWIRE_NO_SUCH_REDIRECT);
    CHECK(tickwire_send_on(c, 1, ORDERED, "", 0, 0, 0) == TICKWIRE_NOT_OPEN);
    uint16_t port = 0;
    CHECK(strcmp(tickwire_route_host(c, &(tickwire_route){1, 0, 0}, &port), "a.example") == 0 && port == 7777);
    tickwire_quit(c, NULL);
    CHECK(polls(TICKWIRE_EVENT_STAYED) && polls(TICKWIRE_EVENT_CLOSE) && !tickwire_poll(c, &event));
    CHECK(!tickwire_route_host(c, &(tickwire_route){1, 0, 0}, &port));
}

/* Stands in for the new server's welcome. */
static void follow_and_open(void) {
    flush_routes();
    CHECK(tickwire_follow(r->client.c, NULL, NULL, 0, NULL) == TICKWIRE_OK);
    tw_connection *joined = r->client.c->joining;
    joined->session.peer_idle_timeout_ns = joined->idle_timeout_ns;
    tw_session_open(joined, 512, TW_MS);
}

static void a_download_and_the_delivered_tag_end_with_their_server(void) {
    open_rig();
    uint8_t buffer[8];
    tw_reader segment = hex("03 00000001 10 0000 00000004 00000008 01020304");
    tw_outbox_add(r->server.c->present, RIG_CHANNELS + TW_BULK_CHANNEL, segment, TICKWIRE_NO_RECEIPT, 0);
    rig_send(r, &r->client, ORDERED, 10, 0);
    rig_run(r, 100 * TW_MS);
    CHECK(polls(TICKWIRE_EVENT_RECEIPT) && tickwire_delivered_tag(r->client.c, ORDERED) == 0);
    CHECK(polls(TICKWIRE_EVENT_OFFER) && tickwire_accept(r->client.c, buffer, sizeof buffer) == TICKWIRE_OK);
    CHECK(polls(TICKWIRE_EVENT_PROGRESS) && is_asked(1));
    follow_and_open();
    CHECK(polls(TICKWIRE_EVENT_ABORTED) && tickwire_event_connection(r->client.c) == 0);
    CHECK(polls(TICKWIRE_EVENT_SWITCHED) && tickwire_event_connection(r->client.c) == 1);
    CHECK(tickwire_delivered_tag(r->client.c, ORDERED) == TICKWIRE_NO_RECEIPT);

    tw_connection *old = r->client.c->oldest;
    tw_downloads_read(old, hex("03 00000002 10 0000 00000004 00000008 01020304"));
    CHECK(!tickwire_poll(r->client.c, &event));
}

static void a_close_before_the_switch_is_polled_gives_the_new_connection_up(void) {
    open_rig();
    CHECK(is_asked(1));
    follow_and_open();
    tickwire_close(r->client.c, "bye");
    CHECK(polls(TICKWIRE_EVENT_STAYED) && event.code == TICKWIRE_CLOSED);
    CHECK(r->client.c->oldest->newer->closing.copies_left > 0);
}

static void a_redirect_waits_while_too_many_connections_are_closing(void) {
    open_rig();
    CHECK(is_asked(1));
    for (int hop = 1; hop <= 3; hop++) {
        follow_and_open();
        CHECK(polls(TICKWIRE_EVENT_SWITCHED));
        r->client.c->present->redirect = (tw_redirect){.state = TW_UNTOLD, .text = TICKET};
        CHECK(polls(TICKWIRE_EVENT_REDIRECT) == (hop < 3));
    }
    int left = 0;
    for (bool asked = false; !asked; r->now_ns += 10 * TW_MS) {
        tickwire_advance(r->client.c, r->now_ns);
        for (flush_routes(); tickwire_poll(r->client.c, &event);) {
            CHECK(event.type != TICKWIRE_EVENT_CLOSE);
            left += event.type == TICKWIRE_EVENT_LEFT;
            asked |= event.type == TICKWIRE_EVENT_REDIRECT;
        }
    }
    CHECK(left == 3);
}

void test_redirects(void) {
    RUN(joins_parts_in_any_order_and_asks_once);
    RUN(drops_a_part_that_cannot_be_and_declines_what_is_no_ticket);
    RUN(sends_a_result_until_it_arrives);
    RUN(names_what_is_wrong_with_an_answer);
    RUN(a_download_and_the_delivered_tag_end_with_their_server);
    RUN(a_close_before_the_switch_is_polled_gives_the_new_connection_up);
    RUN(a_redirect_waits_while_too_many_connections_are_closing);
}
