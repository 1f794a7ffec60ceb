/*
 * Plays its input as a script: a server that holds the keys and says anything, beside a game that makes any call.
 * Checksums, nonces and tags are filled in, so that the input reaches the parsers behind them.
 */
#include "client.h"

#include <sodium.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { CHANNELS = 4, MOST_MESSAGE_BYTES = 5000 };

typedef struct {
    tickwire_client *c;
    tw_reader script;
    int64_t now_ns, counter, receipts_owed;
    int aim; /* which of the connections the server speaks on, and on which path */
    int joins_owed, leaves_owed;
    bool closed;
    uint8_t download[4096];
} play;

static const char *fixed_name(void) {
    return "fixed";
}

static uint32_t fixed_number(void) {
    return 7;
}

static void fixed_bytes(void *const bytes, const size_t length) {
    memset(bytes, 7, length);
}

static int64_t next(play *p, size_t width) {
    return (int64_t)tw_get(&p->script, width);
}

static tw_connection *target(const play *p) {
    tw_connection *c = p->c->oldest;
    for (int steps = p->aim / 2; steps > 0 && c->newer; steps--) {
        c = c->newer;
    }
    return c;
}

static void input(play *p, const uint8_t *datagram, size_t bytes, int64_t arrival_ns) {
    const tw_connection *c = target(p);
    tickwire_route route = {c->number, p->aim % 2 ? c->search.last_path : c->search.path, 0};
    tickwire_route_input(p->c, &route, datagram, bytes, arrival_ns);
}

/* Appends some of the script, and then a run of zeros, so that a short script can make a full datagram. */
static void put_scripted(play *p, tw_writer *out, size_t kept_bytes) {
    int64_t control = next(p, 1);
    size_t length = (size_t)tw_min(control & 0x7F, (int64_t)p->script.left);
    tw_put_bytes(out, tw_take(&p->script, p->script.failed ? 0 : length), p->script.failed ? 0 : length);
    size_t zeros = (size_t)tw_min(control & 0x80 ? next(p, 2) : 0, (int64_t)(tw_room(out) - kept_bytes));
    memset(tw_reserve(out, zeros), 0, zeros);
}

static void input_sealed(play *p, uint8_t *bytes, size_t length) {
    tw_writer header = tw_write_to(bytes, TW_HEADER_BYTES);
    int64_t control = next(p, 1);
    p->counter = tw_max(0, p->counter + (control & 0x80 ? next(p, 2) - 9000 : 1 + (control >> 5)));
    tw_put(&header, 1, TW_SESSION | (control & TW_HEADER_FLAGS));
    tw_put(&header, 4, target(p)->session.local_id);
    tw_put(&header, 3, p->counter);
    tw_cipher cipher = target(p)->session.receiving;
    input(p, bytes, tw_seal(&cipher, p->counter, bytes, length), p->now_ns += 10 * TW_US);
}

static void input_frames(play *p) {
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    tw_reserve(&out, TW_HEADER_BYTES);
    put_scripted(p, &out, TW_TAG_BYTES);
    input_sealed(p, bytes, out.length);
}

/* A data frame whose length is right, and whose sequences are near those expected. */
static void input_data(play *p) {
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    int64_t flags = next(p, 1) & TW_LOW_BITS;
    int64_t index = next(p, 1) % target(p)->channel_count;
    const tw_channel *channel = &target(p)->channels[index];
    tw_reserve(&out, TW_HEADER_BYTES);
    tw_put(&out, 1, (tw_is_reliable(channel) ? TW_BLOCK : TW_UNRELIABLE) | flags);
    tw_put(&out, 1, index);
    tw_writer length = tw_write_to(tw_reserve(&out, 2), 2);
    if (tw_is_reliable(channel) || (flags & TW_WHOLE) != TW_WHOLE) {
        tw_put(&out, 2, channel->in.cursor + (int8_t)next(p, 1));
    }
    if (tw_is_reliable(channel)) {
        tw_put(&out, 3, target(p)->inbox.next_block + (int8_t)next(p, 1));
    }
    size_t start = out.length;
    put_scripted(p, &out, TW_TAG_BYTES);
    tw_put(&length, 2, (int64_t)(out.length - start));
    input_sealed(p, bytes, out.length);
}

/* Parity over a few of the latest datagrams, or the next piece of a short frame. */
static void input_repair(play *p, int64_t argument) {
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    tw_reserve(&out, TW_HEADER_BYTES);
    if (argument < 8) {
        tw_put(&out, 1, TW_PARITY + argument);
        tw_put(&out, 4, next(p, 1));
        tw_writer length = tw_write_to(tw_reserve(&out, 2), 2);
        size_t start = out.length;
        put_scripted(p, &out, TW_TAG_BYTES);
        tw_put(&length, 2, (int64_t)(out.length - start));
    } else {
        tw_put(&out, 1, TW_PIECE);
        tw_put(&out, 1, argument % 2);
        tw_put(&out, 1, 2);
        tw_put(&out, 2, 8);
        tw_put(&out, 4, next(p, 4));
    }
    input_sealed(p, bytes, out.length);
}

