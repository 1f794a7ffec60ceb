/* Creating and freeing a client and its connections. */
#include "client.h"

#include <sodium.h>
#include <stdlib.h>

enum { MOST_MESSAGE_BYTES = 8 << 20 };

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
    return ms == 0 || (ms >= 10 && ms <= TW_DAY_MS);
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
        if (channel->time_to_live_ms > TW_DAY_MS) {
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
    return check_channels(config);
}

static tickwire_result check_ticket(const tickwire_ticket *ticket, size_t payload_bytes) {
    if ((uint32_t)ticket->trust > TICKWIRE_PLAINTEXT || (ticket->token_bytes > 0 && ticket->trust != TICKWIRE_PINNED)) {
        return TICKWIRE_UNSUPPORTED_TICKET;
    }
    bool fits =
        payload_bytes <= TICKWIRE_MAX_JOIN_BYTES && payload_bytes + ticket->token_bytes <= TICKWIRE_MAX_JOIN_BYTES;
    return fits ? TICKWIRE_OK : TICKWIRE_JOIN_TOO_LARGE;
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

static void configure(tw_connection *c, const tickwire_ticket *ticket, tw_reader join_payload) {
    static const tickwire_channel FOR_TRANSFERS[] = {
        [TW_CONTROL_CHANNEL] = {"control", TICKWIRE_UNRELIABLE, 7, 0, 0},
        [TW_MANIFEST_CHANNEL] = {"manifest", TICKWIRE_RELIABLE, 7, 0, 0},
        [TW_BULK_CHANNEL] = {"bulk", TICKWIRE_UNRELIABLE, 0, 0, 0},
    };
    const tickwire_config *config = &c->client->config;
    c->port = ticket->port;
    memcpy(c->host, ticket->host, sizeof c->host - 1);
    c->game_channels = config->channel_count;
    c->channel_count = c->game_channels + TW_TRANSFER_CHANNELS;
    for (uint32_t i = 0; i < c->channel_count; i++) {
        tickwire_channel given = i < c->game_channels ? config->channels[i] : FOR_TRANSFERS[i - c->game_channels];
        c->channels[i] = (tw_channel){.mode = (tickwire_mode)given.mode,
                                      .priority = given.priority,
                                      .life_ns = given.time_to_live_ms * TW_MS,
                                      .repeats = !given.without_repeats,
                                      .out.delivered_tag = TICKWIRE_NO_RECEIPT};
    }
    c->tag_bytes = ticket->trust == TICKWIRE_PLAINTEXT ? TW_PLAIN_TAG_BYTES : TW_TAG_BYTES;
    c->block_bytes = TICKWIRE_MAX_DATAGRAM_BYTES - TW_HEADER_BYTES - TW_BLOCK_HEADER_BYTES - c->tag_bytes;
    c->max_message_bytes = or_default(config->max_message_bytes, 256 << 10);
    c->window_blocks = tw_max(or_default(config->window_blocks, 512), 2 * tw_blocks_for(c, c->max_message_bytes));
    c->idle_timeout_ns = or_default(config->idle_timeout_ms, 10000) * TW_MS;
    c->close_timeout_ns = or_default(config->close_timeout_ms, 5000) * TW_MS;

    tw_handshake *handshake = &c->handshake;
    tw_writer payload = tw_write_to(handshake->payload, sizeof handshake->payload);
    tw_put_bytes(&payload, join_payload.at, join_payload.left);
    handshake->payload_bytes = payload.length;
    handshake->ticket = *ticket;
    handshake->began_ns = c->now_ns;
    handshake->waiting_since_ns = c->now_ns;
    handshake->timeout_ns = or_default(config->connect_timeout_ms, 10000) * TW_MS;
    handshake->unreachable_ns = TICKWIRE_NEVER;
}

/* Each channel may hold a window of blocks in each direction, so none can starve another. */
static bool take_memory(tw_connection *c) {
    size_t window = (size_t)c->window_blocks;
    assert(window * c->channel_count > 0);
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

static void free_connection(tw_connection *c) {
    free(c->channels[0].in.slots);
    free(c->inbox.arrived);
    free(c->inbox.joined);
    free(c->downloads.bitmaps);
    free(c->blocks);
    sodium_memzero(c, sizeof *c);
    free(c);
}

tickwire_result tw_client_connect(tickwire_client *client, const tickwire_ticket *ticket, tw_reader payload,
                                  int64_t now_ns, tw_connection **added) {
    tickwire_result result = check_ticket(ticket, payload.left);
    if (result != TICKWIRE_OK) {
        return result;
    }
    tw_connection *c = calloc(1, sizeof *c);
    if (!c) {
        return TICKWIRE_NO_MEMORY;
    }
    c->client = client;
    c->now_ns = now_ns;
    configure(c, ticket, payload);
    if (!take_memory(c)) {
        free_connection(c);
        return TICKWIRE_NO_MEMORY;
    }
    c->number = client->next_number++;
    c->search.owed_ns = TICKWIRE_NEVER;
    tw_absence_start(c);
    tw_handshake_start(c);
    tw_connection **end = &client->oldest;
    while (*end) {
        end = &(*end)->newer;
    }
    *added = *end = c;
    return TICKWIRE_OK;
}

void tw_client_prune(tickwire_client *client) {
    for (tw_connection **link = &client->oldest; *link;) {
        tw_connection *c = *link;
        if (c != client->present && tw_closing_is_over(c)) {
            *link = c->newer;
            free_connection(c);
        } else {
            link = &c->newer;
        }
    }
}

tw_connection *tw_client_find(const tickwire_client *client, uint32_t number) {
    tw_connection *c = client->oldest;
    while (c && c->number != number) {
        c = c->newer;
    }
    return c;
}

/* A redirect needs the settings again, when the caller's own may be gone. */
static void keep_config(tickwire_client *client, const tickwire_config *config) {
    hash_protocol(config, client->protocol_hash);
    for (uint32_t i = 0; i < config->channel_count; i++) {
        client->channels[i] = config->channels[i];
        client->channels[i].name = NULL;
    }
    client->config = *config;
    client->config.protocol = client->config.join_payload = NULL;
    client->config.channels = client->channels;
    client->max_datagram_bytes = TICKWIRE_MAX_DATAGRAM_BYTES;
    client->max_repeats = TW_MOST_REPEATS;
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
    tickwire_client *made = calloc(1, sizeof *made);
    if (!made) {
        return TICKWIRE_NO_MEMORY;
    }
    keep_config(made, config);
    tw_reader payload = tw_read_from(config->join_payload, config->join_payload_bytes);
    result = tw_client_connect(made, ticket, payload, now_ns, &made->present);
    if (result == TICKWIRE_OK) {
        *client = made;
    } else {
        free(made);
    }
    return result;
}

void tickwire_destroy(tickwire_client *client) {
    while (client && client->oldest) {
        tw_connection *c = client->oldest;
        client->oldest = c->newer;
        free_connection(c);
    }
    free(client);
}
