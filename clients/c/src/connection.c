/* Passes each call to the parts of one connection. */
#include "client.h"

tickwire_result tw_connection_send(tw_connection *c, uint32_t channel, tw_reader message, int64_t tag,
                                   int64_t life_ns) {
    if (c->state != TW_OPEN && !(c->state == TW_DRAINING && c->inbox.answering)) {
        return TICKWIRE_NOT_OPEN;
    }
    return tw_outbox_add(c, channel, message, tag, life_ns > 0 ? life_ns : c->channels[channel].life_ns);
}

bool tw_connection_next(tw_connection *c, tickwire_event *event) {
    if (c->opened && !c->open_told) {
        c->open_told = true;
        *event = (tickwire_event){.type = TICKWIRE_EVENT_OPEN};
        return true;
    }
    for (;;) {
        if (tw_downloads_next(c, event) || tw_outbox_next_receipt(c, event)) {
            return true;
        }
        if (!tw_inbox_next(c, event)) {
            return tw_downloads_next_when_idle(c, event);
        }
        if (event->channel < c->game_channels) {
            return true;
        }
        tw_downloads_read(c, tw_read_from(event->data, event->bytes));
    }
}

static bool read_datagram(tw_connection *c, uint32_t path, tw_reader in, int64_t arrival_ns) {
    bool on_trial = tw_search_is_trying(c, path);
    if (in.left == 0 || in.left > TICKWIRE_MAX_DATAGRAM_BYTES || (path != c->search.path && !on_trial)) {
        return false;
    }
    if (*in.at < TW_HELLO) {
        return c->opened && tw_session_read(c, in.at, in.left, arrival_ns, on_trial);
    }
    /* Another address of the name may be another server, whose word on this connection is worthless. */
    if (on_trial || c->state == TW_ENDED || !tw_strip_checksum(&in)) {
        return false;
    }
    uint8_t type = (uint8_t)tw_get(&in, 1);
    uint8_t version = (uint8_t)tw_get(&in, 1);
    return c->opened ? version == TW_WIRE_VERSION && tw_restart_read(c, type, &in)
                     : tw_handshake_read(c, type, version, &in, arrival_ns);
}

tickwire_result tw_connection_input(tw_connection *c, uint32_t path, tw_reader datagram, int64_t arrival_ns) {
    c->now_ns = tw_max(c->now_ns, arrival_ns);
    if (!read_datagram(c, path, datagram, arrival_ns)) {
        c->stats.datagrams_dropped++;
        return TICKWIRE_DROPPED;
    }
    c->stats.datagrams_received++;
    c->stats.bytes_received += datagram.left;
    return TICKWIRE_OK;
}

void tw_connection_advance(tw_connection *c, int64_t now_ns) {
    tw_set_time(c, now_ns);
    c->inbox.answering = false;
    if (c->state == TW_CONNECTING) {
        tw_handshake_advance(c);
    } else if (c->opened) {
        tw_session_advance(c);
    }
    tw_absence_on_idle(c);
}

size_t tw_connection_output(tw_connection *c, tickwire_route *route, uint8_t *datagram, int64_t now_ns) {
    tw_set_time(c, now_ns);
    *route = (tickwire_route){c->number, c->search.path, 0};
    size_t bytes = 0;
    if (c->state == TW_CONNECTING) {
        bytes = tw_handshake_write(c, datagram);
    } else if (c->opened) {
        bytes = tw_restart_write(c, datagram);
        bytes = bytes > 0 ? bytes : tw_session_write(c, datagram);
    }
    /* A trial goes last, since the server challenges only the address of the newest datagram. */
    if (bytes == 0 && (bytes = tw_search_write(c, datagram)) > 0) {
        *route = (tickwire_route){c->number, c->search.last_path, c->search.attempt};
    }
    if (bytes == 0) {
        tw_absence_on_idle(c);
    }
    c->stats.datagrams_sent += bytes > 0;
    c->stats.bytes_sent += bytes;
    return bytes;
}

int64_t tw_connection_due_ns(const tw_connection *c) {
    if (c->state == TW_CONNECTING) {
        return tw_handshake_due_ns(c);
    }
    return c->opened ? tw_session_due_ns(c) : TICKWIRE_NEVER;
}

void tw_connection_on_moved(tw_connection *c) {
    if (c->state == TW_CONNECTING) { /* A cookie is good for one address. */
        tw_handshake_start(c);
    }
    c->session.ping_due_ns = c->now_ns;
    tw_search_restart(c);
}
