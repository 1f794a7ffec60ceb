package io.tickwire.internal.support;

import org.jspecify.annotations.Nullable;

/** A doubly linked list that makes no garbage, because each member owns its {@link Node}. */
public final class IntrusiveList<T> {
    /** A member's links, for one list at a time. */
    public static final class Node<T> {
        private final @Nullable T member;
        private @Nullable IntrusiveList<T> list;
        private Node<T> before = this;
        private Node<T> after = this;

        public Node(@Nullable T member) {
            this.member = member;
        }

        public void unlink() {
            if (list != null) {
                list.size--;
                list = null;
                before.after = after;
                after.before = before;
                before = this;
                after = this;
            }
        }
    }

    private final Node<T> ends = new Node<>(null);
    private int size;

    /** Moves a member to the back, from wherever it was. */
    public void add(Node<T> node) {
        node.unlink();
        node.list = this;
        node.before = ends.before;
        node.after = ends;
        ends.before.after = node;
        ends.before = node;
        size++;
    }

    public boolean contains(Node<T> node) {
        return equals(node.list);
    }

    public int size() {
        return size;
    }

    public @Nullable T first() {
        return ends.after.member;
    }

    public @Nullable T last() {
        return ends.before.member;
    }
}
