package io.tickwire.internal.service;

import io.tickwire.internal.support.LinkedQueue;

/**
 * A call to the application that is its own link in a queue, so that it can be posted even when the heap is full. It
 * may be posted again once it has begun to run.
 */
public final class Callback extends LinkedQueue.Node<Callback> implements Runnable {

    private final Runnable action;

    public Callback(Runnable action) {
        this.action = action;
    }

    @Override
    public void run() {
        action.run();
    }
}
