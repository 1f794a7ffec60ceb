package io.tickwire.arena;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Where the game's programs print, and how they learn of Ctrl-C or SIGTERM. */
public record Console(Consumer<String> out, Consumer<String> warnings, BooleanSupplier stop) {
    void println(String line) {
        out.accept(line);
    }

    boolean stopRequested() {
        return stop.getAsBoolean();
    }
}
