#include "rig.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

static int tests;
static rig the_rig;
static uint8_t message[256 << 10];

void fail_check(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    exit(1);
}

void begin_test(const char *name) {
    tests++;
    printf("%s\n", name);
    fflush(stdout);
}

tw_reader hex(const char *digits) {
    static uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    size_t length = 0;
    CHECK(sodium_hex2bin(bytes, sizeof bytes, digits, strlen(digits), " ", &length, NULL) == 0);
    return tw_read_from(bytes, length);
}

int rig_random(rig *r, int bound) {
    r->random = r->random * 6364136223846793005U + 1442695040888963407U;
    return (int)((r->random >> 33) % (uint64_t)bound);
}

seed_range rig_seeds(unsigned usual_count) {
    const char *choice = getenv("TICKWIRE_SEEDS");
    seed_range seeds = {1, usual_count};
    CHECK(!choice || sscanf(choice, "%u,%u", &seeds.first, &seeds.count) == 2);
    return seeds;
}

static bool happens(rig *r, double chance) {
    return rig_random(r, 1000000) < chance * 1e6;
}

static void open_end(rig_end *end, link_faults link, uint8_t id, uint8_t peer_id, int64_t now_ns) {
    static const tickwire_channel CHANNELS[] = {
        TICKWIRE_CHANNEL("ordered", TICKWIRE_RELIABLE),
        TICKWIRE_CHANNEL("unordered", TICKWIRE_RELIABLE_UNORDERED),
        TICKWIRE_CHANNEL("unreliable", TICKWIRE_UNRELIABLE),
        TICKWIRE_CHANNEL("latest", TICKWIRE_LATEST),
        {"urgent", TICKWIRE_RELIABLE, 5, 0, 1},
        {"bulk", TICKWIRE_RELIABLE, 0, 0, 1},
    };
    tickwire_config config = {.protocol = "rig/1", .channels = CHANNELS, .channel_count = RIG_CHANNELS};
    tickwire_ticket ticket = {.trust = TICKWIRE_ANY_SERVER};
    CHECK(tickwire_create(&end->c, &config, &ticket, now_ns) == TICKWIRE_OK);
    end->c->present->capabilities = TW_CAPABILITIES | TW_CAN_REPEAT;
    end->c->present->session = (tw_session){.local_id = id,
                                            .remote_id = peer_id,
                                            .sending = {.encrypted = true, .secret = {id}, .key_number = -1},
                                            .receiving = {.encrypted = true, .secret = {peer_id}, .key_number = -1},
                                            .peer_idle_timeout_ns = end->c->present->idle_timeout_ns};
    tw_session_open(end->c->present, end->c->present->window_blocks, 2 * link.delay_ns);
    end->link = link;
    end->polls = true;
}

static void close_rig(void) {
    tickwire_destroy(the_rig.client.c);
    tickwire_destroy(the_rig.server.c);
    memset(&the_rig, 0, sizeof the_rig);
}

rig *rig_open(link_faults link, uint64_t seed) {
    return rig_open_at(link, seed, 1000 * TW_SECOND);
}

rig *rig_open_at(link_faults link, uint64_t seed, int64_t now_ns) {
    close_rig();
    rig *r = &the_rig;
    r->now_ns = now_ns;
    r->frame_ns = TW_MS;
    r->random = seed;
    open_end(&r->client, link, 1, 2, r->now_ns);
    open_end(&r->server, link, 2, 1, r->now_ns);
    return r;
}

static const uint8_t *make_message(int number, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        message[i] = (uint8_t)(i < 2 ? (size_t)number >> 8 * i : (size_t)number + bytes + i + i / 251);
    }
    return message;
}

tickwire_result rig_send(rig *r, rig_end *from, uint32_t channel, size_t bytes, uint32_t time_to_live_ms) {
    ledger *l = &from->sent[channel];
    CHECK(l->sent < MOST_MESSAGES);
    tickwire_result result =
        tickwire_send_with(from->c, channel, make_message(l->sent, bytes), bytes, l->sent, time_to_live_ms);
    if (result == TICKWIRE_OK) {
        l->receipt[l->sent] = -1;
        l->sent_ns[l->sent++] = r->now_ns;
    }
    return result;
}

