/* Sockets for the routes that a client asks for. It is the only file that touches the operating system. */
#include "lookup.h"

#include "tickwire.h"
#include "wire.h"

enum { DIALED_OF_A_FAMILY = 2, MOST_DIALED = 2 * DIALED_OF_A_FAMILY, MOST_WAITED = 32 };
enum { READS_PER_FLUSH = 256, MOST_READS = 4096, LOOKUP_POLL_MS = 2 };

/*
 * The handle is not connected, so the system chooses the way anew for each datagram when the network changes. But only
 * a connected socket is sure to be told of a closed port, so while the server is silent a probe repeats each HELLO.
 */
typedef struct {
    descriptor handle, probe;
    const char *trouble; /* what the probe has met since the client was last told */
    address to;
} flow;

/* The way to one connection's server. Several addresses of its name are dialed at once, and the first to answer stays.
 */
typedef struct peer {
    struct peer *next;
    server_name name;
    lookup *lookup;
    tickwire_route route;
    flow flows[MOST_DIALED];
    size_t flow_count;
    tickwire_route trial_route;
    flow trial;
    size_t next_candidate;
    bool greeted;
    int64_t read_ns;
} peer;

struct tickwire_socket {
    tickwire_client *client;
    peer *peers;
    int64_t rebound_ns;
};

int64_t tickwire_now_ns(void) {
    return steady_clock_ns();
}

static void close_handle(descriptor *handle) {
    if (*handle != INVALID_SOCKET) {
        closesocket(*handle);
        *handle = INVALID_SOCKET;
    }
}

static flow open_flow(const address *to) {
    return (flow){.handle = open_handle(to->storage.ss_family), .probe = INVALID_SOCKET, .to = *to};
}

static bool send_on(const flow *f, const uint8_t *datagram, size_t length) {
    const struct sockaddr *to = (const struct sockaddr *)&f->to.storage;
    return sendto(f->handle, (const char *)datagram, (io_length)length, 0, to, f->to.length) >= 0;
}

static void close_flows(peer *p) {
    for (; p->flow_count > 0; p->flow_count--) {
        close_handle(&p->flows[p->flow_count - 1].handle);
        close_handle(&p->flows[p->flow_count - 1].probe);
    }
}

/* Takes the handle over from a flow, which may be one of the peer's own. */
static void keep_only(peer *p, flow *f) {
    flow kept = {.handle = f->handle, .probe = INVALID_SOCKET, .to = f->to};
    f->handle = INVALID_SOCKET;
    close_flows(p);
    p->flows[p->flow_count++] = kept;
}

static void dial(peer *p) {
    for (size_t family = 0; family < 2; family++) {
        for (size_t i = 0; i < p->name.counts[family] && i < DIALED_OF_A_FAMILY; i++) {
            p->flows[p->flow_count] = open_flow(&p->name.found[family][i]);
            p->flow_count += p->flows[p->flow_count].handle != INVALID_SOCKET;
        }
    }
}

static peer *add_peer(tickwire_socket *s, tickwire_route route, const char *host, uint16_t port) {
    peer *p = calloc(1, sizeof *p);
    if (p) {
        tw_copy_text(p->name.host, sizeof p->name.host, host, strlen(host));
        p->name.port = port;
        p->route = p->trial_route = route;
        p->trial.handle = INVALID_SOCKET;
        p->next = s->peers;
        s->peers = p;
    }
    return p;
}

static void remove_peer(peer **link) {
    peer *p = *link;
    *link = p->next;
    close_flows(p);
    close_handle(&p->trial.handle);
    release_lookup(p->lookup);
    free(p);
}

static void free_socket(tickwire_socket *s) {
    while (s && s->peers) {
        remove_peer(&s->peers);
    }
    free(s);
    stop_sockets();
}

