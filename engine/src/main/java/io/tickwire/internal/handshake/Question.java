package io.tickwire.internal.handshake;

import static java.util.Objects.requireNonNull;

import io.tickwire.JoinRequest;
import io.tickwire.Token;
import io.tickwire.internal.service.ServiceContext;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A join as the application sees it. The first answer is carried to the agent. */
public final class Question implements JoinRequest {
    private final AtomicBoolean answered = new AtomicBoolean();
    private final ServiceContext context;
    private final Consumer<@Nullable Object> onAccept;
    private final Consumer<String> onRefuse;
    private final InetSocketAddress remoteAddress;
    private final byte[] payload;
    private final Optional<Token> token;

    public Question(
            ServiceContext context,
            InetSocketAddress remoteAddress,
            byte[] payload,
            @Nullable Token token,
            Consumer<@Nullable Object> onAccept,
            Consumer<String> onRefuse) {
        this.context = context;
        this.remoteAddress = remoteAddress;
        this.payload = payload;
        this.token = Optional.ofNullable(token);
        this.onAccept = onAccept;
        this.onRefuse = onRefuse;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public byte[] payload() {
        return payload.clone();
    }

    @Override
    public Optional<Token> token() {
        return token;
    }

    @Override
    public void accept(@Nullable Object attachment) {
        if (answered.compareAndSet(false, true)) {
            context.onAgent(() -> onAccept.accept(attachment));
        }
    }

    @Override
    public void refuse(String reason) {
        requireNonNull(reason, "reason");
        if (answered.compareAndSet(false, true)) {
            context.onAgent(() -> onRefuse.accept(reason));
        }
    }

    @Override
    public String toString() {
        return "JoinRequest[" + remoteAddress + token.map(held -> ", " + held).orElse("") + "]";
    }
}