static void input_redirect(play *p) {
    static const char TICKET[] = "tw1-ticket-AQAJYS5leGFtcGxlHmEAAFPHpaE";
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    tw_reserve(&out, TW_HEADER_BYTES);
    tw_put(&out, 1, TW_REDIRECT);
    tw_put(&out, 1, target(p)->redirect.answered_serial + 1);
    tw_put_field(&out, 2, TICKET, strlen(TICKET));
    input_sealed(p, bytes, out.length);
}

/* An ACK of a recent datagram, and the answer to the last report, with any clock. */
static void input_answers(play *p) {
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    const tw_connection *c = target(p);
    tw_reserve(&out, TW_HEADER_BYTES);
    tw_put(&out, 1, TW_ACK);
    tw_put(&out, 3, c->window.first + next(p, 1) % 2);
    tw_put(&out, 3, c->recovery.counter - 1 - next(p, 1) % 4);
    tw_put(&out, 6, next(p, 1));
    tw_put(&out, 1, TW_ACK2);
    tw_put(&out, 2, c->feedback.report_count - 1);
    tw_put(&out, 4, next(p, 1));
    tw_put(&out, 8, next(p, 1) % 2 ? next(p, 8) : p->now_ns + next(p, 1) * TW_MS / 8);
    input_sealed(p, bytes, out.length);
}

static void input_packet(play *p, uint8_t type, const uint8_t *body, size_t body_bytes) {
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    tw_put_packet_header(&out, type, target(p)->opened ? target(p)->restart.nonce : target(p)->handshake.nonce);
    out.length = type == TW_UNKNOWN ? 2 : out.length;
    if (body) {
        tw_put_bytes(&out, body, body_bytes);
    } else {
        bytes[1] += type == TW_VERSION;
        put_scripted(p, &out, 4);
    }
    tw_put_checksum(&out);
    input(p, bytes, out.length, p->now_ns);
}

static void pass_time(play *p, int64_t span_ns) {
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tickwire_route route;
    p->now_ns += span_ns;
    for (int round = 0; tickwire_due_ns(p->c) <= p->now_ns || round == 0; round++) {
        assert(round < 4 && "a client that stays due makes its caller spin");
        tickwire_advance(p->c, p->now_ns);
        for (int sent = 0; tickwire_route_output(p->c, &route, bytes, p->now_ns) > 0; sent++) {
            assert(sent < 8000);
        }
    }
}

static void poll_events(play *p, int64_t count, bool accepts) {
    uint8_t copy[MOST_MESSAGE_BYTES];
    for (tickwire_event event; count-- > 0 && tickwire_poll(p->c, &event);) {
        assert(!p->closed);
        p->closed = event.type == TICKWIRE_EVENT_CLOSE;
        p->receipts_owed -= event.type == TICKWIRE_EVENT_RECEIPT;
        p->joins_owed -= event.type == TICKWIRE_EVENT_SWITCHED || event.type == TICKWIRE_EVENT_STAYED;
        p->leaves_owed += (event.type == TICKWIRE_EVENT_SWITCHED) - (event.type == TICKWIRE_EVENT_LEFT);
        if (event.type == TICKWIRE_EVENT_REDIRECT && accepts) {
            tickwire_ticket plain = {.trust = TICKWIRE_PLAINTEXT};
            p->joins_owed += tickwire_follow(p->c, &plain, NULL, 0, NULL) == TICKWIRE_OK;
        }
        if (event.bytes > 0) {
            memcpy(copy, event.data, event.bytes);
        }
        if (event.type == TICKWIRE_EVENT_OFFER && accepts) {
            tickwire_accept(p->c, p->download, sizeof p->download);
        }
    }
}

static void send_messages(play *p) {
    static const uint8_t ZEROS[MOST_MESSAGE_BYTES];
    int64_t control = next(p, 1);
    size_t bytes = (size_t)next(p, 2) % sizeof ZEROS;
    for (int64_t left = control >> 4; left >= 0; left--) {
        tickwire_result result = tickwire_send_with(p->c, (uint32_t)control % CHANNELS, ZEROS, bytes,
                                                    control & 4 ? 1 : TICKWIRE_NO_RECEIPT, control & 8 ? 50 : 0);
        p->receipts_owed += result == TICKWIRE_OK && (control & 4);
    }
}

