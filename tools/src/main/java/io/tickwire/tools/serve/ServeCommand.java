package io.tickwire.tools.serve;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Threading;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.SettingOptions;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.packets.CaptureOptions;
import io.tickwire.tools.transfer.FileStore;
import io.tickwire.tools.unconnected.UnconnectedEcho;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** An echo server on one thread. Each mixin that is a {@link ServeFeature} takes part. */
@Command(name = "serve", sortOptions = false, description = "Run a server that echoes every message.")
@SuppressWarnings("UnusedVariable") // The features are reached through picocli's list of mixins.
public final class ServeCommand implements Job {
    private static final Duration STOP_CHECK = ofMillis(100);
    private static final Duration DRAIN = ofSeconds(2);
    private static final int POLL_LIMIT = 1024;

    @CommandLine.Spec
    private @Nullable CommandSpec spec;

    @Option(
            names = "--bind",
            paramLabel = "HOST:PORT",
            description = "Where to listen. :PORT is every address, and port 0 a free one. Default: 127.0.0.1:7777.")
    private InetSocketAddress bind = Addresses.parse("127.0.0.1:7777");

    @Option(
            names = "--max-connections",
            paramLabel = "N",
            description = "Refuse clients beyond this many. Default: ${DEFAULT-VALUE}.")
    private int maxConnections = Limits.MAX_CONNECTIONS.defaultValue();

    @Mixin
    private final ServerKeys keys = new ServerKeys();

    @Mixin
    private final RelayOptions relays = new RelayOptions();

    @Mixin
    private final FileStore files = new FileStore();

    @Mixin
    private final UdtEcho udt = new UdtEcho();

    @Mixin
    private final UnconnectedEcho unconnected = new UnconnectedEcho();

    @Mixin
    private final Redirector redirector = new Redirector(keys);

    @Mixin
    private final Metrics metrics = new Metrics();

    @Mixin
    private final ConnectionLog log = new ConnectionLog();

    @Mixin
    private final CaptureOptions capture = new CaptureOptions();

    @Mixin
    private final SettingOptions settings = new SettingOptions();

    @Override
    public void run(Terminal terminal) throws IOException {
        List<ServeFeature> features = requireNonNull(spec).mixins().values().stream()
                .map(CommandSpec::userObject)
                .filter(ServeFeature.class::isInstance)
                .map(ServeFeature.class::cast)
                .toList();
        try {
            Endpoint.Builder builder = Endpoint.builder(Echo.PROTOCOL)
                    .threading(Threading.CALLER)
                    .set(Limits.MAX_CONNECTIONS, maxConnections);
            for (ServeFeature feature : features) {
                feature.configure(builder, terminal);
            }
            settings.applyTo(builder);
            try (Endpoint endpoint = builder.listen(Addresses.resolve(bind))) {
                Handler handler = new EchoHandler();
                for (ServeFeature feature : features) {
                    handler = feature.start(endpoint, handler, terminal);
                }
                terminal.println("cipher code: " + endpoint.cipherCode().name().toLowerCase(Locale.ROOT));
                terminal.println("listening on " + Addresses.format(endpoint.localAddress()));
                serve(endpoint, handler, features, terminal);
            }
        } finally {
            features.forEach(ServeFeature::stop);
        }
    }

    private static void serve(Endpoint endpoint, Handler handler, List<ServeFeature> features, Terminal terminal) {
        while (!terminal.stopRequested()) {
            endpoint.poll(handler, POLL_LIMIT, STOP_CHECK);
            features.forEach(ServeFeature::afterPoll);
        }
        endpoint.drain("the server is stopping", DRAIN);
        while (endpoint.connectionCount() > 0) {
            endpoint.poll(handler, POLL_LIMIT, STOP_CHECK);
        }
    }
}
