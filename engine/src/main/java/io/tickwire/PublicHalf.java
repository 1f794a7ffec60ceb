package io.tickwire;

import io.tickwire.internal.security.keys.TextForm;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A public key of either kind. No method is final, so that reflection finds each in the public subclasses. */
abstract class PublicHalf {
    private final TextForm form;
    private final byte[] bytes;

    PublicHalf(TextForm form, byte[] bytes) {
        this.form = form;
        this.bytes = bytes;
    }

    /** Returns a copy of the key's 32 bytes. */
    public byte[] bytes() {
        return bytes.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PublicHalf key && form == key.form && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** Returns the key as one line of text. */
    @Override
    public String toString() {
        return form.encode(bytes);
    }
}
