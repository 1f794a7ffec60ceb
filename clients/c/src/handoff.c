/*
 * The game's calls. To the game a client is one session, which each redirect that it follows hands to a new connection.
 * The switch is made by the poll that tells of it, so the game knows which of its messages went where.
 */
#include "client.h"

#include <sodium.h>
#include <stdio.h>

/* A redirect waits while this many are in memory, so that no chain of servers can take more. */
enum { MOST_CONNECTIONS = 4 };

tickwire_result tickwire_send_on(tickwire_client *client, uint32_t connection, uint32_t channel, const void *data,
                                 size_t bytes, int64_t tag, uint32_t time_to_live_ms) {
    if (!client || (bytes > 0 && !data)) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    if (channel >= client->config.channel_count) {
        return TICKWIRE_NO_SUCH_CHANNEL;
    }
    if (time_to_live_ms > TW_DAY_MS) {
        return TICKWIRE_BAD_TIME;
    }
    tw_connection *c = tw_client_find(client, connection);
    if (!c || c == client->joining) {
        return TICKWIRE_NOT_OPEN;
    }
    return tw_connection_send(c, channel, tw_read_from(data, bytes), tag, time_to_live_ms * TW_MS);
}

tickwire_result tickwire_send_with(tickwire_client *client, uint32_t channel, const void *data, size_t bytes,
                                   int64_t tag, uint32_t time_to_live_ms) {
    return tickwire_send_on(client, client ? client->present->number : 0, channel, data, bytes, tag, time_to_live_ms);
}

tickwire_result tickwire_send(tickwire_client *client, uint32_t channel, const void *data, size_t bytes) {
    return tickwire_send_with(client, channel, data, bytes, TICKWIRE_NO_RECEIPT, 0);
}

int64_t tickwire_delivered_tag(const tickwire_client *client, uint32_t channel) {
    const tw_connection *c = client->present;
    return channel < c->game_channels ? c->channels[channel].out.delivered_tag : TICKWIRE_NO_RECEIPT;
}

tickwire_result tickwire_accept(tickwire_client *client, void *buffer, size_t capacity) {
    return client ? tw_downloads_accept(client->present, buffer, capacity) : TICKWIRE_NULL_ARGUMENT;
}

tickwire_result tickwire_abort(tickwire_client *client, uint32_t transfer) {
    return client ? tw_downloads_abort(client->present, transfer) : TICKWIRE_NULL_ARGUMENT;
}

int tickwire_server_clock(tickwire_client *client, int64_t now_ns, tickwire_clock *clock) {
    client->wants_clock = true;
    return tw_clock_read(&client->present->clock, now_ns, clock);
}

void tickwire_get_stats(const tickwire_client *client, tickwire_stats *stats) {
    const tw_connection *c = client->present;
    *stats = c->stats;
    if (c->opened) {
        stats->rtt_ns = c->path.rtt_ns;
        stats->jitter_ns = c->path.jitter_ns;
        stats->clock_offset_ns = tw_clock_offset_ns(&c->clock, c->now_ns);
        stats->loss = c->path.loss;
        stats->pace_bytes_per_second = (uint64_t)tw_path_bytes_per_second(&c->path);
        stats->max_message_bytes = (uint32_t)c->max_message_bytes;
        stats->capabilities = c->capabilities;
    }
}

/* A player who has left or been kicked must not turn up at another server. */
static bool may_switch(const tickwire_client *client) {
    return !client->closed && !client->present->closing.kicked;
}

static void give_up_unwanted_join(tickwire_client *client) {
    if (client->joining && client->joining->state != TW_ENDED && !may_switch(client)) {
        tw_quit(client->joining, "the connection that was redirected has been closed");
    }
}

void tickwire_close(tickwire_client *client, const char *reason) {
    client->closed = true;
    give_up_unwanted_join(client);
    tw_close(client->present, reason);
}

void tickwire_quit(tickwire_client *client, const char *reason) {
    client->closed = true;
    for (tw_connection *c = client->oldest; c; c = c->newer) {
        tw_quit(c, reason);
    }
}