static tickwire_result open_first_peer(tickwire_socket *s, const tickwire_ticket *ticket) {
    if (!memchr(ticket->host, 0, sizeof ticket->host)) {
        return TICKWIRE_UNKNOWN_HOST;
    }
    tickwire_route route;
    tickwire_present_route(s->client, &route);
    peer *p = add_peer(s, route, ticket->host, ticket->port);
    if (!p) {
        return TICKWIRE_NO_MEMORY;
    }
    resolve(&p->name);
    dial(p);
    return p->flow_count > 0 ? TICKWIRE_OK : is_resolved(&p->name) ? TICKWIRE_SOCKET_FAILED : TICKWIRE_UNKNOWN_HOST;
}

tickwire_result tickwire_socket_open(tickwire_socket **socket, tickwire_client *client, const tickwire_ticket *ticket) {
    if (!socket || !client || !ticket) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    *socket = NULL;
    if (!start_sockets()) {
        return TICKWIRE_SOCKET_FAILED;
    }
    tickwire_socket *s = calloc(1, sizeof *s);
    tickwire_result result = TICKWIRE_NO_MEMORY;
    if (s) {
        s->client = client;
        result = open_first_peer(s, ticket);
    }
    if (result == TICKWIRE_OK) {
        *socket = s;
    } else {
        free_socket(s);
    }
    return result;
}

void tickwire_socket_destroy(tickwire_socket *socket) {
    if (socket) {
        tickwire_socket_receive(socket); /* A welcome may be waiting, whose seat has to be given back. */
        tickwire_socket_flush(socket);
        tickwire_quit(socket->client, NULL);
        tickwire_socket_flush(socket);
        free_socket(socket);
    }
}

tickwire_result tickwire_socket_rebind(tickwire_socket *socket) {
    socket->rebound_ns = tickwire_now_ns();
    for (peer *p = socket->peers; p; p = p->next) {
        for (flow *f = p->flows; f < p->flows + p->flow_count; f++) {
            flow fresh = open_flow(&f->to);
            if (fresh.handle == INVALID_SOCKET) {
                return TICKWIRE_SOCKET_FAILED;
            }
            close_handle(&f->handle);
            close_handle(&f->probe);
            *f = fresh;
        }
        tickwire_route_moved(socket->client, &p->route);
    }
    return TICKWIRE_OK;
}

/* A lookup that finds nothing, as in an outage, leaves the addresses that are known. */
static void finish_lookup(tickwire_socket *s, peer *p) {
    if (!p->lookup || !is_finished(p->lookup)) {
        return;
    }
    if (is_resolved(&p->lookup->name)) {
        p->name = p->lookup->name;
    }
    release_lookup(p->lookup);
    p->lookup = NULL;
    if (p->flow_count == 0) {
        dial(p);
        if (p->flow_count > 0) {
            tickwire_route_moved(s->client, &p->route); /* The first HELLO had nowhere to go. */
        }
    }
}

/* Takes over a trial that the client has chosen, and closes what it is done with. */
static void follow_client(tickwire_socket *s) {
    for (peer **link = &s->peers; *link;) {
        peer *p = *link;
        if (!tickwire_route_is_needed(s->client, &p->trial_route)) {
            close_handle(&p->trial.handle);
        }
        if (!tickwire_route_is_needed(s->client, &p->route)) {
            if (p->trial.handle == INVALID_SOCKET) {
                remove_peer(link);
                continue;
            }
            keep_only(p, &p->trial);
            p->route = p->trial_route;
        }
        finish_lookup(s, p);
        link = &p->next;
    }
}

static void send_probe(flow *f, const uint8_t *hello, size_t length) {
    if (f->probe == INVALID_SOCKET) {
        f->probe = open_handle(f->to.storage.ss_family);
    }
    if (f->probe != INVALID_SOCKET && connect(f->probe, (const struct sockaddr *)&f->to.storage, f->to.length) != 0) {
        f->trouble = "there is no route to the server";
        close_handle(&f->probe);
    }
    if (f->probe != INVALID_SOCKET) {
        (void)send(f->probe, (const char *)hello, (io_length)length, 0);
    }
}

