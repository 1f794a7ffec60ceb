package io.tickwire.internal.connection;

import io.tickwire.internal.support.Counters;
import java.util.concurrent.atomic.AtomicLong;

/** The endpoint's counters that sessions add to. */
public final class SessionCounters {
    public final AtomicLong connectionsOpened;
    public final AtomicLong connectionsEnded;
    public final AtomicLong connectionsBroken;
    public final AtomicLong connectsFailed;
    public final AtomicLong datagramsSent;
    public final AtomicLong datagramsReceived;
    public final AtomicLong datagramsLost;
    public final AtomicLong datagramsUnsent;
    public final AtomicLong bytesSent;
    public final AtomicLong bytesReceived;
    public final AtomicLong blocksResent;
    public final AtomicLong blocksRepeated;
    public final AtomicLong blocksDuplicate;
    public final AtomicLong naksSent;
    public final AtomicLong tailProbes;
    public final AtomicLong dropRequestsSent;
    public final AtomicLong messagesExpired;
    public final AtomicLong messagesUnconfirmed;
    public final AtomicLong migrations;
    public final AtomicLong droppedMalformed;
    public final AtomicLong droppedUnauthentic;
    public final AtomicLong droppedReplayed;
    public final AtomicLong droppedInvalidFrame;
    public final AtomicLong droppedBeyondWindow;
    public final AtomicLong droppedNoMemory;
    public final AtomicLong droppedMessages;
    public final AtomicLong droppedFragments;
    public final AtomicLong droppedAfterEnd;

    SessionCounters(Counters counters) {
        connectionsOpened = counters.named("connections_opened");
        connectionsEnded = counters.named("connections_ended");
        connectionsBroken = counters.named("connections_broken");
        connectsFailed = counters.named("connects_failed");
        datagramsSent = counters.named("datagrams_sent");
        datagramsReceived = counters.named("datagrams_received");
        datagramsLost = counters.named("datagrams_lost");
        datagramsUnsent = counters.named("datagrams_unsent");
        bytesSent = counters.named("bytes_sent");
        bytesReceived = counters.named("bytes_received");
        blocksResent = counters.named("blocks_resent");
        blocksRepeated = counters.named("blocks_repeated");
        blocksDuplicate = counters.named("blocks_duplicate");
        naksSent = counters.named("naks_sent");
        tailProbes = counters.named("tail_probes");
        dropRequestsSent = counters.named("drop_requests_sent");
        messagesExpired = counters.named("messages_expired");
        messagesUnconfirmed = counters.named("messages_unconfirmed");
        migrations = counters.named("migrations");
        droppedMalformed = counters.named("dropped_malformed");
        droppedUnauthentic = counters.named("dropped_unauthentic");
        droppedReplayed = counters.named("dropped_replayed");
        droppedInvalidFrame = counters.named("dropped_invalid_frame");
        droppedBeyondWindow = counters.named("dropped_beyond_window");
        droppedNoMemory = counters.named("dropped_no_memory");
        droppedMessages = counters.named("dropped_messages");
        droppedFragments = counters.named("dropped_fragments");
        droppedAfterEnd = counters.named("dropped_after_end");
    }
}