tickwire_result tickwire_follow(tickwire_client *client, const tickwire_ticket *ticket, const void *join_payload,
                                size_t join_payload_bytes, uint32_t *connection) {
    if (!client || (join_payload_bytes > 0 && !join_payload)) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    tw_connection *old = client->present;
    if (old->redirect.state != TW_ASKED) {
        return TICKWIRE_NO_SUCH_REDIRECT;
    }
    if (!client->routed) {
        return TICKWIRE_NOT_ROUTED;
    }
    tickwire_ticket offered;
    tickwire_ticket_parse(&offered, old->redirect.text);
    tickwire_result result =
        tw_client_connect(client, ticket ? ticket : &offered, tw_read_from(join_payload, join_payload_bytes),
                          old->now_ns, &client->joining);
    sodium_memzero(&offered, sizeof offered);
    if (result == TICKWIRE_OK) {
        old->redirect.state = TW_FOLLOWING;
        if (connection) {
            *connection = client->joining->number;
        }
        give_up_unwanted_join(client);
    }
    return result;
}

tickwire_result tickwire_decline(tickwire_client *client, const char *reason) {
    if (!client) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    if (client->present->redirect.state != TW_ASKED) {
        return TICKWIRE_NO_SUCH_REDIRECT;
    }
    tw_redirect_fail(client->present, TICKWIRE_CLOSED, reason);
    return TICKWIRE_OK;
}

static bool can_switch(const tickwire_client *client) {
    return client->joining && client->joining->opened && may_switch(client);
}

static bool finish_join(tickwire_client *client, tickwire_event *event) {
    tw_connection *old = client->present;
    tw_connection *joined = client->joining;
    if (can_switch(client)) {
        char reason[TW_TEXT_CAPACITY + 16];
        (void)snprintf(reason, sizeof reason, "to %s port %u", joined->host, (unsigned)joined->port);
        old->redirect.state = TW_SWITCHED;
        tw_close(old, reason);
        joined->open_told = true;
        client->present = joined;
        *event = (tickwire_event){.type = TICKWIRE_EVENT_SWITCHED};
    } else if (tw_closing_next(joined, TICKWIRE_EVENT_STAYED, event)) {
        tw_redirect_fail(old, joined->closing.cause, joined->closing.text);
    } else {
        return false;
    }
    client->joining = NULL;
    client->polled_number = joined->number;
    return true;
}

static bool ask(tw_connection *c, tickwire_event *event) {
    c->redirect.state = TW_ASKED;
    *event = (tickwire_event){.type = TICKWIRE_EVENT_REDIRECT,
                              .data = (const uint8_t *)c->redirect.text,
                              .bytes = (uint32_t)c->redirect.text_bytes};
    return true;
}

/* Older connections go first, so that all that the old server has said so far comes before a switch. */
static bool next_event(tickwire_client *client, tickwire_event *event) {
    tw_connection *present = client->present;
    bool all_left = true;
    int count = 0;
    for (tw_connection *c = client->oldest; c; c = c->newer, count++) {
        if (c != client->joining && !c->closing.told) {
            client->polled_number = c->number;
            if (tw_connection_next(c, event) || (c != present && tw_closing_next(c, TICKWIRE_EVENT_LEFT, event))) {
                return true;
            }
            all_left &= c == present;
        }
    }
    client->polled_number = present->number;
    if (client->joining) {
        return finish_join(client, event);
    }
    if (present->redirect.state == TW_UNTOLD && may_switch(client)) {
        return count < MOST_CONNECTIONS && ask(present, event);
    }
    return all_left && tw_closing_next(present, TICKWIRE_EVENT_CLOSE, event);
}

int tickwire_poll(tickwire_client *client, tickwire_event *event) {
    *event = (tickwire_event){.type = TICKWIRE_EVENT_OPEN};
    tw_client_prune(client);
    tickwire_decline(client, "the client's game did not follow");
    give_up_unwanted_join(client);
    client->present->downloads.leaving = can_switch(client);
    return next_event(client, event);
}

uint32_t tickwire_event_connection(const tickwire_client *client) {
    return client->polled_number;
}