static void read_probes(tickwire_socket *s, peer *p) {
    if (p->flow_count == 0 && !p->lookup) {
        tickwire_result why = is_resolved(&p->name) ? TICKWIRE_SOCKET_FAILED : TICKWIRE_UNKNOWN_HOST;
        tickwire_route_unreachable(s->client, &p->route, tickwire_result_text(why));
    }
    bool all_in_trouble = p->flow_count > 0;
    for (flow *f = p->flows; f < p->flows + p->flow_count; f++) {
        uint8_t ignored = 0;
        int64_t age_ns = 0;
        if (f->probe != INVALID_SOCKET && read_datagram(f->probe, &ignored, 1, &age_ns) == ICMP_ERROR) {
            f->trouble = "nothing listens on the server's port";
        }
        all_in_trouble &= f->trouble != NULL;
    }
    if (all_in_trouble) {
        tickwire_route_unreachable(s->client, &p->route, p->flows[0].trouble);
        for (flow *f = p->flows; f < p->flows + p->flow_count; f++) {
            f->trouble = NULL;
        }
    }
}

/* Lists the address in use, and then the others with the families taking turns. */
static size_t list_candidates(const peer *p, const address **candidates) {
    const address *used = &p->flows[0].to;
    size_t count = 0;
    candidates[count++] = used;
    for (size_t turn = 0; turn / 2 < MOST_OF_A_FAMILY; turn++) {
        size_t family = (family_index(used) + 1 + turn) % 2;
        const address *a = &p->name.found[family][turn / 2];
        if (turn / 2 < p->name.counts[family] && memcmp(&a->storage, &used->storage, (size_t)a->length) != 0) {
            candidates[count++] = a;
        }
    }
    return count;
}

/* Sends from a new socket, to the next address that has a route. */
static void start_trial(peer *p, tickwire_route route, const uint8_t *datagram, size_t length) {
    const address *candidates[1 + 2 * MOST_OF_A_FAMILY];
    size_t count = list_candidates(p, candidates);
    close_handle(&p->trial.handle);
    p->trial_route = route;
    p->next_candidate = route.attempt == 0 ? 0 : p->next_candidate;
    for (size_t left = count; left > 0 && p->trial.handle == INVALID_SOCKET; left--) {
        size_t index = p->next_candidate < count ? p->next_candidate : 0;
        p->next_candidate = index + 1;
        if (index == 0 && !p->lookup) { /* Another network may give other answers. */
            p->lookup = start_lookup(&p->name);
        }
        p->trial = open_flow(candidates[index]);
        if (p->trial.handle != INVALID_SOCKET && !send_on(&p->trial, datagram, length)) {
            close_handle(&p->trial.handle);
        }
    }
}

/* A datagram that the system refuses counts as lost: the network may come back. */
static void send_on_flows(tickwire_socket *s, peer *p, const uint8_t *datagram, size_t length) {
    bool probing = datagram[0] == TW_HELLO && p->greeted;
    p->greeted = datagram[0] == TW_HELLO && p->flow_count > 0;
    for (flow *f = p->flows; f < p->flows + p->flow_count; f++) {
        if (!send_on(f, datagram, length) && is_socket_broken() && tickwire_now_ns() - s->rebound_ns >= TW_SECOND) {
            tickwire_socket_rebind(s);
        }
        if (probing) {
            send_probe(f, datagram, length);
        }
    }
}

static void send_on_route(tickwire_socket *s, tickwire_route route, const uint8_t *datagram, size_t length) {
    peer *p = s->peers;
    while (p && p->route.connection != route.connection) {
        p = p->next;
    }
    if (!p) {
        uint16_t port = 0;
        const char *host = tickwire_route_host(s->client, &route, &port);
        p = host ? add_peer(s, route, host, port) : NULL;
        if (p) {
            p->lookup = start_lookup(&p->name);
            finish_lookup(s, p);
        }
    } else if (route.path == p->route.path) {
        send_on_flows(s, p, datagram, length);
    } else if (route.path != p->trial_route.path) {
        start_trial(p, route, datagram, length);
    } else if (p->trial.handle != INVALID_SOCKET) {
        send_on(&p->trial, datagram, length);
    }
}

