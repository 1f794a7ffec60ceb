/* The class TickwireNative: the C client's calls, one for one. addon/tickwire_client.gd is its only user. */
#include "godot.h"
#include "tickwire.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Two connections, as around a redirect, may each be downloading the same type. */
typedef struct download {
    struct download *next;
    uint32_t connection, type;
    uint8_t bytes[];
} download;

typedef struct {
    tickwire_ticket ticket;
    tickwire_channel channels[TICKWIRE_MAX_CHANNELS];
    char *channel_names[TICKWIRE_MAX_CHANNELS];
    uint32_t channel_count;
    tickwire_client *client;
    tickwire_socket *socket; /* null until `open` has succeeded */
    tickwire_event last;
    download *downloads;
} native;

/* A number that does not fit becomes one that the client refuses. */
static uint32_t narrow(gd_argument argument) {
    return argument.number < 0 || argument.number > INT32_MAX ? INT32_MAX : (uint32_t)argument.number;
}

static gd_variant parse_ticket(void *self, const gd_argument *a) {
    return gd_int(tickwire_ticket_parse(&((native *)self)->ticket, a[0].text));
}

static gd_variant make_ticket(void *self, const gd_argument *a) {
    const char *key = a[2].bytes > 0 || a[1].number == TICKWIRE_PINNED ? a[2].text : NULL;
    return gd_int(tickwire_ticket_make(&((native *)self)->ticket, a[0].text, (tickwire_trust)narrow(a[1]), key));
}

static gd_variant set_address(void *self, const gd_argument *a) {
    return gd_int(tickwire_ticket_redirect(&((native *)self)->ticket, a[0].text));
}

static gd_variant add_channel(void *self, const gd_argument *a) {
    native *c = self;
    if (c->channel_count == TICKWIRE_MAX_CHANNELS) {
        return gd_int(TICKWIRE_BAD_PROTOCOL);
    }
    char *name = malloc(a[0].bytes + 1);
    if (!name) {
        return gd_int(TICKWIRE_NO_MEMORY);
    }
    c->channel_names[c->channel_count] = memcpy(name, a[0].text, a[0].bytes + 1);
    c->channels[c->channel_count++] =
        (tickwire_channel){name, (int32_t)narrow(a[1]), (int32_t)narrow(a[2]), narrow(a[3]), narrow(a[4])};
    return gd_int(TICKWIRE_OK);
}

static gd_variant open_client(void *self, const gd_argument *a) {
    native *c = self;
    tickwire_config config = {
        .protocol = a[0].text,
        .channels = c->channels,
        .channel_count = c->channel_count,
        .join_payload = a[1].data,
        .join_payload_bytes = a[1].bytes > INT32_MAX ? INT32_MAX : (uint32_t)a[1].bytes,
        .max_message_bytes = narrow(a[2]),
        .window_blocks = narrow(a[3]),
        .connect_timeout_ms = narrow(a[4]),
        .idle_timeout_ms = narrow(a[5]),
        .close_timeout_ms = narrow(a[6]),
    };
    tickwire_result result = tickwire_create(&c->client, &config, &c->ticket, tickwire_now_ns());
    return gd_int(result == TICKWIRE_OK ? tickwire_socket_open(&c->socket, c->client, &c->ticket) : result);
}

static gd_variant receive(void *self, const gd_argument *a) {
    (void)a;
    tickwire_socket_receive(((native *)self)->socket);
    return GD_NULL;
}

static gd_variant flush(void *self, const gd_argument *a) {
    (void)a;
    tickwire_socket_flush(((native *)self)->socket);
    return GD_NULL;
}

static gd_variant rebind(void *self, const gd_argument *a) {
    (void)a;
    return gd_int(tickwire_socket_rebind(((native *)self)->socket));
}

static void free_download(native *c, uint32_t number, uint32_t type) {
    for (download **link = &c->downloads; *link; link = &(*link)->next) {
        download *found = *link;
        if (found->connection == number && found->type == type) {
            *link = found->next;
            free(found);
            return;
        }
    }
}

/* Returns null, or an array in the order of the script's enum _Field. */
static gd_variant next_event(void *self, const gd_argument *a) {
    (void)a;
    native *c = self;
    tickwire_event *e = &c->last;
    if (!tickwire_poll(c->client, e)) {
        return GD_NULL;
    }
    uint32_t number = tickwire_event_connection(c->client);
    bool has_data = e->data && e->type != TICKWIRE_EVENT_PROGRESS; /* A download is copied once, when it is whole. */
    gd_variant fields[] = {gd_int(e->type),
                           gd_int(number),
                           gd_int(e->code),
                           gd_int(e->channel),
                           gd_int(e->tag),
                           gd_int(e->arrival_ns),
                           gd_int(e->transfer),
                           gd_int(e->bytes),
                           gd_int(e->total_bytes),
                           gd_int(e->unconfirmed),
                           gd_bytes(e->data, has_data ? e->bytes : 0)};
    if (e->type == TICKWIRE_EVENT_COMPLETED || e->type == TICKWIRE_EVENT_ABORTED) {
        free_download(c, number, e->transfer);
    }
    return gd_array(fields, COUNT(fields));
}

