package io.tickwire;

/** Settings for encryption, tokens and the limits on joining. */
public final class Security {
    private Security() {}
}
