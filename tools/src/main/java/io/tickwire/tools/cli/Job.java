package io.tickwire.tools.cli;

import java.io.IOException;

/** A command. Returning means success; see {@link Cli} for what an exception means. */
public interface Job {
    void run(Terminal terminal) throws IOException, InterruptedException;
}
