package io.tickwire.tools.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Ticket;
import io.tickwire.arena.Arena;
import io.tickwire.tools.Shell;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What needs no browser. The tests in clients/web play the page itself. */
class WebCommandTest {
    private final HttpClient http = HttpClient.newHttpClient();

    @Test
    void shouldServeOnlyThePageAndATicketForEachSeat(@TempDir Path directory) throws IOException, InterruptedException {
        Path page = Files.createDirectory(directory.resolve("page"));
        Files.writeString(page.resolve("index.html"), "the page");
        Files.writeString(directory.resolve("outside.html"), "not the page");

        try (Shell shell = Shell.start("example web --port 0 --bots 0 --page", page)) {
            String site = shell.await("open (\\S+)\n");
            String gateway = shell.await("gateway is at (\\S+)\n");

            assertThat(request("GET", site).body()).isEqualTo("the page");
            assertThat(request("GET", site + "%2E%2E/outside.html").statusCode())
                    .isEqualTo(404);
            for (int seat = 0; seat < Arena.MAX_PLAYERS; seat++) {
                assertThat(request("POST", site + "tickets/guest-" + seat).body())
                        .contains("\"seat\":\"" + seat + "\"");
            }
            assertThat(request("POST", site + "tickets/latecomer").statusCode()).isEqualTo(503);
            String again = request("POST", site + "tickets/guest-3").body();
            Ticket ticket = Ticket.parse(again.replaceAll(".*\"arena\":\"([^\"]+)\".*", "$1"));
            assertThat(again).contains("\"seat\":\"3\"");
            assertThat(ticket.gateway().orElseThrow().url()).hasToString(gateway + "arena");
        }
    }

    @Test
    void shouldSayHowToBuildAPageThatIsMissing(@TempDir Path empty) {
        Shell shell = Shell.run("example web --page", empty);

        assertThat(shell.status()).isNotZero();
        assertThat(shell.err()).hasLineCount(1).contains("clients/web/build.sh");
    }

    private HttpResponse<String> request(String method, String url) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return http.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
