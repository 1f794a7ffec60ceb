#include "client.h"

/* With the wait for the next frame at 60 Hz, an ACK then leaves within the 25 ms that the server allows. */
#define ACK_DELAY_NS (8 * TW_MS)
#define FLOOR_PERIOD_NS (100 * TW_MS)
#define LOADED_REPORT_PERIOD_NS (10 * TW_MS)
#define UNREAD_PERIOD_NS (500 * TW_MS)

enum { ACK_EVERY = 64, MOST_WORDS = 16, IP_HEADER_BYTES = 28 };
enum { ACK_FIXED_BYTES = 10, REPORT_BYTES = 11, ACK2_BYTES = 15, UNREAD_BYTES = 5 };

static int64_t kilobytes_per_second(int64_t bytes, int64_t span_ns) {
    return span_ns > 0 ? tw_min(bytes * TW_MS / span_ns, UINT32_MAX) : 0;
}

void tw_feedback_on_datagram(tw_connection *c, const tw_arrival *arrival) {
    tw_feedback *f = &c->feedback;
    bool in_order = arrival->counter == f->taken.end;
    if (arrival->no_room) {
        f->turned_away = tw_max(f->turned_away, arrival->counter);
    }
    if (!arrival->refused) {
        f->largest_arrival_ns = arrival->counter >= f->taken.end ? arrival->arrival_ns : f->largest_arrival_ns;
        tw_counters_add(&f->taken, arrival->counter);
    }
    if (!arrival->elicits) {
        return;
    }
    bool at_once = ++f->untold >= ACK_EVERY || !in_order || (arrival->flags & TW_ACK_NOW);
    f->ack_due_ns = tw_min(f->ack_due_ns, arrival->arrival_ns + (at_once ? 0 : ACK_DELAY_NS));

    /* The bottleneck spaces a pair that left together. Equal times mean that the caller could not time them. */
    int64_t ip_bytes = (int64_t)arrival->bytes + IP_HEADER_BYTES;
    int64_t gap_ns = arrival->arrival_ns - f->last_arrival_ns;
    if ((arrival->flags & TW_PAIR_SECOND) && arrival->counter == f->last_counter + 1 && gap_ns > 0) {
        f->pair_rates[f->pair_count++ % TW_PAIRS] = kilobytes_per_second(ip_bytes, gap_ns);
    }
    f->last_counter = arrival->counter;
    f->last_arrival_ns = arrival->arrival_ns;
    f->arrived_bytes += ip_bytes;
}

/* The bits reach back one or two periods, so that the next ACK makes up for a lost one. */
static size_t count_words(tw_connection *c) {
    tw_feedback *f = &c->feedback;
    if (c->now_ns >= f->floor_turns_ns) {
        f->floor = f->next_floor;
        f->next_floor = f->taken.end - 1;
        f->floor_turns_ns = c->now_ns + FLOOR_PERIOD_NS;
    }
    return (size_t)tw_min(MOST_WORDS, (f->taken.end - f->floor + 8) / 32 + 1);
}

bool tw_feedback_has_no_room(const tw_connection *c) {
    return c->feedback.turned_away >= c->feedback.floor - 40;
}

static int64_t bits_down_from(const tw_counters *taken, int64_t counter, size_t count) {
    int64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= (int64_t)tw_counters_have(taken, counter - (int64_t)i) << i;
    }
    return bits;
}

void tw_feedback_write_ack(tw_connection *c, tw_writer *out) {
    tw_feedback *f = &c->feedback;
    size_t words = count_words(c);
    if (tw_space(c, out) < ACK_FIXED_BYTES + 4 * words) {
        return;
    }
    f->ack_due_ns = TICKWIRE_NEVER;
    f->untold = 0;
    if (f->taken.end == 0) {
        return;
    }
    bool timed = c->capabilities & TW_CAN_TIMED_ACK;
    tw_put(out, 1, (timed ? TW_TIMED_ACK : TW_ACK) + (int64_t)words - 1);
    f->told_next_block = tw_max(f->told_next_block, c->inbox.next_block - tw_closing_holds_ack(c));
    tw_put(out, 3, f->told_next_block);
    tw_put(out, 3, f->taken.end - 1);
    tw_put(out, 2, tw_clamp((c->now_ns - f->largest_arrival_ns) / TW_HELD_UNIT_NS, 0, TW_HELD_LONGER));
    size_t width = timed ? 1 : 4;
    for (size_t at = 0; at < 4 * words - timed; at += width) {
        tw_put(out, width, bits_down_from(&f->taken, f->taken.end - 2 - 8 * (int64_t)at, 8 * width));
    }
    if (timed) {
        tw_put(out, 2, f->largest_arrival_ns / TW_ARRIVAL_UNIT_NS);
    }
}