static gd_variant send_on(void *self, const gd_argument *a) {
    tickwire_client *client = ((native *)self)->client;
    return gd_int(
        tickwire_send_on(client, narrow(a[0]), narrow(a[1]), a[2].data, a[2].bytes, a[3].number, narrow(a[4])));
}

static gd_variant delivered_tag(void *self, const gd_argument *a) {
    return gd_int(tickwire_delivered_tag(((native *)self)->client, narrow(a[0])));
}

static gd_variant follow(void *self, const gd_argument *a) {
    return gd_int(tickwire_follow(((native *)self)->client, NULL, a[0].data, a[0].bytes, NULL));
}

static gd_variant decline(void *self, const gd_argument *a) {
    return gd_int(tickwire_decline(((native *)self)->client, a[0].text));
}

static gd_variant accept_offer(void *self, const gd_argument *a) {
    (void)a;
    native *c = self;
    if (c->last.type != TICKWIRE_EVENT_OFFER) {
        return gd_int(TICKWIRE_NO_SUCH_TRANSFER);
    }
    download *added = malloc(sizeof *added + c->last.total_bytes);
    if (!added) {
        return gd_int(TICKWIRE_NO_MEMORY);
    }
    *added = (download){c->downloads, tickwire_event_connection(c->client), c->last.transfer};
    tickwire_result result = tickwire_accept(c->client, added->bytes, c->last.total_bytes);
    if (result == TICKWIRE_OK) {
        c->downloads = added;
    } else {
        free(added);
    }
    return gd_int(result);
}

static gd_variant abort_download(void *self, const gd_argument *a) {
    return gd_int(tickwire_abort(((native *)self)->client, narrow(a[0])));
}

static gd_variant close_client(void *self, const gd_argument *a) {
    tickwire_close(((native *)self)->client, a[0].text);
    return GD_NULL;
}

static gd_variant get_stats(void *self, const gd_argument *a) {
    (void)a;
    tickwire_stats stats;
    tickwire_get_stats(((native *)self)->client, &stats);
    gd_variant all = gd_dictionary();
    gd_put(&all, "loss", gd_float(stats.loss));
#define PUT(field) gd_put(&all, #field, gd_int((int64_t)stats.field))
    PUT(rtt_ns);
    PUT(jitter_ns);
    PUT(datagrams_sent);
    PUT(datagrams_received);
    PUT(datagrams_lost);
    PUT(datagrams_dropped);
    PUT(datagrams_recovered);
    PUT(bytes_sent);
    PUT(bytes_received);
    PUT(blocks_resent);
    PUT(blocks_repeated);
    PUT(queued_bytes);
    PUT(pace_bytes_per_second);
    PUT(max_message_bytes);
    return all;
}

/* Returns the time and its error, or an empty array while they are unknown. */
static gd_variant server_clock(void *self, const gd_argument *a) {
    (void)a;
    tickwire_clock clock = {0};
    int known = tickwire_server_clock(((native *)self)->client, tickwire_now_ns(), &clock);
    gd_variant fields[] = {gd_int(clock.time_ns), gd_int(clock.error_ns)};
    return gd_array(fields, known ? COUNT(fields) : 0);
}

static gd_variant cause_retry(void *self, const gd_argument *a) {
    (void)self;
    return gd_int(tickwire_cause_retry((tickwire_cause)narrow(a[0])));
}

static gd_variant now_ns(void *self, const gd_argument *a) {
    (void)self, (void)a;
    return gd_int(tickwire_now_ns());
}

static gd_variant result_text(void *self, const gd_argument *a) {
    (void)self;
    return gd_text(tickwire_result_text((tickwire_result)narrow(a[0])));
}

static void release(void *self) {
    native *c = self;
    tickwire_socket_destroy(c->socket);
    tickwire_destroy(c->client);
    for (size_t i = 0; i < c->channel_count; i++) {
        free(c->channel_names[i]);
    }
    for (download *d = c->downloads, *next = NULL; d; d = next) {
        next = d->next;
        free(d);
    }
}

static bool is_new(const void *self) {
    return !((const native *)self)->client;
}

static bool has_socket(const void *self) {
    return ((const native *)self)->socket;
}

static const gd_method METHODS[] = {
    {"parse_ticket", "s", parse_ticket, is_new},
    {"make_ticket", "sis", make_ticket, is_new},
    {"set_address", "s", set_address, is_new},
    {"add_channel", "siiii", add_channel, is_new},
    {"open", "sbiiiii", open_client, is_new},
    {"receive", "", receive, has_socket},
    {"flush", "", flush, has_socket},
    {"rebind", "", rebind, has_socket},
    {"next_event", "", next_event, has_socket},
    {"send_on", "iibii", send_on, has_socket},
    {"delivered_tag", "i", delivered_tag, has_socket},
    {"follow", "b", follow, has_socket},
    {"decline", "s", decline, has_socket},
    {"server_clock", "", server_clock, has_socket},
    {"accept", "", accept_offer, has_socket},
    {"abort", "i", abort_download, has_socket},
    {"close", "s", close_client, has_socket},
    {"get_stats", "", get_stats, has_socket},
    {"cause_retry", "i", cause_retry, NULL},
    {"now_ns", "", now_ns, NULL},
    {"result_text", "i", result_text, NULL},
};

const gd_class GD_CLASS = {"TickwireNative", METHODS, COUNT(METHODS), sizeof(native), release};
