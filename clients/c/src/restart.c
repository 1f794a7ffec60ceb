#include "client.h"

#include <sodium.h>

enum { GOES_ON, RESTARTED, ENDED_BY_SAME_RUN };
enum { TELLS_ENDED = 1, MORE_QUERIES = 8, WAITED_GAPS = 3, REPLY_TAG_BYTES = 16 };

void tw_restart_reset(tw_connection *c) {
    randombytes_buf(&c->restart.nonce, sizeof c->restart.nonce);
    c->restart.due_ns = TICKWIRE_NEVER;
    c->restart.steps_left = 0;
}

static bool is_authentic(const tw_restart *r, int64_t answer, const uint8_t *tag) {
    uint8_t bytes[sizeof r->key + 16];
    uint8_t hash[crypto_hash_sha256_BYTES];
    tw_writer out = tw_write_to(bytes, sizeof bytes);
    tw_put_bytes(&out, r->key, sizeof r->key);
    tw_put(&out, 8, (int64_t)r->nonce);
    tw_put(&out, 8, answer);
    crypto_hash_sha256(hash, bytes, sizeof bytes);
    return sodium_memcmp(hash, tag, REPLY_TAG_BYTES) == 0;
}

bool tw_restart_read(tw_connection *c, uint8_t type, tw_reader *in) {
    tw_restart *r = &c->restart;
    if (type == TW_UNKNOWN) {
        if (tw_get(in, 4) != c->session.remote_id || in->failed) {
            return false;
        }
        if (r->steps_left == 0 && c->now_ns >= r->quiet_until_ns) {
            r->due_ns = c->now_ns;
        }
        return true;
    }
    uint64_t nonce = tw_get(in, 8);
    int64_t answer = (int64_t)tw_get(in, 1);
    const uint8_t *tag = tw_take(in, REPLY_TAG_BYTES);
    if (type != TW_RUN_REPLY || !tag || nonce != r->nonce || !is_authentic(r, answer, tag)) {
        return false;
    }
    if (answer == GOES_ON) {
        tw_restart_reset(c);
        r->quiet_until_ns = c->now_ns + TW_SECOND;
    } else if (answer == ENDED_BY_SAME_RUN) {
        tw_end(c, TICKWIRE_RESET, "the server has ended the connection");
    } else if (r->steps_left == 0) {
        r->steps_left = MORE_QUERIES + WAITED_GAPS;
        r->due_ns = c->now_ns;
    }
    return true;
}

size_t tw_restart_write(tw_connection *c, uint8_t *datagram) {
    tw_restart *r = &c->restart;
    if (c->state == TW_ENDED || c->now_ns < r->due_ns) {
        return 0;
    }
    r->quiet_until_ns = c->now_ns + tw_max(25 * TW_MS, c->path.rtt_ns / 2);
    r->due_ns = r->steps_left > 0 ? r->quiet_until_ns : TICKWIRE_NEVER;
    if (r->steps_left > 0 && --r->steps_left < WAITED_GAPS) {
        if (r->steps_left == 0) {
            tw_end(c, TICKWIRE_RESET, "the server has restarted");
        }
        return 0;
    }
    tw_writer out = tw_write_to(datagram, TICKWIRE_MAX_DATAGRAM_BYTES);
    tw_put_packet_header(&out, TW_RUN_QUERY, r->nonce);
    tw_put_bytes(&out, r->run, sizeof r->run);
    tw_put(&out, 1, TELLS_ENDED);
    tw_put(&out, 1, 0);
    tw_put_checksum(&out);
    return out.length;
}
