package io.tickwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tickwire.codec.handshake.Fields;
import io.tickwire.internal.security.keys.TextForm;
import io.tickwire.internal.support.Require;
import java.net.InetSocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a client connects, and whom it trusts there. A ticket from {@link TokenIssuer#issue} also holds a connect
 * token. Immutable. An unresolved address is looked up for each connection, off the calling thread.
 */
public final class Ticket {
    /** The most bytes that a ticket's token and the join payload may have together. */
    public static final int MAX_JOIN_BYTES = 1024;

    private static final int ENCRYPTED = 1;
    private static final int PINNED = 2;
    private static final int AES_GCM = 4;
    private static final int MAX_HOST_BYTES = 255;
    private static final byte[] NONE = {};

    private final InetSocketAddress address;
    private final int flags;
    private final byte[] serverKey;
    private final byte[] token;
    private final @Nullable GatewayAddress gateway;

    private Ticket(
            InetSocketAddress address, int flags, byte[] serverKey, byte[] token, @Nullable GatewayAddress gateway) {
        Require.between("server port", address.getPort(), 1, 0xFFFF);
        Require.between("server host name bytes", address.getHostString().getBytes(UTF_8).length, 1, MAX_HOST_BYTES);
        this.address = address;
        this.flags = flags;
        this.serverKey = serverKey;
        this.token = token;
        this.gateway = gateway;
    }

    /** Returns a ticket for the server that holds the private half of {@code serverKey}, and no other. */
    public static Ticket pinned(InetSocketAddress address, Key.Public serverKey) {
        return new Ticket(address, ENCRYPTED | PINNED, serverKey.bytes(), NONE, null);
    }

    /** Returns a ticket that encrypts, but to whoever answers: someone on the path can pose as the server. */
    public static Ticket trustingAnyServer(InetSocketAddress address) {
        return new Ticket(address, ENCRYPTED, NONE, NONE, null);
    }

    /** Returns a ticket for a server that speaks without encryption. For trusted networks only. */
    public static Ticket plaintext(InetSocketAddress address) {
        return new Ticket(address, 0, NONE, NONE, null);
    }

    /** Reads the text that {@link #encode()} gives, or throws {@link IllegalArgumentException} with the cause. */
    public static Ticket parse(String text) {
        ByteBuffer in = ByteBuffer.wrap(TextForm.TICKET.decode(text));
        try {
            int flags = in.get();
            InetSocketAddress address = InetSocketAddress.createUnresolved(Fields.getText(in), in.getChar());
            byte[] serverKey = Fields.take(in, (flags & PINNED) == 0 ? 0 : TextForm.KEY_BYTES);
            byte[] token = Fields.getBytes(in);
            boolean known = flags == 0 || (flags & ~(PINNED | AES_GCM)) == ENCRYPTED;
            if (!known || (token.length > 0 && serverKey.length == 0) || token.length > MAX_JOIN_BYTES) {
                throw new IllegalArgumentException("the ticket's fields contradict each other");
            }
            return new Ticket(address, flags, serverKey, token, in.hasRemaining() ? readGateway(in) : null);
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("the ticket ends in the middle of a field", e);
        }
    }

    private static @Nullable GatewayAddress readGateway(ByteBuffer in) {
        String url = Fields.getText(in);
        ByteBuffer hashes = ByteBuffer.wrap(Fields.getBytes(in));
        List<String> texts = new ArrayList<>();
        while (hashes.hasRemaining()) {
            texts.add(HexFormat.of().formatHex(Fields.take(hashes, GatewayAddress.HASH_BYTES)));
        }
        return url.isEmpty() ? null : GatewayAddress.of(url, texts.toArray(String[]::new));
    }

    /** Returns the ticket as one line of text that is safe in a URL. It is a secret if the ticket holds a token. */
    public String encode() {
        ByteBuffer out = ByteBuffer.allocate(2 * MAX_JOIN_BYTES).put((byte) flags);
        Fields.putText(out, address.getHostString());
        out.putChar((char) address.getPort()).put(serverKey);
        Fields.putBytes(out, token);
        if (gateway != null) {
            Fields.putText(out, gateway.url().toString());
            Fields.putBytes(out, HexFormat.of().parseHex(String.join("", gateway.certificateHashes())));
        }
        return TextForm.TICKET.encode(Fields.written(out));
    }

    /**
     * Returns a copy that asks for AES-GCM even at an end without libcrypto, where it is much faster on full datagrams
     * but makes garbage. A server without {@link Security#ALLOW_AES_GCM} ignores the wish. Plaintext stays plaintext.
     */
    public Ticket withAesGcm() {
        return isPlaintext() ? this : new Ticket(address, flags | AES_GCM, serverKey, token, gateway);
    }

    /** Returns a copy that reaches the same server at another address, such as a relay's. */
    public Ticket withAddress(InetSocketAddress address) {
        return new Ticket(address, flags, serverKey, token, gateway);
    }

    /** Returns a copy that also names a gateway: the way in for a browser, and for a client whose UDP is blocked. */
    public Ticket withGateway(GatewayAddress gateway) {
        return new Ticket(address, flags, serverKey, token, requireNonNull(gateway, "gateway"));
    }

    Ticket withToken(byte[] token) {
        return new Ticket(address, flags, serverKey, token, gateway);
    }

    /** Returns the server's address, which may be unresolved. */
    public InetSocketAddress address() {
        return address;
    }

    /** Returns the gateway, if the ticket names one. */
    public Optional<GatewayAddress> gateway() {
        return Optional.ofNullable(gateway);
    }

    /** Returns the pinned key, if there is one. */
    public Optional<Key.Public> serverKey() {
        return serverKey.length == 0 ? Optional.empty() : Optional.of(new Key.Public(serverKey));
    }

    /** Tells whether the connection will be unencrypted. */
    public boolean isPlaintext() {
        return (flags & ENCRYPTED) == 0;
    }

    /** Tells whether {@link #withAesGcm()} was asked for. */
    public boolean asksForAesGcm() {
        return (flags & AES_GCM) != 0;
    }

    /** Returns a copy of the signed token, which is a secret, or no bytes if the ticket has none. */
    public byte[] signedToken() {
        return token.clone();
    }

    /** Describes the ticket without giving its token away. */
    @Override
    public String toString() {
        String trust = serverKey().map(Key.Public::toString).orElse(isPlaintext() ? "plaintext" : "any server");
        String way = gateway == null ? "" : " or " + gateway.url();
        return "Ticket[" + address + way + ", " + trust + (token.length > 0 ? ", with a token]" : "]");
    }
}
