package io.tickwire.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.tools.cli.Cli;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class UsageTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            lod                                             | did you mean load?
            load                                            | HOST:PORT
            load 127.0.0.1                                  | is not HOST:PORT
            load 127.0.0.1:70000                            | port 70000
            load 127.0.0.1:9 --clients 0                    | --clients 0
            load 127.0.0.1:9 --size 7                       | size 7
            load 127.0.0.1:9 --rate 0                       | rate 0
            load 127.0.0.1:9 --mode fast                    | reliable-ordered, reliable-unordered
            load 127.0.0.1:9 --duration 10                  | 10s
            load 127.0.0.1:9 --profile nope                 | shooter
            load 127.0.0.1:9 --profile mmo --rate 5         | leave out --rate
            load 127.0.0.1:9 --plaintext --server-key x     | only one of
            load 127.0.0.1:9 --server-key nope.pub          | names no file
            serve --bind 127.0.0.1:0 --max-connections 0    | maxConnections=0
            serve --bind 127.0.0.1:0 --set idleTimout=5s    | idleTimeout
            serve --bind 127.0.0.1:0 --set datagramBytes=10 | datagramBytes=10
            serve --bind 127.0.0.1:0 --issuer x             | --server-name
            proxy 127.0.0.1:9 --loss 15                     | 5%
            proxy 127.0.0.1:9 --bind 127.0.0.1:9            | itself
            proxy 127.0.0.1:9 --bind 127.0.0.1:0 --burst 3  | --burst needs --loss
            report no-such-directory                        | run.json
            """)
    void shouldNameTheMistakeInOneLine(String line, String cause) {
        Shell shell = Shell.run(line);

        assertThat(shell.status()).isEqualTo(Cli.BAD_USAGE);
        assertThat(shell.err()).hasLineCount(1).startsWith("tickwire: ").contains(cause);
        assertThat(shell.out()).isEmpty();
    }

    @Test
    void shouldHaveHelpForEveryCommand() {
        for (String command : new CommandLine(new Main()).getSubcommands().keySet()) {
            Shell help = Shell.run("help", command);

            assertThat(help.status()).isZero();
            assertThat(help.out()).contains("Usage: tickwire " + command);
        }
    }
}
