package io.tickwire.internal.security.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Security;
import io.tickwire.Timing;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Decides which tokens a server takes, each once. For the agent, except where stated.
 *
 * <p>With no journal, a restart forgets what was spent. So a token is spent only once this clock has passed its date,
 * and one dated before the start is refused: whatever an earlier run spent is then too old for this one.
 */
public final class TokenGate {
    private static final int MAX_REMEMBERED = 1 << 18;

    /** A smaller difference between the wall clock and the monotonic one is rounding or drift. */
    private static final long MIN_CLOCK_STEP_MS = 1000;

    private final List<byte[]> issuerKeys;
    private final String serverName;
    private final boolean allowsGuests;
    private final long skewMs;
    private final long maxWaitMs;
    private final @Nullable TokenJournal journal;
    private final SpentTokens spent;
    private final Host host;
    private final long startMs;
    private final long startNs;
    private final long journalCreatedMs;
    private long reportedStepMs;

    /** Checks the settings and reads the journal, on the thread that starts the server. */
    public TokenGate(Settings settings, boolean encrypted, Host host) {
        this.host = host;
        startMs = host.epochMillis();
        startNs = host.nanoTime();
        issuerKeys = settings.get(Security.TOKEN_ISSUERS).stream()
                .map(TokenIssuer.Public::bytes)
                .toList();
        serverName = settings.get(Security.SERVER_NAME);
        allowsGuests = issuerKeys.isEmpty() || settings.get(Security.ALLOW_GUESTS);
        skewMs = settings.get(Security.CLOCK_SKEW).toMillis();
        maxWaitMs = settings.get(Timing.CONNECT_TIMEOUT).toMillis();
        Optional<Path> file = settings.get(Security.SPENT_TOKENS_FILE);
        if (!issuerKeys.isEmpty()) {
            require(encrypted, "tokenIssuers needs a key: tokens are never sent in plaintext");
            require(!serverName.isEmpty(), "tokenIssuers needs a serverName, which tokens for this server carry");
            Require.between("serverName bytes", serverName.getBytes(UTF_8).length, 1, Token.MAX_NAME_BYTES);
        }
        require(file.isEmpty() || !issuerKeys.isEmpty(), "spentTokensFile needs tokenIssuers");
        journal = file.map(path -> new TokenJournal(path, MAX_REMEMBERED)).orElse(null);
        spent = journal == null ? new SpentTokens(MAX_REMEMBERED, 0) : journal.open(startMs, startMs - skewMs);
        journalCreatedMs = journal == null ? Long.MAX_VALUE : journal.createdMs();
        host.onCrash(this::close);
    }

    /** Unlocks the journal. Any thread may call. */
    public void close() {
        if (journal != null) {
            journal.close();
        }
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }

    /** Returns a token's contents if a listed issuer signed it. Slow; any thread may call. */
    public @Nullable SignedToken verify(byte[] token) {
        return SignedToken.verify(token, issuerKeys).orElse(null);
    }

    /** Returns why a client with no verified token is refused, or null. */
    public @Nullable CloseReason reasonToRefuseGuest(boolean showedToken) {
        if (showedToken) {
            return refusal(
                    Cause.TOKEN_FORGED,
                    issuerKeys.isEmpty() ? "this server lists no token issuers" : "no trusted issuer signed the token");
        }
        return allowsGuests ? null : refusal(Cause.TOKEN_REQUIRED, "this server takes only tickets with a token");
    }

    /** Returns why a verified token is refused, or null. */
    public @Nullable CloseReason reasonToRefuse(SignedToken signed, long nowMs) {
        Token token = signed.token();
        long issuedMs = token.issuedAt().toEpochMilli();
        long expiresMs = token.expiresAt().toEpochMilli();
        if (!token.serverName().equals(serverName)) {
            return refusal(Cause.TOKEN_WRONG_SERVER, "the token is for " + token.serverName() + ", not " + serverName);
        }
        if (nowMs - skewMs > expiresMs || expiresMs <= spent.horizonMs()) {
            return refusal(Cause.TOKEN_EXPIRED, "the token ran out at " + token.expiresAt());
        }
        if (spent.contains(signed.id())) {
            return refusal(Cause.TOKEN_REUSED, "the token was used before");
        }
        if (issuedMs < Math.min(journalCreatedMs, correctedStartMs(nowMs))) {
            return refusal(Cause.TOKEN_EXPIRED, "the token is dated before the server started");
        }
        if (issuedMs > nowMs + skewMs || waitMs(signed, nowMs) >= maxWaitMs) {
            return refusal(
                    Cause.TOKEN_EXPIRED,
                    "the token is dated " + (issuedMs - nowMs) + " ms ahead of the server's clock");
        }
        return null;
    }

    /** Returns how long an acceptable token must wait before it may be spent. */
    public long waitMs(SignedToken signed, long nowMs) {
        return journal != null ? 0 : Math.max(0, signed.token().issuedAt().toEpochMilli() + 1 - nowMs);
    }

    /** Marks a token as used. Returns the slow step that must succeed before its client is let in, if there is one. */
    public @Nullable Callable<?> spend(SignedToken signed, long nowMs) {
        SpentTokens.SpentToken entry = new SpentTokens.SpentToken(
                signed.id(), signed.token().expiresAt().toEpochMilli());
        spent.add(entry, nowMs - skewMs);
        TokenJournal file = journal;
        if (file == null) {
            return null;
        }
        file.add(entry);
        return () -> {
            file.sync(nowMs - skewMs);
            return entry;
        };
    }

    /**
     * Returns when the server started, by the wall clock as it is set now. The reading taken at the start is wrong once
     * the clock has been stepped, so the monotonic clock measures the step.
     */
    private long correctedStartMs(long nowMs) {
        long stepMs = nowMs - startMs - (host.nanoTime() - startNs) / Time.MILLISECOND_NS;
        if (Math.abs(stepMs - reportedStepMs) > Math.max(skewMs, MIN_CLOCK_STEP_MS)) {
            host.log()
                    .warn(
                            "the wall clock was stepped by " + (stepMs - reportedStepMs)
                                    + " ms; tokens are judged by its new time",
                            null);
            reportedStepMs = stepMs;
        }
        if (stepMs > -MIN_CLOCK_STEP_MS) {
            return stepMs < MIN_CLOCK_STEP_MS ? startMs : startMs + stepMs;
        }
        // The clock was set back. While it ran fast, the previous run may have spent tokens that are dated ahead of the
        // true time, so the start moves back by less than the step.
        return startMs + Math.min(0, stepMs + Math.min(skewMs, maxWaitMs));
    }

    private static CloseReason refusal(Cause cause, String text) {
        return new CloseReason(cause, text, false);
    }
}
