/* Creating a client, and passing the public calls to its parts. */
#include "client.h"

#include <sodium.h>
#include <stdlib.h>

enum { DAY_MS = 24 * 60 * 60 * 1000, MOST_MESSAGE_BYTES = 8 << 20 };

static uint32_t or_default(uint32_t value, uint32_t fallback) {
    return value > 0 ? value : fallback;
}

static bool is_name(const char *name, size_t most_characters) {
    size_t characters = 0;
    for (const char *at = name; at && *at; at++) {
        characters += (*at & 0xC0) != 0x80;
    }
    return characters > 0 && characters <= most_characters && strlen(name) <= 4 * most_characters;
}

static bool is_timeout(uint32_t ms) {
    return ms == 0 || (ms >= 10 && ms <= DAY_MS);
}

static tickwire_result check_channels(const tickwire_config *config) {
    for (uint32_t i = 0; i < config->channel_count; i++) {
        const tickwire_channel *channel = &config->channels[i];
        if (!is_name(channel->name, 32) || (uint32_t)channel->mode > TICKWIRE_LATEST ||
            (uint32_t)channel->priority > 7) {
            return TICKWIRE_BAD_CHANNEL;
        }
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(config->channels[earlier].name, channel->name) == 0) {
                return TICKWIRE_BAD_CHANNEL;
            }
        }
        if (channel->time_to_live_ms > DAY_MS) {
            return TICKWIRE_BAD_TIME;
        }
    }
    return TICKWIRE_OK;
}

static tickwire_result check(const tickwire_config *config, const tickwire_ticket *ticket) {
    if (!config || !ticket || (config->channel_count > 0 && !config->channels) ||
        (config->join_payload_bytes > 0 && !config->join_payload)) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    if (!is_name(config->protocol, 64) || config->channel_count > TICKWIRE_MAX_CHANNELS) {
        return TICKWIRE_BAD_PROTOCOL;
    }
    if (config->max_message_bytes > MOST_MESSAGE_BYTES || config->window_blocks > 32768 ||
        or_default(config->window_blocks, 32) < 32) {
        return TICKWIRE_BAD_LIMIT;
    }
    if (!is_timeout(config->connect_timeout_ms) || !is_timeout(config->idle_timeout_ms) ||
        !is_timeout(config->close_timeout_ms)) {
        return TICKWIRE_BAD_TIME;
    }
    if ((uint32_t)ticket->trust > TICKWIRE_PLAINTEXT || (ticket->token_bytes > 0 && ticket->trust != TICKWIRE_PINNED)) {
        return TICKWIRE_UNSUPPORTED_TICKET;
    }
    if ((uint64_t)config->join_payload_bytes + ticket->token_bytes > TICKWIRE_MAX_JOIN_BYTES) {
        return TICKWIRE_JOIN_TOO_LARGE;
    }
    return check_channels(config);
}

static void hash_name(crypto_hash_sha256_state *state, const char *name) {
    size_t length = strlen(name);
    crypto_hash_sha256_update(state, (uint8_t[]){(uint8_t)(length >> 8), (uint8_t)length}, 2);
    crypto_hash_sha256_update(state, (const uint8_t *)name, length);
}

static void hash_protocol(const tickwire_config *config, uint8_t *hash) {
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    hash_name(&state, config->protocol);
    crypto_hash_sha256_update(&state, (uint8_t[]){(uint8_t)config->channel_count}, 1);
    for (uint32_t i = 0; i < config->channel_count; i++) {
        crypto_hash_sha256_update(&state, (uint8_t[]){(uint8_t)config->channels[i].mode}, 1);
        hash_name(&state, config->channels[i].name);
    }
    crypto_hash_sha256_final(&state, hash);
}

