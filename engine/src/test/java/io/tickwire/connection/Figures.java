package io.tickwire.connection;

import java.util.Locale;

/** Prints what a simulated run measured, when {@code -Dfigures} asks for it. */
final class Figures {
    private Figures() {}

    static void print(String format, Object... values) {
        if (System.getProperty("figures") != null) {
            System.out.println("figure: " + String.format(Locale.ROOT, format, values));
        }
    }

    static double print(String name, double value) {
        print("%s: %.2f", name, value);
        return value;
    }
}
