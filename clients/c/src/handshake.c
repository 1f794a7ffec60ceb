#include "client.h"

#include <sodium.h>

#define FIRST_GAP_NS (100 * TW_MS)
#define LONGEST_GAP_NS (400 * TW_MS)
#define BAD_NEWS_WAIT_NS (250 * TW_MS)
#define UNREACHABLE_WAIT_NS (300 * TW_MS)

enum { HELLO_BYTES = 128, COOKIE_BYTES = 26, PROLOGUE_BYTES = 36, PROTOCOL_HASH_BYTES = 16, LAST_REFUSAL = 8 };

void tw_put_packet_header(tw_writer *out, uint8_t type, uint64_t nonce) {
    tw_put(out, 1, type);
    tw_put(out, 1, TW_WIRE_VERSION);
    tw_put(out, 8, (int64_t)nonce);
}

void tw_handshake_start(tw_connection *c) {
    tw_handshake *h = &c->handshake;
    randombytes_buf(&h->nonce, sizeof h->nonce);
    c->session.local_id = randombytes_random();
    h->join_bytes = 0;
    h->due_ns = c->now_ns;
    h->gap_ns = FIRST_GAP_NS;
    h->bad_news_due_ns = TICKWIRE_NEVER;
}

/* Anyone on the path can forge bad news, so the real server gets time to say otherwise. */
static bool note_bad_news(tw_connection *c, tickwire_cause cause, const char *text) {
    tw_handshake *h = &c->handshake;
    h->bad_news_due_ns = tw_min(h->bad_news_due_ns, c->now_ns + BAD_NEWS_WAIT_NS);
    h->bad_cause = cause;
    h->bad_text = text;
    return true;
}

static void write_join_body(const tw_connection *c, tw_writer *out) {
    const tw_handshake *h = &c->handshake;
    tw_put(out, 4, c->session.local_id);
    tw_put(out, 4, (int64_t)c->max_message_bytes);
    tw_put(out, 4, c->window_blocks);
    tw_put(out, 8, c->idle_timeout_ns);
    tw_put(out, 4, h->rtt_ns / TW_US);
    tw_put(out, 1, TW_CAPABILITIES);
    tw_put_bytes(out, c->client->protocol_hash, PROTOCOL_HASH_BYTES);
    tw_put_field(out, 2, h->ticket.token, h->ticket.token_bytes);
    tw_put_field(out, 2, h->payload, h->payload_bytes);
    tw_put(out, 2, TICKWIRE_MAX_DATAGRAM_BYTES);
    for (int extension = 1; extension <= TW_EXTENSIONS; extension++) {
        tw_put(out, 1, extension);
        tw_put(out, 1, 0);
    }
}

static bool make_join(tw_connection *c, const uint8_t *cookie, const uint8_t *server_key) {
    tw_handshake *h = &c->handshake;
    tw_writer join = tw_write_to(h->join, sizeof h->join);
    tw_put_packet_header(&join, TW_JOIN, h->nonce);
    tw_put_bytes(&join, cookie, COOKIE_BYTES);
    if (h->ticket.trust == TICKWIRE_PLAINTEXT) {
        write_join_body(c, &join);
    } else {
        uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
        tw_writer body = tw_write_to(bytes, sizeof bytes);
        write_join_body(c, &body);
        bool written = tw_noise_write(&h->noise, server_key, &body, &join);
        sodium_memzero(bytes, sizeof bytes);
        if (!written) {
            return false;
        }
    }
    tw_put_checksum(&join);
    h->join_bytes = join.length;
    h->due_ns = c->now_ns;
    h->gap_ns = tw_max(FIRST_GAP_NS, h->rtt_ns * 3 / 2);
    h->bad_news_due_ns = TICKWIRE_NEVER;
    return true;
}

