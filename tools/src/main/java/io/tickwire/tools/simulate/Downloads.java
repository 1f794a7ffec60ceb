package io.tickwire.tools.simulate;

import static java.util.Objects.requireNonNull;

import io.tickwire.Connection;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.PayloadOffer;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import io.tickwire.transfer.Transfers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Transfers in both directions, some of them refused, aborted or replaced by a newer one. */
final class Downloads implements Activity {
    private static final int TYPES = 3;
    private static final int MAX_BYTES = 200_000;

    private final World world;
    private final Dice dice;
    private final Referee referee;
    private final Map<Node, Transfers<Connection>> transfers = new HashMap<>();
    private final List<Side> sides = new ArrayList<>();
    /** Each payload has a size of its own, by which its receiver knows it before any byte has come. */
    private final Map<Integer, Side> senderBySize = new HashMap<>();

    Downloads(World world) {
        this.world = world;
        this.dice = world.dice;
        this.referee = world.referee;
    }

    @Override
    public void onStart(Node node) {
        Transfers<Connection> service = Transfers.of(node.engine);
        transfers.put(node, service);
        for (int type = 0; type < TYPES; type++) {
            service.receive(type, MAX_BYTES * 9 / 10, this::onOffer);
        }
    }

    @Override
    public void act() {
        if (dice.oneIn(5) && !sides.isEmpty()) {
            dice.pick(sides).abort();
        } else {
            world.pickOpenEnd()
                    .filter(end -> end.connection().protocol().equals(World.PROTOCOL))
                    .ifPresent(this::send);
        }
    }

    private void send(End from) {
        int size = dice.scale(Content.MIN_BYTES, MAX_BYTES);
        if (world.bytesLeft > 0 && !senderBySize.containsKey(size)) {
            world.bytesLeft -= size;
            Side sender = new Side(from, Content.of(size, size));
            senderBySize.put(size, sender);
            sender.start(requireNonNull(transfers.get(from.node))
                    .send(from.connection(), dice.between(0, TYPES - 1), new UnsafeBuffer(sender.bytes), sender));
        }
    }

    private void onOffer(PayloadOffer<Connection> offer) {
        Side sender = senderBySize.get((int) offer.size());
        if (sender == null) {
            referee.check(false, Rule.INTEGRITY, "nobody sent a payload of", offer.size(), "bytes");
            return;
        }
        referee.check(!sender.offered, Rule.EXACTLY_ONCE, sender, "was offered twice");
        sender.offered = true;
        if (dice.oneIn(10)) {
            offer.refuse("no, thanks");
        } else {
            Side receiver = new Side(Node.endOf(offer.peer()), new byte[sender.bytes.length]);
            sender.receiver = receiver;
            receiver.start(offer.accept(new UnsafeBuffer(receiver.bytes), receiver));
        }
    }

    @Override
    public Optional<String> unfinished() {
        return sides.stream().filter(Side::isRunning).findFirst().map(side -> side + " does not end");
    }

    @Override
    public void audit() {
        unfinished().ifPresent(what -> referee.check(false, Rule.ONE_FINAL_EVENT, what));
        for (Side sender : senderBySize.values()) {
            Side receiver = sender.receiver;
            boolean arrived = receiver != null && (receiver.completed || receiver.end.node.hasCrashed());
            referee.check(arrived || !sender.completed, Rule.TRUE_RECEIPTS, sender, "completed only for its sender");
        }
    }

    private final class Side implements TransferListener {
        final End end;
        final byte[] bytes;
        boolean offered;
        boolean completed;

        @Nullable
        Side receiver;

        private @Nullable Transfer transfer;
        private boolean ended;
        private long transferredBytes;

        Side(End end, byte[] bytes) {
            this.end = end;
            this.bytes = bytes;
        }

        void start(Transfer started) {
            referee.note(this, "starts");
            transfer = started;
            sides.add(this);
        }

        void abort() {
            if (isRunning()) {
                requireNonNull(transfer).abort("never mind");
            }
        }

        boolean isRunning() {
            return !ended && !end.node.hasCrashed();
        }

        @Override
        public void onProgress(Transfer running) {
            long now = running.transferredBytes();
            referee.check(!ended, Rule.ONE_FINAL_EVENT, this, "made progress after its end");
            referee.check(now >= transferredBytes && now <= bytes.length, Rule.TRUE_RECEIPTS, this, "is at", now);
            transferredBytes = now;
            end.node.maybeThrow();
        }

        @Override
        public void onCompleted(Transfer done) {
            completed = true;
            referee.check(Content.keyOf(bytes) == bytes.length, Rule.INTEGRITY, this, "has the wrong bytes");
            onEnd("completed");
        }

        @Override
        public void onAborted(Transfer done, AbortReason reason) {
            boolean hasCause = reason.cause() != AbortReason.Cause.TIMED_OUT || world.harsh || end.isAbandoned();
            referee.check(hasCause, Rule.PROGRESS, this, "ended for no good cause:", reason);
            onEnd(reason);
        }

        private void onEnd(Object how) {
            referee.note(this, "ends:", how);
            referee.check(!ended, Rule.ONE_FINAL_EVENT, this, "ended twice");
            ended = true;
            end.node.maybeThrow();
        }

        @Override
        public String toString() {
            return "the transfer of " + bytes.length + " bytes at " + end;
        }
    }
}
