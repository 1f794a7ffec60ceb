/* Tickets, keys and addresses, from their text. */
#include "bytes.h"
#include "tickwire.h"
#include "wire.h"

#include <sodium.h>

enum { ENCRYPTED = 1, PINNED = 2, ASKS_FOR_AES = 4 };

_Static_assert(sizeof(tickwire_ticket) == 1320, "the C# binding makes room for a ticket by this number");

static const char WHITE_SPACE[] = " \t\r\n";

static bool skip(const char **text, const char *prefix) {
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool skip_kind(const char **text, const char *prefix) {
    skip(text, "\xEF\xBB\xBF");
    *text += strspn(*text, WHITE_SPACE);
    return skip(text, prefix);
}

/* Returns a reader that has failed unless the text is base64url with a good checksum. */
static tw_reader decode(const char *text, uint8_t *buffer, size_t capacity) {
    tw_reader in = tw_read_from(buffer, 0);
    in.failed = sodium_base642bin(buffer, capacity, text, strlen(text), WHITE_SPACE, &in.left, NULL,
                                  sodium_base64_VARIANT_URLSAFE_NO_PADDING) != 0 ||
                !tw_strip_checksum(&in);
    return in;
}

static tickwire_result set_address(tickwire_ticket *ticket, const char *host, size_t length, uint64_t port) {
    if (length == 0 || length >= sizeof ticket->host || port == 0 || port > UINT16_MAX) {
        return TICKWIRE_BAD_ADDRESS;
    }
    for (size_t i = 0; i < length; i++) {
        if ((uint8_t)host[i] <= ' ') {
            return TICKWIRE_BAD_ADDRESS;
        }
    }
    tw_copy_text(ticket->host, sizeof ticket->host, host, length);
    ticket->port = (uint16_t)port;
    return TICKWIRE_OK;
}

static bool is_gateway_url(tw_reader url) {
    static const char SCHEME[] = "https://";
    const uint8_t *scheme = tw_take(&url, sizeof SCHEME - 1);
    bool sound = scheme && memcmp(scheme, SCHEME, sizeof SCHEME - 1) == 0 && url.left > 0 && !strchr("/:", *url.at);
    for (size_t i = 0; sound && i < url.left; i++) {
        sound = url.at[i] > ' ' && url.at[i] <= '~' && !strchr("?#@", url.at[i]);
    }
    return sound;
}

static tickwire_result read_gateway(tickwire_gateway *gateway, tw_reader in) {
    if (in.left == 0) {
        return TICKWIRE_OK;
    }
    tw_reader url = tw_get_field(&in, 2);
    tw_reader hashes = tw_get_field(&in, 2);
    if (in.failed || hashes.left % sizeof gateway->hashes[0] != 0) {
        return TICKWIRE_DAMAGED_TEXT;
    }
    if (url.left == 0) {
        return TICKWIRE_OK;
    }
    if (url.left >= sizeof gateway->url || !is_gateway_url(url) || hashes.left > sizeof gateway->hashes) {
        return TICKWIRE_BAD_GATEWAY;
    }
    memcpy(gateway->url, url.at, url.left);
    memcpy(gateway->hashes, hashes.at, hashes.left);
    gateway->hash_count = (uint32_t)(hashes.left / sizeof gateway->hashes[0]);
    return TICKWIRE_OK;
}

static tickwire_result read_ticket(tickwire_ticket *ticket, tickwire_gateway *gateway, tw_reader in) {
    uint64_t flags = tw_get(&in, 1);
    tw_reader host = tw_get_field(&in, 2);
    uint64_t port = tw_get(&in, 2);
    const uint8_t *key = flags & PINNED ? tw_take(&in, sizeof ticket->server_key) : NULL;
    tw_reader token = tw_get_field(&in, 2);
    if (in.failed || token.left > sizeof ticket->token) {
        return TICKWIRE_DAMAGED_TEXT;
    }
    /* A token is a secret, which only the pinned server may see. AES-GCM is a wish that the client may pass over. */
    if (flags > (ENCRYPTED | PINNED | ASKS_FOR_AES) || (key && !(flags & ENCRYPTED)) || (token.left > 0 && !key)) {
        return TICKWIRE_UNSUPPORTED_TICKET;
    }
    ticket->trust = key ? TICKWIRE_PINNED : flags & ENCRYPTED ? TICKWIRE_ANY_SERVER : TICKWIRE_PLAINTEXT;
    if (key) {
        memcpy(ticket->server_key, key, sizeof ticket->server_key);
        memcpy(ticket->token, token.at, token.left);
        ticket->token_bytes = (uint16_t)token.left;
    }
    tickwire_result result = set_address(ticket, (const char *)host.at, host.left, port);
    return result == TICKWIRE_OK ? read_gateway(gateway, in) : result;
}

static tickwire_result parse(tickwire_ticket *ticket, tickwire_gateway *gateway, const char *text) {
    if (!ticket || !gateway || !text) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    memset(ticket, 0, sizeof *ticket);
    memset(gateway, 0, sizeof *gateway);
    if (!skip_kind(&text, "tw1-ticket-")) {
        return TICKWIRE_NOT_A_TICKET;
    }
    uint8_t buffer[TW_MAX_TICKET_BYTES * 3 / 4];
    tickwire_result result = read_ticket(ticket, gateway, decode(text, buffer, sizeof buffer));
    sodium_memzero(buffer, sizeof buffer);
    return result;
}

tickwire_result tickwire_ticket_parse(tickwire_ticket *ticket, const char *text) {
    tickwire_gateway gateway;
    return parse(ticket, &gateway, text);
}

tickwire_result tickwire_gateway_parse(tickwire_gateway *gateway, const char *ticket_text) {
    tickwire_ticket ticket;
    tickwire_result result = parse(&ticket, gateway, ticket_text);
    sodium_memzero(&ticket, sizeof ticket);
    return result;
}

tickwire_result tickwire_ticket_redirect(tickwire_ticket *ticket, const char *address) {
    if (!ticket || !address) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    bool bracketed = skip(&address, "[");
    size_t host_length = strcspn(address, bracketed ? "]" : ":");
    const char *digit = address + host_length;
    if (!skip(&digit, bracketed ? "]:" : ":")) {
        return TICKWIRE_BAD_ADDRESS;
    }
    uint64_t port = 0;
    for (; *digit >= '0' && *digit <= '9' && port <= UINT16_MAX; digit++) {
        port = 10 * port + (uint64_t)(*digit - '0');
    }
    return *digit ? TICKWIRE_BAD_ADDRESS : set_address(ticket, address, host_length, port);
}

tickwire_result tickwire_ticket_make(tickwire_ticket *ticket, const char *address, tickwire_trust trust,
                                     const char *server_key) {
    if (!ticket || (trust == TICKWIRE_PINNED && !server_key)) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    memset(ticket, 0, sizeof *ticket);
    if ((unsigned)trust > TICKWIRE_PLAINTEXT || (trust != TICKWIRE_PINNED && server_key)) {
        return TICKWIRE_UNSUPPORTED_TICKET;
    }
    ticket->trust = (int32_t)trust;
    if (server_key) {
        if (!skip_kind(&server_key, "tw1-server-public-")) {
            return TICKWIRE_NOT_A_PUBLIC_KEY;
        }
        uint8_t buffer[sizeof ticket->server_key + 4];
        tw_reader key = decode(server_key, buffer, sizeof buffer);
        if (key.failed || key.left != sizeof ticket->server_key) {
            return TICKWIRE_DAMAGED_TEXT;
        }
        memcpy(ticket->server_key, buffer, key.left);
    }
    return tickwire_ticket_redirect(ticket, address);
}
