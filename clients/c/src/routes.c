/* The calls of whoever carries the datagrams. */
#include "client.h"

tickwire_result tickwire_route_input(tickwire_client *client, const tickwire_route *route, const void *datagram,
                                     size_t bytes, int64_t arrival_ns) {
    if (!client || !route || !datagram) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    tw_connection *c = tw_client_find(client, route->connection);
    return c ? tw_connection_input(c, route->path, tw_read_from(datagram, bytes), arrival_ns) : TICKWIRE_DROPPED;
}

tickwire_result tickwire_input(tickwire_client *client, const void *datagram, size_t bytes, int64_t arrival_ns) {
    if (!client || !datagram) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    tw_connection *c = client->present;
    return tw_connection_input(c, c->search.path, tw_read_from(datagram, bytes), arrival_ns);
}

void tickwire_advance(tickwire_client *client, int64_t now_ns) {
    for (tw_connection *c = client->oldest; c; c = c->newer) {
        tw_connection_advance(c, now_ns);
    }
}

size_t tickwire_route_output(tickwire_client *client, tickwire_route *route,
                             uint8_t datagram[TICKWIRE_MAX_DATAGRAM_BYTES], int64_t now_ns) {
    client->routed = true;
    size_t bytes = 0;
    for (tw_connection *c = client->oldest; c && bytes == 0; c = c->newer) {
        bytes = tw_connection_output(c, route, datagram, now_ns);
    }
    return bytes;
}

size_t tickwire_output(tickwire_client *client, uint8_t datagram[TICKWIRE_MAX_DATAGRAM_BYTES], int64_t now_ns) {
    tickwire_route route;
    client->routed = false;
    return tw_connection_output(client->present, &route, datagram, now_ns);
}

int64_t tickwire_due_ns(const tickwire_client *client) {
    int64_t due_ns = tw_connection_due_ns(client->present);
    for (const tw_connection *c = client->oldest; c && client->routed; c = c->newer) {
        due_ns = c == client->present ? due_ns : tw_min(due_ns, tw_connection_due_ns(c));
    }
    return due_ns;
}

static tw_connection *find_using(const tickwire_client *client, const tickwire_route *route) {
    tw_connection *c = tw_client_find(client, route->connection);
    return c && c->search.path == route->path ? c : NULL;
}

void tickwire_route_moved(tickwire_client *client, const tickwire_route *route) {
    tw_connection *c = find_using(client, route);
    if (c) {
        tw_connection_on_moved(c);
    }
}

void tickwire_moved(tickwire_client *client) {
    tw_connection_on_moved(client->present);
}

void tickwire_route_unreachable(tickwire_client *client, const tickwire_route *route, const char *why) {
    tw_connection *c = find_using(client, route);
    if (c) {
        tw_handshake_on_unreachable(c, why);
    }
}

void tickwire_unreachable(tickwire_client *client, const char *why) {
    tw_handshake_on_unreachable(client->present, why);
}

static const tw_connection *find_needing(const tickwire_client *client, const tickwire_route *route) {
    const tw_connection *c = tw_client_find(client, route->connection);
    bool alive = c && (c == client->present || !tw_closing_is_over(c));
    return alive && (route->path == c->search.path || tw_search_is_trying(c, route->path)) ? c : NULL;
}

int tickwire_route_is_needed(const tickwire_client *client, const tickwire_route *route) {
    return find_needing(client, route) != NULL;
}

const char *tickwire_route_host(const tickwire_client *client, const tickwire_route *route, uint16_t *port) {
    const tw_connection *c = find_needing(client, route);
    *port = c ? c->port : 0;
    return c ? c->host : NULL;
}

void tickwire_present_route(const tickwire_client *client, tickwire_route *route) {
    *route = (tickwire_route){client->present->number, client->present->search.path, 0};
}

tickwire_result tickwire_limit_carrier(tickwire_client *client, uint32_t max_datagram_bytes, uint32_t max_repeats) {
    if (!client) {
        return TICKWIRE_NULL_ARGUMENT;
    }
    if (max_datagram_bytes < TW_NARROW_BYTES || max_datagram_bytes > TICKWIRE_MAX_DATAGRAM_BYTES ||
        max_repeats > TW_MOST_REPEATS) {
        return TICKWIRE_BAD_CARRIER;
    }
    client->max_datagram_bytes = max_datagram_bytes;
    client->max_repeats = (int)max_repeats;
    return TICKWIRE_OK;
}
