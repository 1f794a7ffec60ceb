package io.tickwire.internal.socket.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.internal.socket.Command;
import java.lang.reflect.Field;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Has each architecture's C compiler, where it is installed, check every constant against its headers. */
class AbiTest {
    private static final String HEADERS = """
            #define _GNU_SOURCE
            #include <errno.h>
            #include <netinet/in.h>
            #include <netinet/udp.h>
            #include <poll.h>
            #include <stddef.h>
            #include <sys/epoll.h>
            #include <sys/eventfd.h>
            #include <sys/socket.h>
            #include <time.h>
            """;

    @ParameterizedTest
    @CsvSource({"amd64, x86_64-linux-gnu-gcc", "aarch64, aarch64-linux-gnu-gcc"})
    void shouldAgreeWithTheHeaders(String architecture, String compiler) throws Exception {
        assumeTrue(compile(compiler, HEADERS).status() == 0, compiler + " or its headers are missing");
        StringBuilder source = new StringBuilder(HEADERS);
        for (Field field : Abi.class.getDeclaredFields()) {
            Abi.C inC = field.getAnnotation(Abi.C.class);
            source.append(equal(inC == null ? field.getName() : inC.value(), field.getInt(null)));
        }
        int epollData = Abi.epollDataOffset(architecture);
        source.append(equal("offsetof(struct epoll_event, data)", epollData))
                .append(equal("sizeof(struct epoll_event)", epollData + Long.BYTES))
                .append(equal("CMSG_LEN(0)", Abi.CMSG_BYTES))
                .append(equal("CMSG_SPACE(2)", Abi.alignControl(Abi.CMSG_BYTES + 2)))
                .append(equal("sizeof(((struct msghdr *) 0)->msg_controllen)", Long.BYTES))
                .append(equal("sizeof(((struct msghdr *) 0)->msg_namelen)", Integer.BYTES))
                .append(equal(
                        "CMSG_SPACE(16) + CMSG_SPACE(20) + CMSG_SPACE(12) + 2 * CMSG_SPACE(4) <= "
                                + MessageVector.CONTROL_BYTES,
                        1));

        assertThat(compile(compiler, source.toString())).isEqualTo(new Command(0, ""));
        assertThat(compile(compiler, source + equal("EAGAIN", Abi.EINTR)).status())
                .isPositive();
    }

    private static String equal(String expression, int value) {
        return "_Static_assert((%s) == %d, \"%s\");%n".formatted(expression, value, expression);
    }

    private static Command compile(String compiler, String source) throws InterruptedException {
        return Command.run(source, compiler, "-fsyntax-only", "-x", "c", "-");
    }
}
