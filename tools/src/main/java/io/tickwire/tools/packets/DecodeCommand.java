package io.tickwire.tools.packets;

import io.tickwire.Protocol;
import io.tickwire.tools.cli.Cli;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints a capture file. */
@Command(name = "decode", sortOptions = false, description = "Print the datagrams of a pcap or pcapng file.")
public final class DecodeCommand implements Job {
    private static final int MAX_16_BITS = 65_535;

    @Parameters(paramLabel = "FILE", description = "From serve --capture, tcpdump or Wireshark; - is standard input.")
    private String file = "-";

    @Option(names = "--port", paramLabel = "PORT", split = ",", description = "Print only what is from or to a port.")
    private List<Integer> ports = new ArrayList<>();

    @Option(
            names = "--channels",
            paramLabel = "N",
            description = "How many channels the protocol has; those after them carry transfers. "
                    + "Without it, a message that fits a transfer's layout is marked 'transfer?'.")
    private @Nullable Integer channels;

    @Option(
            names = "--bytes",
            paramLabel = "N",
            description = "How much of each payload to print. Default: ${DEFAULT-VALUE}.")
    private int shownBytes = 32;

    @Override
    public void run(Terminal terminal) throws IOException {
        ports.forEach(port -> Failure.requireBetween("--port", port, 0, MAX_16_BITS));
        Failure.requireBetween("--bytes", shownBytes, 0, MAX_16_BITS);
        OptionalInt known = channels == null ? OptionalInt.empty() : OptionalInt.of(channels);
        known.ifPresent(count -> Failure.requireBetween("--channels", count, 0, Protocol.MAX_CHANNELS));
        Decoder decoder = new Decoder(ports, known, shownBytes, terminal::println);
        // Not Files.newInputStream, which seeks, and so cannot read a named pipe.
        InputStream source = file.equals("-")
                ? System.in
                : new FileInputStream(Failure.requireFile(Path.of(file)).toFile());
        try (InputStream in = new BufferedInputStream(source)) {
            decoder.decode(in);
        } catch (IOException e) {
            String where = decoder.packets() == 0 ? "" : " after packet " + decoder.packets();
            throw Failure.of("cannot read " + (file.equals("-") ? "the input" : file) + where + ": " + Cli.describe(e));
        }
        if (decoder.skipped() > 0) {
            terminal.warn("skipped " + decoder.skipped() + " of " + decoder.packets()
                    + " packets: other protocols than UDP, later IP fragments, or cut inside their headers");
        }
        if (decoder.datagrams() == 0) {
            terminal.warn("no datagram to print among " + decoder.packets() + " packets");
        }
    }
}
