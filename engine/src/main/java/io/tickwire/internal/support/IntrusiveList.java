package io.tickwire.internal.unconnected;

import org.jspecify.annotations.Nullable;

/** A doubly linked list that makes no garbage, because each member owns its {@link Node}. */
final class IntrusiveList<T> {
    /** A member's links, for one list at a time. */
    static final class Node<T> {
        private final @Nullable T member;
        private Node<T> before = this;
        private Node<T> after = this;

        Node(@Nullable T member) {
            this.member = member;
        }

        void unlink() {
            before.after = after;
            after.before = before;
            before = this;
            after = this;
        }
    }

    private final Node<T> ends = new Node<>(null);

    /** Moves a member to the back, from wherever it was. */
    void add(Node<T> node) {
        node.unlink();
        node.before = ends.before;
        node.after = ends;
        ends.before.after = node;
        ends.before = node;
    }

    @Nullable
    T first() {
        return ends.after.member;
    }

    @Nullable
    T last() {
        return ends.before.member;
    }
}