static void configure(tickwire_client *c, const tickwire_config *config, const tickwire_ticket *ticket) {
    static const tickwire_channel FOR_TRANSFERS[] = {
        [TW_CONTROL_CHANNEL] = {"control", TICKWIRE_UNRELIABLE, 7, 0, 0},
        [TW_MANIFEST_CHANNEL] = {"manifest", TICKWIRE_RELIABLE, 7, 0, 0},
        [TW_BULK_CHANNEL] = {"bulk", TICKWIRE_UNRELIABLE, 0, 0, 0},
    };
    c->game_channels = config->channel_count;
    c->channel_count = c->game_channels + TW_TRANSFER_CHANNELS;
    for (uint32_t i = 0; i < c->channel_count; i++) {
        tickwire_channel given = i < c->game_channels ? config->channels[i] : FOR_TRANSFERS[i - c->game_channels];
        c->channels[i] = (tw_channel){.mode = (tickwire_mode)given.mode,
                                      .priority = given.priority,
                                      .life_ns = given.time_to_live_ms * TW_MS,
                                      .repeats = !given.without_repeats};
    }
    c->tag_bytes = ticket->trust == TICKWIRE_PLAINTEXT ? TW_PLAIN_TAG_BYTES : TW_TAG_BYTES;
    c->block_bytes = TICKWIRE_MAX_DATAGRAM_BYTES - TW_HEADER_BYTES - TW_BLOCK_HEADER_BYTES - c->tag_bytes;
    c->max_message_bytes = or_default(config->max_message_bytes, 256 << 10);
    c->window_blocks = tw_max(or_default(config->window_blocks, 512), 2 * tw_blocks_for(c, c->max_message_bytes));
    c->idle_timeout_ns = or_default(config->idle_timeout_ms, 10000) * TW_MS;
    c->close_timeout_ns = or_default(config->close_timeout_ms, 5000) * TW_MS;

    tw_handshake *handshake = &c->handshake;
    tw_writer payload = tw_write_to(handshake->payload, sizeof handshake->payload);
    tw_put_bytes(&payload, config->join_payload, config->join_payload_bytes);
    handshake->payload_bytes = payload.length;
    handshake->ticket = *ticket;
    handshake->began_ns = c->now_ns;
    handshake->waiting_since_ns = c->now_ns;
    handshake->timeout_ns = or_default(config->connect_timeout_ms, 10000) * TW_MS;
    handshake->unreachable_ns = TICKWIRE_NEVER;
    hash_protocol(config, handshake->protocol_hash);
}

/* Each channel may hold a window of blocks in each direction, so none can starve another. */
static bool take_memory(tickwire_client *c) {
    size_t window = (size_t)c->window_blocks;
    size_t block_count = 2 * window * c->channel_count;
    tw_block **slots = calloc(window * c->channel_count, sizeof(tw_block *));
    c->channels[0].in.slots = slots;
    c->inbox.arrived = calloc(window, sizeof(bool));
    c->inbox.joined = malloc(c->max_message_bytes);
    c->downloads.bitmaps = malloc((size_t)TW_DOWNLOADS * TW_BITMAP_BYTES);
    c->blocks = block_count <= SIZE_MAX / sizeof(tw_block) ? malloc(block_count * sizeof(tw_block)) : NULL;
    if (!slots || !c->inbox.arrived || !c->inbox.joined || !c->downloads.bitmaps || !c->blocks) {
        return false;
    }
    c->pool = (tw_pool){NULL, c->blocks, c->blocks + block_count};
    for (uint32_t i = 0; i < c->channel_count; i++) {
        c->channels[i].in.slots = slots + i * window;
    }
    return true;
}

tickwire_result tickwire_create(tickwire_client **client, const tickwire_config *config, const tickwire_ticket *ticket,
                                int64_t now_ns) {
    if (!client) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    *client = NULL;
    tickwire_result result = check(config, ticket);
    if (result != TICKWIRE_OK) {
        return result;
    }
    if (sodium_init() < 0) {
        return TICKWIRE_NO_CRYPTO;
    }
    tickwire_client *c = calloc(1, sizeof *c);
    if (!c) {
        return TICKWIRE_NO_MEMORY;
    }
    c->now_ns = now_ns;
    configure(c, config, ticket);
    if (!take_memory(c)) {
        tickwire_destroy(c);
        return TICKWIRE_NO_MEMORY;
    }
    tw_absence_start(c);
    tw_handshake_start(c);
    *client = c;
    return TICKWIRE_OK;
}

void tickwire_destroy(tickwire_client *client) {
    if (client) {
        free(client->channels[0].in.slots);
        free(client->inbox.arrived);
        free(client->inbox.joined);
        free(client->downloads.bitmaps);
        free(client->blocks);
        sodium_memzero(client, sizeof *client);
        free(client);
    }
}

tickwire_result tickwire_send(tickwire_client *client, uint32_t channel, const void *data, size_t bytes) {
    return tickwire_send_with(client, channel, data, bytes, TICKWIRE_NO_RECEIPT, 0);
}

