/*
 * The server's clock less this one. Each exchange bounds that offset from both sides, and the quickest trip in each
 * direction gives the tightest bound. The offset that is shown slews to their middle.
 */
#include "client.h"

#define PERIOD_NS (4 * TW_SECOND)
#define STALE_NS TW_SECOND
#define STEP_NS (10 * TW_MS)
#define LEAST_SLEW_SPAN_NS (500 * TW_MS)
/* Each report is a sample, so a step shows within a second even if some are lost. */
#define REPORT_PERIOD_NS (200 * TW_MS)
#define QUICK_REPORT_PERIOD_NS (50 * TW_MS)
#define QUICK_START_NS (5 * TW_SECOND)
#define LEAST_JITTER_NS TW_MS
#define PING_PERIOD_NS (100 * TW_MS)

/* Two clocks drift apart by less than one part in DRIFT_DIVISOR, and a slew changes the pace by one in SLEW_DIVISOR. */
enum { DRIFT_DIVISOR = 2000, SLEW_DIVISOR = 4, PERIOD_SAMPLES = 8 };

static tw_bounds widen(tw_bounds bounds, int64_t age_ns) {
    int64_t drift_ns = tw_max(age_ns, -age_ns) / DRIFT_DIVISOR;
    return (tw_bounds){bounds.low_ns - drift_ns, bounds.high_ns + drift_ns};
}

static tw_bounds intersect(tw_bounds a, tw_bounds b) {
    return (tw_bounds){tw_max(a.low_ns, b.low_ns), tw_min(a.high_ns, b.high_ns)};
}

static int64_t shown_ns(const tw_clock *clock, int64_t now_ns) {
    int64_t elapsed_ns = now_ns - clock->slew_began_ns;
    if (elapsed_ns >= clock->slew_span_ns) {
        return clock->to_ns;
    }
    double done = elapsed_ns > 0 ? (double)elapsed_ns / (double)clock->slew_span_ns : 0;
    return clock->from_ns + (int64_t)(done * (double)(clock->to_ns - clock->from_ns));
}

/* It starts after the game's last reading, which it would otherwise change in hindsight. */
static void slew(tw_clock *clock, int64_t now_ns, bool at_once) {
    int64_t began_ns = tw_max(now_ns, clock->read_ns);
    int64_t middle_ns = (clock->both_periods.low_ns + clock->both_periods.high_ns) / 2;
    clock->from_ns = at_once ? middle_ns : shown_ns(clock, began_ns);
    clock->to_ns = middle_ns;
    clock->slew_began_ns = began_ns;
    int64_t distance_ns = tw_max(middle_ns - clock->from_ns, clock->from_ns - middle_ns);
    clock->slew_span_ns = tw_max(LEAST_SLEW_SPAN_NS, SLEW_DIVISOR * distance_ns);
}

static void start_period(tw_clock *clock, tw_bounds sample, int64_t now_ns) {
    clock->period = sample;
    clock->period_began_ns = now_ns;
    clock->period_samples = 0;
}

void tw_clock_on_sample(tw_connection *c, uint64_t peer_clock_ns, int64_t reported_ns, int64_t arrival_ns,
                        int64_t rtt_ns) {
    tw_clock *clock = &c->clock;
    uint64_t least_offset_ns = peer_clock_ns - (uint64_t)arrival_ns;
    int64_t low_ns = tw_clamp((int64_t)(least_offset_ns - clock->origin_ns), INT64_MIN / 4, INT64_MAX / 4);
    int64_t width_ns = rtt_ns + (arrival_ns - reported_ns) / DRIFT_DIVISOR;
    tw_bounds sample = {low_ns, low_ns + width_ns};
    tw_bounds period = widen(clock->period, arrival_ns - clock->sampled_ns);
    tw_bounds both = intersect(sample, widen(clock->both_periods, arrival_ns - clock->sampled_ns));
    bool stepped = !clock->known || both.low_ns - both.high_ns > STEP_NS;
    if (stepped) {
        clock->origin_ns = least_offset_ns;
        sample = (tw_bounds){0, width_ns};
    }
    if (stepped || both.low_ns > both.high_ns) {
        clock->both_periods = sample;
        start_period(clock, sample, arrival_ns);
    } else if (arrival_ns - clock->period_began_ns >= PERIOD_NS && clock->period_samples >= PERIOD_SAMPLES) {
        clock->both_periods = intersect(period, sample);
        start_period(clock, sample, arrival_ns);
    } else {
        clock->both_periods = both;
        clock->period = intersect(period, sample);
    }
    clock->known = true;
    clock->period_samples++;
    clock->sampled_ns = arrival_ns;
    slew(clock, c->now_ns, stepped);
}

int64_t tw_clock_offset_ns(const tw_clock *clock, int64_t now_ns) {
    return (int64_t)(clock->origin_ns + (uint64_t)shown_ns(clock, now_ns));
}

bool tw_clock_read(tw_clock *clock, int64_t now_ns, tickwire_clock *reading) {
    if (!clock->known) {
        *reading = (tickwire_clock){0, TICKWIRE_NEVER};
        return false;
    }
    tw_bounds bounds = widen(clock->both_periods, now_ns - clock->sampled_ns);
    int64_t offset_ns = shown_ns(clock, now_ns);
    clock->read_ns = now_ns;
    *reading = (tickwire_clock){(int64_t)((uint64_t)now_ns + (uint64_t)tw_clock_offset_ns(clock, now_ns)),
                                tw_max(offset_ns - bounds.low_ns, bounds.high_ns - offset_ns)};
    return true;
}

bool tw_clock_is_stale(const tw_connection *c) {
    return !c->clock.known || c->session.heard_ns - c->clock.sampled_ns >= STALE_NS;
}

/* Under jitter, only many samples find a quick trip. */
static bool wants_many_samples(const tw_connection *c) {
    bool young = c->now_ns - c->session.opened_ns < QUICK_START_NS;
    return c->path.jitter_ns > LEAST_JITTER_NS && (young || c->client->wants_clock);
}

int64_t tw_clock_report_period_ns(const tw_connection *c) {
    return wants_many_samples(c) ? QUICK_REPORT_PERIOD_NS : REPORT_PERIOD_NS;
}

/* A report's answer needs a datagram to ride in, which a quiet server does not send unasked. */
int64_t tw_clock_ping_due_ns(const tw_connection *c) {
    int64_t reported_ns = c->feedback.reported_ns;
    if (c->state != TW_OPEN || c->recovery.probes > 0) {
        return TICKWIRE_NEVER;
    }
    if (c->client->wants_clock && wants_many_samples(c)) {
        return reported_ns + PING_PERIOD_NS;
    }
    return tw_clock_is_stale(c) && c->session.heard_ns > reported_ns ? reported_ns + REPORT_PERIOD_NS : TICKWIRE_NEVER;
}
