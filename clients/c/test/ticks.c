/*
 * A loss costs one tick. Each end sends a reliable message and an unreliable marker in every tick. An ideal sender puts
 * all that is unacknowledged into every datagram, so its message comes with the first marker that survives.
 */
#include "rig.h"

#include <stdio.h>

enum {
    SETTLE_SECONDS = 10,
    MEASURED_SECONDS = 120,
    DRAIN_SECONDS = 2,
    IP_HEADER_BYTES = 28,
    PLAIN_OVERHEAD_BYTES = 80
};

typedef struct {
    int64_t least_ppm, most_ppm; /* of loss */
    bool in_spells;
    double most_bytes; /* on the median path, against a sender that repairs nothing */
} family;

typedef struct {
    double late_share, byte_ratio;
} outcome;

/* Each doubling of the range is as likely as the next. */
static int64_t draw(rig *r, int64_t least, int64_t most) {
    for (;;) {
        int64_t value = least + rig_random(r, (int)(most - least + 1));
        if (rig_random(r, (int)value) < least) {
            return value;
        }
    }
}

static int64_t ip_bytes(const rig_end *end) {
    return (int64_t)(end->c->present->stats.bytes_sent + IP_HEADER_BYTES * end->c->present->stats.datagrams_sent);
}

static int count_late(const rig_end *end, int hz) {
    const ledger *data = &end->sent[ORDERED];
    const ledger *marks = &end->sent[UNRELIABLE];
    int64_t allowed_ns = tw_max(17 * TW_MS, TW_SECOND / hz) + TW_MS;
    int64_t ideal_ns = TICKWIRE_NEVER;
    int late = 0;
    for (int i = marks->sent - 1; i >= SETTLE_SECONDS * hz; i--) {
        ideal_ns = marks->arrived[i] ? tw_min(ideal_ns, marks->sent_ns[i] + marks->took_ns[i]) : ideal_ns;
        if (i < (SETTLE_SECONDS + MEASURED_SECONDS) * hz) {
            late += !data->arrived[i] || data->sent_ns[i] + data->took_ns[i] - ideal_ns > allowed_ns;
        }
    }
    return late;
}

static outcome play(family f, uint64_t seed) {
    static const int RATES_HZ[] = {20, 30, 60, 60, 60, 128};
    rig *r = rig_open((link_faults){.delay_ns = 40 * TW_MS}, seed * seed * seed * 0x9E3779B97F4A7C15U);
    int hz = RATES_HZ[rig_random(r, TW_COUNT(RATES_HZ))];
    int64_t bytes = draw(r, 12, 100);
    double loss = (double)draw(r, f.least_ppm, f.most_ppm) / 1e6;
    int spell_gap = (int)draw(r, 10, 30) * hz;
    r->frame_ns = TW_SECOND / hz;
    r->client.link.delay_ns = r->server.link.delay_ns = draw(r, 15, 70) * TW_MS;
    int64_t spent_bytes = 0;
    for (int tick = 0, spell_end = 0, next_spell = spell_gap / 2 + rig_random(r, spell_gap);
         tick < (SETTLE_SECONDS + MEASURED_SECONDS + DRAIN_SECONDS) * hz; tick++) {
        if (tick == next_spell) {
            spell_end = tick + hz + rig_random(r, 3 * hz);
            next_spell += spell_gap / 2 + rig_random(r, spell_gap);
        }
        r->client.link.loss = r->server.link.loss = !f.in_spells || tick < spell_end ? loss : 0;
        int64_t before = ip_bytes(&r->client) + ip_bytes(&r->server);
        for (rig_end *end = &r->client; end; end = end == &r->client ? &r->server : NULL) {
            CHECK(rig_send(r, end, UNRELIABLE, 4, 0) == TICKWIRE_OK);
            CHECK(rig_send(r, end, ORDERED, (size_t)bytes, 0) == TICKWIRE_OK);
        }
        rig_run(r, r->frame_ns);
        bool measured = tick >= SETTLE_SECONDS * hz && tick < (SETTLE_SECONDS + MEASURED_SECONDS) * hz;
        spent_bytes += measured ? ip_bytes(&r->client) + ip_bytes(&r->server) - before : 0;
    }
    double messages = 2.0 * MEASURED_SECONDS * hz;
    return (outcome){(count_late(&r->client, hz) + count_late(&r->server, hz)) / messages,
                     (double)spent_bytes / (messages * (double)(bytes + PLAIN_OVERHEAD_BYTES))};
}

static void judge(family f) {
    seed_range seeds = rig_seeds(20);
    unsigned timely = 0;
    unsigned cheap = 0;
    outcome sum = {0};
    for (unsigned seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        outcome path = play(f, seed);
        timely += path.late_share <= 0.001;
        cheap += path.byte_ratio <= f.most_bytes;
        sum = (outcome){sum.late_share + path.late_share, sum.byte_ratio + path.byte_ratio};
    }
    printf("  of %u draws %u are timely and %u cheap; means: %.3f%% late, %.2f times the bytes\n", seeds.count, timely,
           cheap, 100 * sum.late_share / seeds.count, sum.byte_ratio / seeds.count);
    CHECK(seeds.count - timely <= seeds.count / 10 && 2 * cheap > seeds.count);
}

static void a_rare_loss_costs_a_tick(void) {
    judge((family){500, 10000, false, 1.6});
}

static void a_loss_in_a_spell_costs_a_tick(void) {
    judge((family){30000, 200000, true, 1.9});
}

static void a_steady_loss_costs_a_tick(void) {
    judge((family){10000, 100000, false, 2.1});
}

void test_ticks(void) {
    RUN(a_rare_loss_costs_a_tick);
    RUN(a_loss_in_a_spell_costs_a_tick);
    RUN(a_steady_loss_costs_a_tick);
}