tickwire_result tickwire_send_with(tickwire_client *client, uint32_t channel, const void *data, size_t bytes,
                                   int64_t tag, uint32_t time_to_live_ms) {
    if (!client || (bytes > 0 && !data)) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    if (channel >= client->game_channels) {
        return TICKWIRE_NO_SUCH_CHANNEL;
    }
    if (time_to_live_ms > DAY_MS) {
        return TICKWIRE_BAD_TIME;
    }
    if (client->state != TW_OPEN && !(client->state == TW_DRAINING && client->inbox.answering)) {
        return TICKWIRE_NOT_OPEN;
    }
    int64_t life_ns = time_to_live_ms > 0 ? time_to_live_ms * TW_MS : client->channels[channel].life_ns;
    return tw_outbox_add(client, channel, tw_read_from(data, bytes), tag, life_ns);
}

int tickwire_poll(tickwire_client *client, tickwire_event *event) {
    *event = (tickwire_event){.type = TICKWIRE_EVENT_OPEN};
    if (client->opened && !client->open_told) {
        client->open_told = true;
        return 1;
    }
    for (;;) {
        if (tw_downloads_next(client, event) || tw_outbox_next_receipt(client, event)) {
            return 1;
        }
        if (!tw_inbox_next(client, event)) {
            return tw_downloads_next_when_idle(client, event) || tw_closing_next(client, event);
        }
        if (event->channel < client->game_channels) {
            return 1;
        }
        tw_downloads_read(client, tw_read_from(event->data, event->bytes));
    }
}

void tickwire_get_stats(const tickwire_client *client, tickwire_stats *stats) {
    *stats = client->stats;
    if (client->opened) {
        stats->rtt_ns = client->path.rtt_ns;
        stats->jitter_ns = client->path.jitter_ns;
        stats->loss = client->path.loss;
        stats->pace_bytes_per_second = (uint64_t)tw_path_bytes_per_second(&client->path);
        stats->max_message_bytes = (uint32_t)client->max_message_bytes;
        stats->capabilities = client->capabilities;
    }
}

static bool read_datagram(tickwire_client *c, const uint8_t *datagram, size_t bytes, int64_t arrival_ns) {
    if (bytes == 0 || bytes > TICKWIRE_MAX_DATAGRAM_BYTES) {
        return false;
    }
    if (datagram[0] < TW_HELLO) {
        return c->opened && tw_session_read(c, datagram, bytes, arrival_ns);
    }
    tw_reader in = tw_read_from(datagram, bytes);
    if (c->state == TW_ENDED || !tw_strip_checksum(&in)) {
        return false;
    }
    uint8_t type = (uint8_t)tw_get(&in, 1);
    uint8_t version = (uint8_t)tw_get(&in, 1);
    return c->opened ? version == TW_WIRE_VERSION && tw_restart_read(c, type, &in)
                     : tw_handshake_read(c, type, version, &in, arrival_ns);
}

tickwire_result tickwire_input(tickwire_client *client, const void *datagram, size_t bytes, int64_t arrival_ns) {
    if (!client || !datagram) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    client->now_ns = tw_max(client->now_ns, arrival_ns);
    if (!read_datagram(client, datagram, bytes, arrival_ns)) {
        client->stats.datagrams_dropped++;
        return TICKWIRE_DROPPED;
    }
    client->stats.datagrams_received++;
    client->stats.bytes_received += bytes;
    return TICKWIRE_OK;
}

void tickwire_advance(tickwire_client *client, int64_t now_ns) {
    tw_set_time(client, now_ns);
    client->inbox.answering = false;
    if (client->state == TW_CONNECTING) {
        tw_handshake_advance(client);
    } else if (client->opened) {
        tw_session_advance(client);
    }
    tw_absence_on_idle(client);
}

size_t tickwire_output(tickwire_client *client, uint8_t datagram[TICKWIRE_MAX_DATAGRAM_BYTES], int64_t now_ns) {
    tw_set_time(client, now_ns);
    size_t bytes = 0;
    if (client->state == TW_CONNECTING) {
        bytes = tw_handshake_write(client, datagram);
    } else if (client->opened) {
        bytes = tw_restart_write(client, datagram);
        bytes = bytes > 0 ? bytes : tw_session_write(client, datagram);
    }
    if (bytes == 0) {
        tw_absence_on_idle(client);
    }
    client->stats.datagrams_sent += bytes > 0;
    client->stats.bytes_sent += bytes;
    return bytes;
}

int64_t tickwire_due_ns(const tickwire_client *client) {
    if (client->state == TW_CONNECTING) {
        return tw_handshake_due_ns(client);
    }
    return client->opened ? tw_session_due_ns(client) : TICKWIRE_NEVER;
}

void tickwire_moved(tickwire_client *client) {
    if (client->state == TW_CONNECTING) { /* A cookie is good for one address. */
        tw_handshake_start(client);
    }
    client->session.ping_due_ns = client->now_ns;
}
