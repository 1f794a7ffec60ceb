package io.tickwire.sim;

/** Something that a simulation is to run. */
public interface Task {
    /** Keeps it from running again. The task itself may call this. */
    void cancel();
}
