package io.tickwire.internal.memory;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A queue linked through {@link Block#next}, for one thread. */
public final class BlockQueue {
    private @Nullable Block first;
    private @Nullable Block last;

    public void add(Block block) {
        block.next = null;
        if (last == null) {
            first = block;
        } else {
            last.next = block;
        }
        last = block;
    }

    /** Adds a block and all that are linked behind it. */
    public void addChain(@Nullable Block chain) {
        Block block = chain;
        while (block != null) {
            Block next = block.next;
            add(block);
            block = next;
        }
    }

    /** Moves all of {@code other} to the front. */
    public void takeOverFront(BlockQueue other) {
        if (other.last != null) {
            other.last.next = first;
            last = last == null ? other.last : last;
            first = other.removeAll();
        }
    }

    /** Empties the queue and returns its blocks as a chain. */
    public @Nullable Block removeAll() {
        Block chain = first;
        first = null;
        last = null;
        return chain;
    }

    public Block remove() {
        Block block = requireNonNull(first);
        first = block.next;
        if (first == null) {
            last = null;
        }
        block.next = null;
        return block;
    }

    public @Nullable Block first() {
        return first;
    }

    public @Nullable Block last() {
        return last;
    }

    public boolean isEmpty() {
        return first == null;
    }
}
