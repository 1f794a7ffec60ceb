package io.tickwire.tools.simulate;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Redirect;
import io.tickwire.Ticket;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Redirects clients, back to the same server or to nowhere, and checks that both ends learn the same outcome. The ends
 * themselves check that each message came to the connection that it was sent on.
 */
final class HandOffs implements Activity {
    private static final class Attempt {
        final Ticket ticket;
        final boolean leadsNowhere;

        /** The client's old end, once it has been asked. */
        @Nullable
        End asked;

        @Nullable
        End next;

        Attempt(Ticket ticket, boolean leadsNowhere) {
            this.ticket = ticket;
            this.leadsNowhere = leadsNowhere;
        }

        boolean hasArrived() {
            return next != null && next.hasOpened();
        }
    }

    private final World world;
    private final Dice dice;
    private final Referee referee;

    /** By the server's end, until that is told of a failure. */
    private final Map<End, Attempt> attempts = new LinkedHashMap<>();

    private final Map<End, Attempt> byNewEnd = new HashMap<>();

    HandOffs(World world) {
        this.world = world;
        dice = world.dice;
        referee = world.referee;
    }

    @Override
    public void act() {
        world.pickOpenEnd()
                .filter(end -> world.isServer(end.node) && dice.oneIn(2))
                .ifPresent(this::redirect);
    }

    private void redirect(End end) {
        boolean nowhere = dice.oneIn(4);
        // The length of a name decides the number of a ticket's parts.
        InetSocketAddress address = !nowhere
                ? world.serverAddress
                : dice.oneIn(4)
                        ? new InetSocketAddress(world.serverAddress.getAddress(), 1)
                        : InetSocketAddress.createUnresolved("x".repeat(dice.between(1, 255)), 1);
        Attempt attempt = new Attempt(Ticket.plaintext(address), nowhere);
        boolean started = end.connection().redirect(attempt.ticket);
        referee.check(started != attempts.containsKey(end), Rule.REDIRECTS, end, "answered a redirect with", started);
        if (started) {
            referee.note(end, "redirects", nowhere ? "to nowhere" : "");
            attempts.put(end, attempt);
        }
    }

    private Optional<Attempt> attemptOn(End client) {
        return client.counterparts()
                .filter(attempts::containsKey)
                .reduce((earlier, later) -> later)
                .map(attempts::get);
    }

    void onRedirect(End client, Redirect redirect) {
        Attempt attempt = attemptOn(client).orElse(null);
        if (attempt == null
                || attempt.asked != null
                || !attempt.ticket.encode().equals(redirect.ticket().encode())) {
            referee.check(false, Rule.REDIRECTS, client, "got a ticket twice, or one that was not sent");
            return;
        }
        attempt.asked = client;
        if (dice.oneIn(5)) {
            redirect.decline("not now");
        } else {
            End next = world.newEnd(client.node, world.ends.size());
            attempt.next = next;
            byNewEnd.put(next, attempt);
            referee.note(next, "follows from", client);
            next.bind(redirect.follow(
                    attempt.leadsNowhere ? redirect.ticket() : world.ticketFor(next), next.joinPayload()));
        }
    }

    void onFailed(End server, CloseReason reason) {
        referee.note(server, "keeps its client:", reason);
        Attempt attempt = attempts.remove(server);
        boolean unsupported = !server.isNative() && reason.cause() == Cause.INCOMPATIBLE;
        boolean agrees = attempt != null
                && !attempt.hasArrived()
                && (attempt.next != null || unsupported || reason.cause() == Cause.DECLINED);
        referee.check(agrees, Rule.REDIRECTS, server, "was wrongly told", reason);
    }

    /** Tells whether the client of this end's connection has got to its new server. */
    boolean hasMoved(End end) {
        return (world.isServer(end.node) ? Optional.ofNullable(attempts.get(end)) : attemptOn(end))
                .filter(Attempt::hasArrived)
                .isPresent();
    }

    boolean leadsNowhere(End end) {
        Attempt attempt = byNewEnd.get(end);
        return attempt != null && attempt.leadsNowhere;
    }

    @Override
    public Optional<String> unfinished() {
        return attempts.keySet().stream()
                .filter(End::isLive)
                .findFirst()
                .map(end -> end + " has no outcome of its redirect");
    }
}
