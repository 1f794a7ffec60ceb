package io.tickwire.internal.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;

/** The outcome of a program that a test ran; the status is -1 if it could not start. */
record Command(int status, String output) {
    static Command run(String input, String... words) throws InterruptedException {
        try {
            Process process =
                    new ProcessBuilder(words).redirectErrorStream(true).start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Command(process.waitFor(), output);
        } catch (IOException e) {
            return new Command(-1, e.toString());
        }
    }
}
