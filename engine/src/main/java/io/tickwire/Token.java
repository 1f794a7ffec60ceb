package io.tickwire;

/** The contents of a connect token. */
public final class Token {
    private Token() {}
}