static void on_event(rig_end *end, rig_end *peer, const tickwire_event *event) {
    CHECK(!end->closed);
    if (event->type == TICKWIRE_EVENT_MESSAGE) {
        ledger *l = &peer->sent[event->channel];
        int number = event->data[0] | event->data[1] << 8;
        CHECK(number < l->sent && !l->arrived[number]);
        CHECK(memcmp(event->data, make_message(number, event->bytes), event->bytes) == 0);
        l->arrived[number] = true;
        l->took_ns[number] = the_rig.now_ns - l->sent_ns[number];
        l->out_of_order += number < l->last_received;
        l->last_received = number;
        l->received++;
        l->received_bytes += event->bytes;
        if (end->answers) {
            rig_send(&the_rig, end, event->channel, 10, 0);
        }
    } else if (event->type == TICKWIRE_EVENT_RECEIPT) {
        ledger *l = &end->sent[event->channel];
        CHECK(l->receipt[event->tag] == -1);
        CHECK(event->code != TICKWIRE_DELIVERED || l->arrived[event->tag] || !peer->polls);
        l->receipt[event->tag] = event->code;
        l->receipts++;
    } else if (event->type == TICKWIRE_EVENT_CLOSE) {
        end->closed = true;
        end->close = *event;
    }
}

bool ended(const rig_end *end, tickwire_cause cause, const char *text, bool unconfirmed) {
    return end->closed && end->close.code == (int32_t)cause && strstr((const char *)end->close.data, text) &&
           end->close.unconfirmed == unconfirmed;
}

static void launch(rig *r, rig_end *from, const uint8_t *data, size_t bytes) {
    const link_faults *link = &from->link;
    int64_t leaves_ns = r->now_ns;
    if (link->bytes_per_second > 0) {
        if (from->link_free_ns - r->now_ns > link->queue_ns) {
            return;
        }
        leaves_ns = tw_max(r->now_ns, from->link_free_ns) + (int64_t)bytes * TW_SECOND / link->bytes_per_second;
        from->link_free_ns = leaves_ns;
    }
    if (happens(r, link->loss) || (link->mtu_bytes > 0 && bytes > link->mtu_bytes)) {
        return;
    }
    CHECK(from->in_transit_count < MOST_IN_TRANSIT);
    parcel *p = &from->in_transit[from->in_transit_count++];
    p->due_ns = leaves_ns + link->delay_ns + (happens(r, link->reordering) ? 25 * TW_MS : 0);
    p->due_ns += link->jitter_ns > 0 ? rig_random(r, (int)link->jitter_ns) : 0;
    p->due_ns = from->last_due_ns = tw_max(p->due_ns, link->keeps_order ? from->last_due_ns : 0);
    p->bytes = bytes;
    memcpy(p->data, data, bytes);
}

static void receive(rig *r, rig_end *end, rig_end *peer) {
    if (end->away) {
        return;
    }
    int kept = 0;
    for (int i = 0; i < peer->in_transit_count; i++) {
        const parcel *p = &peer->in_transit[i];
        if (p->due_ns <= r->now_ns) {
            tickwire_input(end->c, p->data, p->bytes, (end->lacks_stamps ? r->now_ns : p->due_ns) + end->clock_ns);
        } else if (kept++ != i) {
            peer->in_transit[kept - 1] = *p;
        }
    }
    peer->in_transit_count = kept;
    tickwire_advance(end->c, r->now_ns + end->clock_ns);
    for (tickwire_event event; end->polls && tickwire_poll(end->c, &event);) {
        on_event(end, peer, &event);
    }
}

static void flush(rig *r, rig_end *end) {
    uint8_t data[TICKWIRE_MAX_DATAGRAM_BYTES];
    for (size_t bytes; !end->away && (bytes = tickwire_output(end->c, data, r->now_ns + end->clock_ns)) > 0;) {
        launch(r, end, data, bytes);
        if (happens(r, end->link.duplicates)) {
            launch(r, end, data, bytes);
        }
    }
}

void rig_run(rig *r, int64_t span_ns) {
    for (int64_t end_ns = r->now_ns + span_ns; r->now_ns < end_ns;) {
        flush(r, &r->client);
        flush(r, &r->server);
        r->now_ns += r->frame_ns;
        receive(r, &r->client, &r->server);
        receive(r, &r->server, &r->client);
    }
}

int main(void) {
    test_tickets();
    test_handshake();
    test_channels();
    test_paths();
    test_pace();
    test_repair();
    test_ticks();
    test_closing();
    test_absence();
    test_clock();
    test_redirects();
    test_socket();
    test_downloads();
    close_rig();
    printf("c: %d passed, 0 failed\n", tests);
    return 0;
}