static void play_handshake(play *p, bool encrypted, int64_t packets, uint8_t capabilities) {
    uint8_t cookie[69] = {0x04, 0xB0, [36] = encrypted, 9};
    uint8_t welcome[62] = {[4] = 42, [6] = 1, [12] = 32, [16] = 2, [21] = capabilities, [56] = 1, [58] = 2, [60] = 3};
    if (packets > 0) {
        input_packet(p, TW_COOKIE, cookie, sizeof cookie);
    }
    if (packets > 1) {
        input_packet(p, TW_ANSWER, welcome, sizeof welcome);
    }
}

static void vary_routes(play *p, int64_t argument) {
    tickwire_clock clock;
    if (argument < 4) {
        p->aim = (int)next(p, 1) % 8;
    } else if (argument < 8) {
        input_answers(p);
    } else if (argument < 11) {
        input_redirect(p);
    } else if (argument < 14) {
        play_handshake(p, false, 2, UINT8_MAX);
    } else if (argument == 14) {
        assert(!tickwire_server_clock(p->c, p->now_ns, &clock) || clock.error_ns >= 0);
    } else {
        tickwire_limit_carrier(p->c, (uint32_t)next(p, 2), 1);
    }
}

static void step(play *p) {
    int64_t control = next(p, 1);
    int64_t argument = control >> 4;
    switch (control & 0x0F) {
    case 0:
    case 1:
        input_frames(p);
        break;
    case 2:
        input_repair(p, argument);
        break;
    case 3:
    case 4:
    case 5:
        input_data(p);
        break;
    case 6:
        input_packet(p, (uint8_t)(TW_HELLO + argument), NULL, 0);
        break;
    case 7: {
        tw_reader raw = tw_get_field(&p->script, 1);
        input(p, raw.at, raw.left, p->now_ns);
        break;
    }
    case 8:
    case 9:
        pass_time(p, TW_MS << argument);
        break;
    case 10:
    case 11:
        poll_events(p, argument + 1, control & 1);
        break;
    case 12:
        tickwire_abort(p->c, (uint32_t)argument);
        break;
    case 13:
        argument == 0   ? tickwire_close(p->c, "bye")
        : argument == 1 ? tickwire_quit(p->c, "bye")
        : argument == 2 ? tickwire_unreachable(p->c, "no route")
                        : tickwire_moved(p->c);
        break;
    case 14:
        vary_routes(p, argument);
        break;
    default:
        send_messages(p);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static randombytes_implementation fixed = {fixed_name, fixed_number, NULL, NULL, fixed_bytes, NULL};
    static const tickwire_channel ALL_MODES[CHANNELS] = {
        {"a", TICKWIRE_RELIABLE, 4, 0, 0},
        {"b", TICKWIRE_RELIABLE_UNORDERED, 0, 0, 0},
        {"c", TICKWIRE_UNRELIABLE, 7, 0, 0},
        {"d", TICKWIRE_LATEST, 4, 0, 0},
    };
    randombytes_set_implementation(&fixed);
    play p = {.script = tw_read_from(data, size), .counter = -1};
    int64_t control = next(&p, 1);
    bool encrypted = control == 0xFC || control == 0xFD; /* Key agreement is slow, so it is rare. */
    tickwire_ticket ticket = {.trust = encrypted ? TICKWIRE_ANY_SERVER : TICKWIRE_PLAINTEXT};
    tickwire_config config = {.protocol = "fuzz",
                              .channels = ALL_MODES,
                              .channel_count = CHANNELS,
                              .max_message_bytes = MOST_MESSAGE_BYTES,
                              .window_blocks = 32};
    tickwire_result created = tickwire_create(&p.c, &config, &ticket, 0);
    assert(created == TICKWIRE_OK);
    pass_time(&p, 0);
    play_handshake(&p, encrypted, control & 3, (uint8_t)~next(&p, 1));
    while (p.script.left > 0 && !p.script.failed) {
        step(&p);
    }

    /* Whatever happened, silence ends the connection, and every receipt comes before the one close. */
    for (int turn = 0; turn < 100000 && !p.closed; turn++) {
        pass_time(&p, tw_clamp(tickwire_due_ns(p.c) - p.now_ns, 0, 3600 * TW_SECOND));
        poll_events(&p, INT64_MAX, false);
    }
    assert(p.closed && p.receipts_owed == 0 && p.joins_owed == 0 && p.leaves_owed == 0);
    for (uint32_t i = 0; i < p.c->present->channel_count; i++) {
        assert(p.c->present->channels[i].out.held == 0 && p.c->present->channels[i].in.unread == 0);
    }
    tickwire_destroy(p.c);
    return 0;
}