static bool read_cookie(tw_connection *c, tw_reader *in, int64_t arrival_ns) {
    tw_handshake *h = &c->handshake;
    const uint8_t *cookie = tw_take(in, COOKIE_BYTES);
    uint64_t stamp = tw_get(in, 8);
    tw_take(in, 2); /* The server's datagram size matters only to a client that wants more than the least. */
    bool encrypted = tw_get(in, 1) != 0;
    const uint8_t *key = tw_take(in, TW_KEY_BYTES);
    if (in->failed || stamp > (uint64_t)(c->now_ns - h->began_ns) ||
        (cookie[0] << 8 | cookie[1]) != TICKWIRE_MAX_DATAGRAM_BYTES) {
        return false;
    }
    if (encrypted != (h->ticket.trust != TICKWIRE_PLAINTEXT)) {
        return note_bad_news(c, TICKWIRE_INCOMPATIBLE,
                             encrypted ? "the server encrypts, and the ticket is for plaintext"
                                       : "the server is plaintext, and the ticket asks for encryption");
    }
    if (h->ticket.trust == TICKWIRE_PINNED && memcmp(key, h->ticket.server_key, TW_KEY_BYTES) != 0) {
        return note_bad_news(c, TICKWIRE_WRONG_KEY, "the server's key is not the pinned one");
    }
    h->rtt_ns = tw_clamp(tw_timed_arrival_ns(c, arrival_ns) - h->began_ns - (int64_t)stamp, TW_US, 10 * TW_SECOND);
    return make_join(c, cookie, key);
}

static bool read_refusal(tw_connection *c, uint64_t code, tw_reader *in) {
    tw_reader reason = tw_get_field(in, 2);
    if (in->failed) {
        return false;
    }
    c->closing.text_bytes = tw_copy_text(c->closing.text, sizeof c->closing.text, reason.at, reason.left);
    tw_end(c, code > LAST_REFUSAL ? TICKWIRE_REFUSED : (tickwire_cause)(TICKWIRE_REFUSED + code - 1), NULL);
    return true;
}

static bool read_welcome(tw_connection *c, tw_reader *in) {
    uint32_t remote_id = (uint32_t)tw_get(in, 4);
    int64_t max_message_bytes = (int64_t)tw_get(in, 4);
    int64_t window_blocks = (int64_t)tw_get(in, 4);
    int64_t idle_timeout_ns = (int64_t)tw_get(in, 8);
    uint32_t capabilities = (uint32_t)tw_get(in, 1);
    const uint8_t *run = tw_take(in, sizeof c->restart.run);
    const uint8_t *restart_key = tw_take(in, sizeof c->restart.key);
    if (in->failed) {
        return false;
    }
    if (max_message_bytes < 1 || max_message_bytes > 8 << 20 || window_blocks < 32 || window_blocks > 32768 ||
        idle_timeout_ns < 10 * TW_MS || idle_timeout_ns > 86400 * TW_SECOND) {
        tw_end(c, TICKWIRE_INCOMPATIBLE, "the server's settings are out of range");
        return true;
    }
    memcpy(c->restart.run, run, sizeof c->restart.run);
    memcpy(c->restart.key, restart_key, sizeof c->restart.key);
    c->capabilities = capabilities & TW_CAPABILITIES;
    tw_take(in, capabilities & TW_CAN_PIECES ? 2 : 0);
    while (in->left > 0 && !in->failed) {
        uint64_t extension = tw_get(in, 1);
        tw_get_field(in, 1);
        if (extension >= 1 && extension <= TW_EXTENSIONS && !in->failed) {
            c->capabilities |= (uint32_t)TW_CAN_UNREAD << (extension - 1);
        }
    }
    c->max_message_bytes = (size_t)tw_min((int64_t)c->max_message_bytes, max_message_bytes);
    c->session.remote_id = remote_id;
    c->session.peer_idle_timeout_ns = idle_timeout_ns;
    tw_session_open(c, tw_max(window_blocks, 2 * tw_blocks_for(c, c->max_message_bytes)), c->handshake.rtt_ns);
    sodium_memzero(&c->handshake, sizeof c->handshake);
    return true;
}

