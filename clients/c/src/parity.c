/* Works out the data of lost datagrams. Whatever the server sends, the memory and the work for a frame are bounded. */
#include "client.h"

enum { POLYNOMIAL = 0x11D, COVERED_BITS = 32 };

static uint8_t doubled(uint8_t value) {
    return (uint8_t)(value << 1 ^ (value & 0x80 ? POLYNOMIAL : 0));
}

static void list_products(uint8_t factor, uint8_t products[256]) {
    products[0] = 0;
    for (int value = 1; value < 256; value++) {
        products[value] = doubled(products[value / 2]) ^ (value & 1 ? factor : 0);
    }
}

static void add_multiple(uint8_t *to, const uint8_t *from, size_t length, uint8_t factor) {
    uint8_t products[256];
    list_products(factor, products);
    for (size_t i = 0; i < length; i++) {
        to[i] ^= products[from[i]];
    }
}

static void divide(uint8_t *bytes, size_t length, uint8_t divisor) {
    uint8_t products[256];
    uint8_t quotients[256];
    list_products(divisor, products);
    for (int value = 0; value < 256; value++) {
        quotients[products[value]] = (uint8_t)value;
    }
    for (size_t i = 0; i < length; i++) {
        bytes[i] = quotients[bytes[i]];
    }
}

static size_t column(int64_t counter) {
    return (size_t)(counter % TW_SYMBOLS);
}

static int64_t first_counter(const tw_parity *p) {
    return tw_max(0, p->end - TW_SYMBOLS);
}

/* Returns the oldest counter from `from` on that an equation lacks, or -1. */
static int64_t next_unknown(const tw_parity *p, const tw_equation *equation, int64_t from) {
    for (int64_t counter = from; equation->length > 0 && counter < p->end; counter++) {
        if (equation->row[column(counter)] != 0) {
            return counter;
        }
    }
    return -1;
}

/* Gives up the oldest columns, and the equations that need them, to make room for a counter. */
static void reach(tw_parity *p, int64_t counter) {
    for (int64_t next = tw_max(p->end, counter + 1 - TW_SYMBOLS); next <= counter; next++) {
        p->symbols[column(next)].known = false;
        for (tw_equation *equation = p->equations; equation < p->equations + TW_EQUATIONS; equation++) {
            equation->length = equation->row[column(next)] != 0 ? 0 : equation->length;
        }
    }
    p->end = tw_max(p->end, counter + 1);
}

void tw_parity_keep(tw_connection *c, int64_t counter, tw_reader frames) {
    tw_parity *p = &c->parity;
    reach(p, counter);
    if (counter >= first_counter(p)) {
        tw_symbol *symbol = &p->symbols[column(counter)];
        tw_writer data = tw_write_to(symbol->data, sizeof symbol->data);
        tw_frames_copy_data(c, frames, &data);
        symbol->length = data.length;
        symbol->known = true;
    }
}

void tw_read_parity(tw_connection *c, uint8_t type, tw_reader *in, tw_arrival *arrival) {
    tw_parity *p = &c->parity;
    uint64_t covered = tw_get(in, 4);
    tw_reader sum = tw_get_field(in, 2);
    arrival->elicits = true;
    reach(p, arrival->counter);

    /* A free equation lacks nothing, so it is chosen before the one that has waited longest. */
    tw_equation *equation = p->equations;
    for (tw_equation *other = p->equations + 1; other < p->equations + TW_EQUATIONS; other++) {
        equation =
            next_unknown(p, other, first_counter(p)) < next_unknown(p, equation, first_counter(p)) ? other : equation;
    }
    *equation = (tw_equation){.length = TW_SYMBOLS + sum.left};
    memcpy(equation->row + TW_SYMBOLS, sum.at, sum.left);
    uint8_t weight = 1;
    for (int bit = 0; bit < COVERED_BITS; bit++) {
        int64_t counter = arrival->counter - 1 - bit;
        if (!(covered >> bit & 1)) {
            continue;
        }
        if (counter < first_counter(p)) {
            equation->length = 0;
            return;
        }
        equation->row[column(counter)] = weight;
        for (int exponent = type & TW_LOW_BITS; exponent > 0; exponent--) {
            weight = doubled(weight);
        }
    }
}

static void take_out_known(const tw_parity *p, tw_equation *equation) {
    for (size_t at = 0; at < TW_SYMBOLS && equation->length > 0; at++) {
        const tw_symbol *symbol = &p->symbols[at];
        if (symbol->known && equation->row[at] != 0) {
            add_multiple(equation->row + TW_SYMBOLS, symbol->data, symbol->length, equation->row[at]);
            equation->row[at] = 0;
        }
    }
}

/* One step of Gauss-Jordan elimination: the equation's oldest unknown is left in it alone, with a weight of 1. */
static void isolate(tw_parity *p, tw_equation *equation) {
    int64_t pivot = next_unknown(p, equation, first_counter(p));
    if (pivot < 0) {
        equation->length = 0;
        return;
    }
    if (equation->row[column(pivot)] != 1) {
        divide(equation->row, equation->length, equation->row[column(pivot)]);
    }
    for (tw_equation *other = p->equations; other < p->equations + TW_EQUATIONS; other++) {
        if (other != equation && other->length > 0 && other->row[column(pivot)] != 0) {
            add_multiple(other->row, equation->row, equation->length, other->row[column(pivot)]);
            other->length = other->length > equation->length ? other->length : equation->length;
        }
    }
}

/* The datagram stays out of ACKs, so that the server still counts the loss. */
static void deliver(tw_connection *c, int64_t counter, const tw_symbol *symbol, int64_t arrival_ns) {
    tw_counters *seen = &c->session.seen;
    if (!tw_counters_reach(seen, counter) || tw_counters_have(seen, counter) ||
        tw_counters_have(&c->parity.recovered, counter)) {
        return;
    }
    tw_arrival arrival = {.counter = counter, .arrival_ns = arrival_ns};
    tw_frames_read_data(c, tw_read_from(symbol->data, symbol->length), &arrival);
    /* If data was refused, a late original is shut out, or its ACK would vouch for that data. */
    tw_counters_add(arrival.refused ? seen : &c->parity.recovered, counter);
    c->stats.datagrams_recovered++;
}

void tw_parity_solve(tw_connection *c, int64_t arrival_ns) {
    tw_parity *p = &c->parity;
    for (size_t i = 0; i < TW_EQUATIONS; i++) {
        take_out_known(p, &p->equations[i]);
    }
    for (size_t i = 0; i < TW_EQUATIONS; i++) {
        isolate(p, &p->equations[i]);
    }
    /* The oldest goes first, or a latest channel would discard it. */
    for (;;) {
        tw_equation *solved = NULL;
        int64_t oldest = INT64_MAX;
        for (tw_equation *equation = p->equations; equation < p->equations + TW_EQUATIONS; equation++) {
            int64_t counter = next_unknown(p, equation, first_counter(p));
            if (counter >= 0 && counter < oldest && next_unknown(p, equation, counter + 1) < 0) {
                solved = equation;
                oldest = counter;
            }
        }
        if (!solved) {
            return;
        }
        tw_symbol *symbol = &p->symbols[column(oldest)];
        symbol->known = true;
        symbol->length = solved->length - TW_SYMBOLS;
        memcpy(symbol->data, solved->row + TW_SYMBOLS, symbol->length);
        solved->length = 0;
        deliver(c, oldest, symbol, arrival_ns);
    }
}
