/*
 * tickwire.h as src/core.ts calls it: with numbers in place of structs, and times in milliseconds. An instance of the
 * module holds one client. src/link.ts replaces a dead path by itself, so every route here is path 0.
 */
#include "tickwire.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT(name) __attribute__((export_name(#name)))
#define IMPORT(name) __attribute__((import_module("host"), import_name(#name)))

IMPORT(onGateway) void on_gateway(const char *url, const void *hashes, uint32_t hash_count);
IMPORT(onOutput) void on_output(uint32_t connection, const uint8_t *datagram, size_t bytes);
IMPORT(onSilence) void on_silence(uint32_t connection);

static tickwire_client *client;
static tickwire_ticket ticket;
static tickwire_channel channels[TICKWIRE_MAX_CHANNELS];
static uint32_t channel_count;
static double numbers[16];

static int64_t to_ns(double ms) {
    return (int64_t)(ms * 1e6);
}

static double to_ms(int64_t ns) {
    return ns == TICKWIRE_NEVER ? INFINITY : (double)ns / 1e6;
}

/* Returns several numbers, which are valid until the next call. */
#define NUMBERS(...) memcpy(numbers, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))

EXPORT(allocate) void *web_allocate(size_t bytes) {
    return malloc(bytes);
}

EXPORT(release) void web_release(void *memory) {
    free(memory);
}

EXPORT(resultText) const char *web_result_text(tickwire_result result) {
    return tickwire_result_text(result);
}

EXPORT(retry) tickwire_retry web_retry(tickwire_cause cause) {
    return tickwire_cause_retry(cause);
}

EXPORT(parseTicket) tickwire_result web_parse_ticket(const char *text) {
    return tickwire_ticket_parse(&ticket, text);
}

/* Only the gateway needs the server's address. */
EXPORT(makeTicket) tickwire_result web_make_ticket(tickwire_trust trust, const char *server_key) {
    return tickwire_ticket_make(&ticket, "gateway:1", trust, server_key);
}

EXPORT(findGateway) tickwire_result web_find_gateway(const char *ticket_text) {
    tickwire_gateway gateway;
    tickwire_result result = tickwire_gateway_parse(&gateway, ticket_text);
    if (result == TICKWIRE_OK && gateway.url[0]) {
        on_gateway(gateway.url, gateway.hashes, gateway.hash_count);
    }
    return result;
}

/* The name must stay in place until the client has been created. */
EXPORT(addChannel)
tickwire_result web_add_channel(const char *name, int32_t mode, int32_t priority, uint32_t time_to_live_ms,
                                uint32_t without_repeats) {
    if (channel_count == TICKWIRE_MAX_CHANNELS) {
        return TICKWIRE_BAD_PROTOCOL;
    }
    channels[channel_count++] = (tickwire_channel){name, mode, priority, time_to_live_ms, without_repeats};
    return TICKWIRE_OK;
}

EXPORT(create)
tickwire_result web_create(const char *protocol, const void *payload, uint32_t payload_bytes,
                           uint32_t max_message_bytes, uint32_t connect_timeout_ms, uint32_t idle_timeout_ms,
                           uint32_t close_timeout_ms, double now_ms) {
    tickwire_config config = {.protocol = protocol,
                              .channels = channels,
                              .channel_count = channel_count,
                              .join_payload = payload,
                              .join_payload_bytes = payload_bytes,
                              .max_message_bytes = max_message_bytes,
                              .connect_timeout_ms = connect_timeout_ms,
                              .idle_timeout_ms = idle_timeout_ms,
                              .close_timeout_ms = close_timeout_ms};
    return tickwire_create(&client, &config, &ticket, to_ns(now_ms));
}

/* A tag of 0 asks for no receipt. */
EXPORT(send)
tickwire_result web_send(uint32_t channel, const void *data, size_t bytes, double tag, uint32_t time_to_live_ms) {
    return tickwire_send_with(client, channel, data, bytes, tag > 0 ? (int64_t)tag : TICKWIRE_NO_RECEIPT,
                              time_to_live_ms);
}

