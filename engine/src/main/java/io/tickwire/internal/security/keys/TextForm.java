package io.tickwire.internal.security.keys;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Base64;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * The one-line text of keys and tickets: {@code tw1-KIND-}, then the bytes and their CRC32C in unpadded base64url. The
 * kind stops one sort of key from being taken for another. Errors never quote the text, which may be a secret.
 */
public enum TextForm {
    SERVER_SECRET("server-secret", "a server's private key"),
    SERVER_PUBLIC("server-public", "a server's public key"),
    ISSUER_SECRET("issuer-secret", "a token issuer's private key"),
    ISSUER_PUBLIC("issuer-public", "a token issuer's public key"),
    TUNNEL_SECRET("tunnel-secret", "a tunnel's key"),
    TICKET("ticket", "a ticket");

    /** The size of every key. */
    public static final int KEY_BYTES = 32;

    /**
     * Matches a key or ticket, even one that was cut short. The minimum length keeps an ordinary file name such as
     * {@code tw1-ticket-ada.txt} from matching.
     */
    private static final Pattern ANY_TEXT =
            Pattern.compile("(?i)tw\\d+-(?:\\w+-secret|\\w+-public|ticket)-[\\w-]{20,}");

    private static final Pattern SECRET_TEXT =
            Pattern.compile("(?i)((?:(?:server|issuer|tunnel)-secret|tw\\d+-ticket)-)[\\w-]{20,}(?:\\R[\\w-]+)*");

    private final String prefix;
    private final String description;

    TextForm(String kind, String description) {
        this.prefix = "tw1-" + kind + "-";
        this.description = description;
    }

    /** Refuses a path that is really the text of a key or ticket, before it is shown or a file is named after it. */
    public static Path requireFileName(Path file) {
        var text = ANY_TEXT.matcher(file.toString());
        if (text.find()) {
            throw new IllegalArgumentException("expected the name of a file, but " + guess(text.group()));
        }
        return file;
    }

    /** Returns a message with the text of any private key or ticket left out. */
    public static String redact(String message) {
        return SECRET_TEXT.matcher(message).replaceAll("$1...");
    }

    public String encode(byte[] bytes) {
        ByteBuffer checked =
                ByteBuffer.allocate(bytes.length + Integer.BYTES).put(bytes).putInt(checksum(bytes));
        return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(checked.array());
    }

    /** Reads the text, ignoring the spaces, line breaks and quotes that copying adds. */
    public byte[] decode(String text) {
        String bare = text.replaceAll("[\\s\\p{Z}\\p{Cf}\"']", "");
        if (!bare.startsWith(prefix)) {
            throw new IllegalArgumentException("expected " + description + " (" + prefix + "...), but " + guess(bare));
        }
        ByteBuffer checked;
        try {
            checked = ByteBuffer.wrap(Base64.getUrlDecoder().decode(bare.substring(prefix.length())));
        } catch (IllegalArgumentException notBase64) {
            throw damaged();
        }
        byte[] bytes = new byte[Math.max(0, checked.remaining() - Integer.BYTES)];
        if (bytes.length == 0 || checked.get(bytes).getInt() != checksum(bytes)) {
            throw damaged();
        }
        return bytes;
    }

    public byte[] decodeKey(String text) {
        byte[] key = decode(text);
        if (key.length != KEY_BYTES) {
            throw damaged();
        }
        return key;
    }

    IllegalArgumentException damaged() {
        return new IllegalArgumentException(
                "the text of " + description + " is damaged: a character is missing, added or changed");
    }

    private static String guess(String text) {
        for (TextForm form : values()) {
            if (text.startsWith(form.prefix)) {
                return "found " + form.description;
            }
        }
        if (text.matches("tw(?!1-)\\d+-.*")) {
            return "found a format from a later release of Tickwire";
        }
        return text.isEmpty() ? "found nothing" : "found other text";
    }

    private static int checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