/* Returns the median rate of the latest pairs, or 0 while they are too few to tell. */
static int64_t capacity(const tw_feedback *f) {
    int64_t count = tw_min(f->pair_count, TW_PAIRS);
    int64_t median = 0;
    for (int64_t i = 0; i < count && count >= 3; i++) {
        int64_t lower = 0;
        for (int64_t j = 0; j < count; j++) {
            lower += f->pair_rates[j] < f->pair_rates[i];
        }
        median = 2 * lower < count ? tw_max(median, f->pair_rates[i]) : median;
    }
    return median;
}

static bool is_report_due(const tw_connection *c) {
    const tw_feedback *f = &c->feedback;
    if (f->pair_count == f->reported_pairs) {
        return f->report_count == 0 || c->now_ns - f->reported_ns >= tw_clock_report_period_ns(c);
    }
    return f->reported_pairs < TW_PAIRS || c->now_ns - f->reported_ns >= LOADED_REPORT_PERIOD_NS;
}

/* Adds what never needs a datagram of its own. */
void tw_feedback_fill(tw_connection *c, tw_writer *out, tw_sent *sent) {
    tw_feedback *f = &c->feedback;
    if (f->ack_due_ns != TICKWIRE_NEVER) {
        tw_feedback_write_ack(c, out);
    }
    if (is_report_due(c) && tw_space(c, out) > REPORT_BYTES) {
        if (!sent->elicits && tw_clock_is_stale(c)) {
            tw_put(out, 1, TW_PING);
            sent->elicits = true;
        }
        f->report_times_ns[f->report_count % TW_REPORTS] = c->now_ns;
        tw_put(out, 1, TW_REPORT);
        tw_put(out, 2, f->report_count++);
        tw_put(out, 4, kilobytes_per_second(f->arrived_bytes, c->now_ns - f->reported_ns));
        tw_put(out, 4, capacity(f));
        f->arrived_bytes = 0;
        f->reported_ns = c->now_ns;
        f->reported_pairs = f->pair_count;
    }
    if ((c->capabilities & TW_CAN_UNREAD) && c->now_ns - f->unread_told_ns >= UNREAD_PERIOD_NS &&
        tw_inbox_unread_ns(c) >= UNREAD_PERIOD_NS && tw_space(c, out) >= UNREAD_BYTES) {
        f->unread_told_ns = c->now_ns;
        tw_put(out, 1, TW_UNREAD);
        tw_put(out, 4, tw_min(tw_inbox_unread_ns(c) / TW_MS, INT32_MAX));
    }
    if (f->ack2_due && tw_space(c, out) >= ACK2_BYTES) {
        f->ack2_due = false;
        tw_put(out, 1, TW_ACK2);
        tw_put(out, 2, f->ack2_number);
        tw_put(out, 4, tw_clamp((c->now_ns - f->ack2_arrival_ns) / TW_US, 0, UINT32_MAX));
        tw_put(out, 8, c->now_ns);
    }
}

void tw_read_report(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type;
    c->feedback.ack2_due = true;
    c->feedback.ack2_number = (int64_t)tw_get(in, 2);
    c->feedback.ack2_arrival_ns = arrival->arrival_ns;
}

void tw_read_ack2(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    (void)type;
    tw_feedback *f = &c->feedback;
    int64_t number = tw_get_near(in, 2, f->report_count);
    int64_t held_ns = (int64_t)tw_get(in, 4) * TW_US;
    if (number < tw_max(f->answered_reports, f->report_count - TW_REPORTS) || number >= f->report_count) {
        return;
    }
    f->answered_reports = number + 1;
    int64_t reported_ns = f->report_times_ns[number % TW_REPORTS];
    int64_t left_ns = reported_ns + held_ns;
    if (arrival->arrival_ns >= left_ns) {
        tw_clock_on_sample(c, tw_get(in, 8), reported_ns, arrival->arrival_ns, arrival->arrival_ns - left_ns);
    }
    if (tw_timed_arrival_ns(c, arrival->arrival_ns) >= left_ns) {
        tw_path_on_rtt(&c->path, tw_timed_arrival_ns(c, arrival->arrival_ns) - left_ns);
    }
}