EXPORT(close) void web_close(const char *reason) {
    tickwire_close(client, reason);
}

EXPORT(quit) void web_quit(const char *reason) {
    tickwire_quit(client, reason);
}

EXPORT(poll) const double *web_poll(void) {
    tickwire_event e;
    if (!tickwire_poll(client, &e)) {
        return NULL;
    }
    return NUMBERS(e.type, tickwire_event_connection(client), e.code, e.channel, e.transfer, (uintptr_t)e.data, e.bytes,
                   e.total_bytes, (double)e.tag, to_ms(e.arrival_ns), e.unconfirmed);
}

EXPORT(accept) tickwire_result web_accept(void *buffer, size_t capacity) {
    return tickwire_accept(client, buffer, capacity);
}

EXPORT(abort) tickwire_result web_abort(uint32_t transfer) {
    return tickwire_abort(client, transfer);
}

/* Returns the new connection's number, or the result negated. */
EXPORT(follow) int32_t web_follow(const void *payload, size_t payload_bytes) {
    uint32_t connection = 0;
    tickwire_result result = tickwire_follow(client, NULL, payload, payload_bytes, &connection);
    return result == TICKWIRE_OK ? (int32_t)connection : -(int32_t)result;
}

EXPORT(decline) void web_decline(const char *reason) {
    tickwire_decline(client, reason);
}

EXPORT(clock) const double *web_clock(double now_ms) {
    tickwire_clock clock;
    if (!tickwire_server_clock(client, to_ns(now_ms), &clock)) {
        return NULL;
    }
    return NUMBERS(to_ms(clock.time_ns), to_ms(clock.error_ns));
}

EXPORT(stats) const double *web_stats(void) {
    tickwire_stats s;
    tickwire_get_stats(client, &s);
    return NUMBERS(to_ms(s.rtt_ns), to_ms(s.jitter_ns), s.loss, (double)s.datagrams_sent, (double)s.datagrams_received,
                   (double)s.datagrams_lost, (double)s.datagrams_dropped, (double)s.datagrams_recovered,
                   (double)s.bytes_sent, (double)s.bytes_received, (double)s.blocks_resent, (double)s.blocks_repeated,
                   (double)s.queued_bytes, (double)s.pace_bytes_per_second, s.max_message_bytes);
}

EXPORT(input) void web_input(uint32_t connection, const void *datagram, size_t bytes, double arrival_ms) {
    tickwire_route_input(client, &(tickwire_route){.connection = connection}, datagram, bytes, to_ns(arrival_ms));
}

EXPORT(advance) void web_advance(double now_ms) {
    tickwire_advance(client, to_ns(now_ms));
}

EXPORT(output) void web_output(double now_ms) {
    uint8_t datagram[TICKWIRE_MAX_DATAGRAM_BYTES];
    tickwire_route route;
    for (size_t bytes; (bytes = tickwire_route_output(client, &route, datagram, to_ns(now_ms))) > 0;) {
        if (route.path == 0) {
            on_output(route.connection, datagram, bytes);
        } else {
            on_silence(route.connection);
        }
    }
}

EXPORT(dueMs) double web_due_ms(void) {
    return to_ms(tickwire_due_ns(client));
}

EXPORT(limitCarrier) void web_limit_carrier(uint32_t max_datagram_bytes, uint32_t max_repeats) {
    tickwire_limit_carrier(client, max_datagram_bytes, max_repeats);
}

EXPORT(moved) void web_moved(uint32_t connection) {
    tickwire_route_moved(client, &(tickwire_route){.connection = connection});
}

EXPORT(unreachable) void web_unreachable(uint32_t connection, const char *why) {
    tickwire_route_unreachable(client, &(tickwire_route){.connection = connection}, why);
}

EXPORT(isNeeded) int web_is_needed(uint32_t connection) {
    return tickwire_route_is_needed(client, &(tickwire_route){.connection = connection});
}
