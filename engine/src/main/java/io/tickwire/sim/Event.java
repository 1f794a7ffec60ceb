package io.tickwire.sim;

/** Something that happens at an instant. It is its own node in the {@link Timeline}, so scheduling makes no garbage. */
abstract class Event {
    static final int UNSCHEDULED = -1;

    long dueNs;
    long order;
    int heapIndex = UNSCHEDULED;

    abstract void fire();

    final boolean isScheduled() {
        return heapIndex != UNSCHEDULED;
    }

    final boolean precedes(Event other) {
        return dueNs == other.dueNs ? order < other.order : dueNs < other.dueNs;
    }
}
