/* Blocks of message data, their pool, and queues of them. */
#ifndef TW_BLOCKS_H
#define TW_BLOCKS_H

#include "crypto.h"
#include "tickwire.h"
#include "wire.h"

enum {
    TW_MAX_BLOCK_BYTES = TICKWIRE_MAX_DATAGRAM_BYTES - TW_HEADER_BYTES - TW_BLOCK_HEADER_BYTES - TW_PLAIN_TAG_BYTES
};

typedef struct tw_block {
    struct tw_block *next;
    int64_t channel_sequence;
    int64_t counter;     /* of the datagram that brought it, or that took its last copy */
    int64_t time_ns;     /* when that was */
    int64_t deadline_ns; /* the end of its time to live */
    int64_t tag;         /* on every block of a message that wants a receipt */
    size_t length;
    uint16_t blocks_after; /* in its message */
    uint8_t channel;
    uint8_t flags;
    uint8_t receipt;
    uint8_t copies; /* since it was last sent or resent */
    bool answer;    /* it was queued during a close, or came after the server's */
    bool acknowledged;
    bool lost;    /* waits to be sent again */
    bool dropped; /* a drop request has gone in its place */
    uint8_t data[TW_MAX_BLOCK_BYTES];
} tw_block;

typedef struct {
    tw_block *head;
    tw_block *tail;
} tw_queue;

/* Every channel keeps within a quota, and the pool holds their sum. A block is not touched until it is needed. */
typedef struct {
    tw_block *free;
    tw_block *fresh;
    tw_block *end;
} tw_pool;

static inline tw_block *tw_pool_take(tw_pool *pool) {
    tw_block *block = pool->free;
    if (block) {
        pool->free = block->next;
    } else {
        assert(pool->fresh < pool->end);
        block = pool->fresh++;
    }
    memset(block, 0, offsetof(tw_block, data));
    return block;
}

static inline void tw_pool_give(tw_pool *pool, tw_block *block) {
    block->next = pool->free;
    pool->free = block;
}

static inline void tw_queue_add(tw_queue *queue, tw_block *block) {
    block->next = NULL;
    *(queue->head ? &queue->tail->next : &queue->head) = block;
    queue->tail = block;
}

static inline tw_block *tw_queue_remove(tw_queue *queue) {
    tw_block *block = queue->head;
    assert(block);
    queue->head = block->next;
    return block;
}

/* Takes the next message from a packed payload. */
static inline tw_reader tw_get_packed(tw_reader *in) {
    size_t length = (size_t)tw_get(in, 1);
    if (length >= 0x80) {
        length = (length << 8 | (size_t)tw_get(in, 1)) - TW_LONG_LENGTH;
    }
    const uint8_t *bytes = tw_take(in, length);
    return (tw_reader){bytes, bytes ? length : 0, !bytes};
}

#endif
