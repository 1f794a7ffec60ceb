package io.tickwire.internal.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.Endpoint;
import io.tickwire.Jvms;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.agrona.DirectBuffer;
import org.jctools.queues.MessagePassingQueue;
import org.junit.jupiter.api.Test;

class MissingModulesTest {
    @Test
    void shouldNameJdkUnsupportedAndNoFlag() throws Exception {
        assumeTrue(DirectBuffer.class.getResource("UnsafeApi.class") == null, "Agrona 2 does without it");

        assertThat(Jvms.run(List.of("--limit-modules", "java.base"), Client.class.getName()))
                .contains("--add-modules jdk.unsupported")
                .doesNotContain("--sun-misc", "--add-opens");
    }

    @Test
    void shouldNameJcTools() throws Exception {
        Path jcTools = Path.of(MessagePassingQueue.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        String without = System.getProperty("java.class.path").replace(jcTools.toString(), "absent.jar");

        assertThat(Jvms.runOn(without, List.of(), Client.class.getName())).contains("--add-modules org.jctools.core");
    }

    @Test
    void shouldNameTheModuleOfX25519ToTheCallerOfConnect() throws Exception {
        assumeTrue(Runtime.version().feature() < 22, "later JDKs have it in java.base");

        assertThat(Jvms.run(List.of("--limit-modules", "java.base,jdk.unsupported"), Client.class.getName()))
                .contains("needs the module jdk.crypto.ec");
    }

    static final class Client {
        private Client() {}

        public static void main(String[] args) {
            InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            try (Endpoint own =
                    Endpoint.builder(Protocol.of("test/1")).plaintext().listen(anyPort)) {
                own.connect(Ticket.trustingAnyServer(own.localAddress()));
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