static bool read_answer(tw_connection *c, tw_reader in) {
    tw_handshake *h = &c->handshake;
    uint8_t bytes[TICKWIRE_MAX_DATAGRAM_BYTES];
    tw_writer body = tw_write_to(bytes, sizeof bytes);
    if (h->ticket.trust == TICKWIRE_PLAINTEXT) {
        tw_seed_plaintext(h->join, PROLOGUE_BYTES, &c->session.sending, &c->session.receiving);
    } else if (tw_noise_read(&h->noise, in, &body, &c->session.sending, &c->session.receiving)) {
        in = tw_read_from(bytes, body.length);
    } else {
        return false;
    }
    uint64_t code = tw_get(&in, 1);
    return code == 0 ? read_welcome(c, &in) : read_refusal(c, code, &in);
}

bool tw_handshake_read(tw_connection *c, uint8_t type, uint8_t version, tw_reader *in, int64_t arrival_ns) {
    bool joining = c->handshake.join_bytes > 0;
    if (tw_get(in, 8) != c->handshake.nonce || in->failed) {
        return false;
    }
    c->handshake.heard = true;
    if (version != TW_WIRE_VERSION) {
        return type == TW_VERSION && !joining &&
               note_bad_news(c, TICKWIRE_INCOMPATIBLE, "the server speaks another version of the wire");
    }
    switch (type) {
    case TW_COOKIE:
        return !joining && read_cookie(c, in, arrival_ns);
    case TW_ANSWER:
        return joining && read_answer(c, *in);
    case TW_RETRY:
        return joining && note_bad_news(c, TICKWIRE_REFUSED, NULL);
    default:
        return false;
    }
}

/* ICMP can be forged too, and a server may be just starting, so the word must come again after a while. */
void tw_handshake_on_unreachable(tw_connection *c, const char *why) {
    tw_handshake *h = &c->handshake;
    if (c->state == TW_CONNECTING && !h->heard) {
        h->unreachable_ns = tw_min(h->unreachable_ns, c->now_ns);
        if (c->now_ns - h->unreachable_ns >= UNREACHABLE_WAIT_NS) {
            tw_end(c, TICKWIRE_UNREACHABLE, why);
        }
    }
}

static int64_t give_up_ns(const tw_handshake *h) {
    return h->waiting_since_ns + h->timeout_ns;
}

void tw_handshake_advance(tw_connection *c) {
    tw_handshake *h = &c->handshake;
    if (c->now_ns >= h->bad_news_due_ns && h->bad_text) {
        tw_end(c, h->bad_cause, h->bad_text);
    } else if (c->now_ns >= give_up_ns(h)) {
        tw_end(c, TICKWIRE_CONNECT_TIMED_OUT,
               h->join_bytes > 0 ? "the server did not answer the join" : "nothing came from the server");
    } else if (c->now_ns >= h->bad_news_due_ns) {
        tw_handshake_start(c);
    }
}

size_t tw_handshake_write(tw_connection *c, uint8_t *datagram) {
    tw_handshake *h = &c->handshake;
    if (c->now_ns < h->due_ns) {
        return 0;
    }
    h->due_ns = c->now_ns + h->gap_ns;
    h->gap_ns = tw_max(h->gap_ns, tw_min(h->gap_ns * 5 / 4, LONGEST_GAP_NS));
    if (h->join_bytes > 0) {
        memcpy(datagram, h->join, h->join_bytes);
        return h->join_bytes;
    }
    tw_writer out = tw_write_to(datagram, HELLO_BYTES);
    tw_put_packet_header(&out, TW_HELLO, h->nonce);
    tw_put(&out, 8, c->now_ns - h->began_ns);
    size_t padding = tw_room(&out) - 4;
    memset(tw_reserve(&out, padding), 0, padding);
    tw_put_checksum(&out);
    return out.length;
}

int64_t tw_handshake_due_ns(const tw_connection *c) {
    return tw_min(c->handshake.due_ns, tw_min(c->handshake.bad_news_due_ns, give_up_ns(&c->handshake)));
}
