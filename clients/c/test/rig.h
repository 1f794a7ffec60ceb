/*
 * Two clients joined by a seeded bad link, in virtual time. An open connection is the same at both ends, so the second
 * stands in for the server. clients/interop tests against the real one.
 */
#ifndef TW_RIG_H
#define TW_RIG_H

#include "client.h"

#define CHECK(condition) ((condition) ? (void)0 : fail_check(__FILE__, __LINE__, #condition))
#define RUN(test) (begin_test(#test), test())

_Noreturn void fail_check(const char *file, int line, const char *condition);
void begin_test(const char *name);

enum { ORDERED, UNORDERED, UNRELIABLE, LATEST, URGENT, BULK, RIG_CHANNELS };
enum { MOST_MESSAGES = 17000, MOST_IN_TRANSIT = 2000 };

typedef struct {
    int64_t delay_ns, jitter_ns;
    bool keeps_order; /* in spite of jitter */
    double loss, duplicates, reordering;
    int64_t bytes_per_second, queue_ns; /* a bottleneck, if the first is above 0 */
    size_t mtu_bytes;
} link_faults;

typedef struct {
    int64_t due_ns;
    size_t bytes;
    uint8_t data[TICKWIRE_MAX_DATAGRAM_BYTES];
} parcel;

/* What became of one channel's messages, by their numbers. */
typedef struct {
    int sent, received, receipts, last_received, out_of_order;
    int64_t received_bytes;
    int64_t sent_ns[MOST_MESSAGES], took_ns[MOST_MESSAGES];
    bool arrived[MOST_MESSAGES];
    int receipt[MOST_MESSAGES]; /* -1 until it comes */
} ledger;

typedef struct {
    tickwire_client *c;
    bool polls;
    bool answers;      /* each message, on the same channel */
    bool away;         /* it is not run, and datagrams wait for it */
    bool lacks_stamps; /* of arrival times */
    int64_t clock_ns;  /* how far its clock is ahead */
    link_faults link;  /* from this end */
    int64_t link_free_ns, last_due_ns;
    parcel in_transit[MOST_IN_TRANSIT];
    int in_transit_count;
    ledger sent[RIG_CHANNELS];
    bool closed;
    tickwire_event close;
} rig_end;

typedef struct {
    rig_end client, server;
    int64_t now_ns, frame_ns;
    uint64_t random;
} rig;

/* Replaces the rig before. Frames last a millisecond unless that is changed. */
rig *rig_open(link_faults link, uint64_t seed);
rig *rig_open_at(link_faults link, uint64_t seed, int64_t now_ns);
void rig_run(rig *r, int64_t span_ns);
int rig_random(rig *r, int bound);

typedef struct {
    unsigned first, count;
} seed_range;

/* Returns the draws of a sweep. TICKWIRE_SEEDS=FIRST,COUNT chooses others. */
seed_range rig_seeds(unsigned usual_count);

/* Sends the channel's next message, of at least 2 bytes, with its number as its tag. Its bytes are checked on arrival.
 */
tickwire_result rig_send(rig *r, rig_end *from, uint32_t channel, size_t bytes, uint32_t time_to_live_ms);

bool ended(const rig_end *end, tickwire_cause cause, const char *text, bool unconfirmed);

/* Reads hexadecimal digits, with any spaces between bytes. The result is valid until the next call. */
tw_reader hex(const char *digits);

void test_tickets(void);
void test_handshake(void);
void test_channels(void);
void test_pace(void);
void test_paths(void);
void test_repair(void);
void test_ticks(void);
void test_closing(void);
void test_absence(void);
void test_clock(void);
void test_redirects(void);
void test_socket(void);
void test_downloads(void);

#endif
