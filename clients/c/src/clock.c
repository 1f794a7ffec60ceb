/* The server's clock less this one. An exchange places it within half of its round trip. */
#include "client.h"

/* Two clocks drift apart by less than one part in this many. */
enum { DRIFT_DIVISOR = 4000 };

void tw_clock_on_sample(tickwire_client *c, uint64_t peer_clock_ns, int64_t arrival_ns, int64_t rtt_ns) {
    tw_clock *clock = &c->clock;
    int64_t error_ns = rtt_ns / 2;
    uint64_t offset_ns = peer_clock_ns - (uint64_t)(arrival_ns - error_ns);
    /* A sample that rules the estimate out proves that one of the clocks has stepped. */
    bool stepped = offset_ns - (uint64_t)c->stats.clock_offset_ns + (uint64_t)error_ns > (uint64_t)rtt_ns;
    clock->error_ns += (c->now_ns - clock->sampled_ns) / DRIFT_DIVISOR;
    clock->sampled_ns = c->now_ns;
    if (!clock->known || stepped || error_ns <= clock->error_ns) {
        clock->known = true;
        clock->error_ns = error_ns;
        c->stats.clock_offset_ns = (int64_t)offset_ns;
    }
}