static void send_output(tickwire_socket *s) {
    uint8_t buffer[TICKWIRE_MAX_DATAGRAM_BYTES];
    tickwire_route route;
    for (size_t length; (length = tickwire_route_output(s->client, &route, buffer, tickwire_now_ns())) > 0;) {
        send_on_route(s, route, buffer, length);
    }
}

void tickwire_socket_flush(tickwire_socket *socket) {
    follow_client(socket);
    send_output(socket);
}

/* Reads all that waits in one of a peer's sockets. Returns whether the client took any of it. */
static bool read_flow(tickwire_socket *s, peer *p, const flow *f, tickwire_route route, int64_t began_ns) {
    uint8_t buffer[TICKWIRE_MAX_DATAGRAM_BYTES + 1];
    bool taken = false;
    for (int reads = 1; reads <= MOST_READS && f->handle != INVALID_SOCKET; reads++) {
        int64_t age_ns = -1;
        int64_t length = read_datagram(f->handle, buffer, sizeof buffer, &age_ns);
        if (length == NOTHING) {
            /* A step of the wall clock then cannot date the next datagram much too early. */
            p->read_ns = tw_max(p->read_ns, began_ns);
            break;
        }
        if (length >= 0) {
            /* Untimed datagrams share one time, so that the pace of reading is not taken for the link's. */
            p->read_ns = tw_max(p->read_ns, age_ns < 0 ? began_ns : tickwire_now_ns() - age_ns);
            taken |= tickwire_route_input(s->client, &route, buffer, (size_t)length, p->read_ns) == TICKWIRE_OK;
        }
        if (reads % READS_PER_FLUSH == 0) { /* One ACK can tell of only so many. */
            send_output(s);
        }
    }
    return taken;
}

void tickwire_socket_receive(tickwire_socket *socket) {
    int64_t began_ns = tickwire_now_ns();
    for (peer *p = socket->peers; p; p = p->next) {
        int64_t read_ns = p->read_ns;
        for (size_t i = 0; i < p->flow_count; i++) {
            p->read_ns = read_ns; /* An empty socket says nothing of when the next one's datagrams came. */
            if (read_flow(socket, p, &p->flows[i], p->route, began_ns)) {
                keep_only(p, &p->flows[i]);
            }
        }
        read_flow(socket, p, &p->trial, p->trial_route, began_ns);
    }
    tickwire_advance(socket->client, tickwire_now_ns());
    follow_client(socket);
    for (peer *p = socket->peers; p; p = p->next) {
        read_probes(socket, p);
    }
}

void tickwire_socket_wait(tickwire_socket *socket, uint32_t timeout_ms) {
    struct pollfd waited[MOST_WAITED];
    unsigned count = 0;
    int64_t wait_ns = tw_clamp(tickwire_due_ns(socket->client) - tickwire_now_ns(), 0, timeout_ms * TW_MS);
    for (const peer *p = socket->peers; p && count + MOST_DIALED < MOST_WAITED; p = p->next) {
        for (size_t i = 0; i < p->flow_count; i++) {
            waited[count++] = (struct pollfd){.fd = p->flows[i].handle, .events = POLLIN};
        }
        if (p->trial.handle != INVALID_SOCKET) {
            waited[count++] = (struct pollfd){.fd = p->trial.handle, .events = POLLIN};
        }
        wait_ns = p->lookup && p->flow_count == 0 ? tw_min(wait_ns, LOOKUP_POLL_MS * TW_MS) : wait_ns;
    }
    poll(waited, count, (int)tw_min((wait_ns + TW_MS - 1) / TW_MS, INT32_MAX));
}
