package io.tickwire.internal.handshake;

import static java.util.Objects.requireNonNull;

import io.tickwire.JoinRequest;
import io.tickwire.Token;
import io.tickwire.internal.security.SignedToken;
import io.tickwire.internal.service.ServiceContext;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A join as the application sees it. The first answer is carried to the agent. */
final class Question implements JoinRequest {
    private final AtomicBoolean answered = new AtomicBoolean();
    private final ServiceContext context;
    private final Admission admission;
    private final Join join;
    private final InetSocketAddress remoteAddress;
    private final byte[] payload;
    private final Optional<Token> token;

    Question(ServiceContext context, Admission admission, Join join) {
        this.context = context;
        this.admission = admission;
        this.join = join;
        remoteAddress = join.route.remote.toSocketAddress();
        payload = join.opened().body().payload();
        token = Optional.ofNullable(join.opened().token()).map(SignedToken::token);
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
            context.onAgent(() -> admission.onAccepted(join, attachment));
        }
    }

    @Override
    public void refuse(String reason) {
        requireNonNull(reason, "reason");
        if (answered.compareAndSet(false, true)) {
            context.onAgent(() -> admission.onRefused(join, reason));
        }
    }

    @Override
    public String toString() {
        return "JoinRequest[" + remoteAddress + token.map(held -> ", " + held).orElse("") + "]";
    }
}
