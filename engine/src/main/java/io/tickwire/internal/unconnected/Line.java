package io.tickwire.internal.unconnected;

import org.jspecify.annotations.Nullable;

/** A queue that anything can leave in constant time, without garbage: each member brings its own {@link Place}. */
final class Line<T> {
    /** A member's place in at most one line. */
    static final class Place<T> {
        private final @Nullable T member;
        private Place<T> before = this;
        private Place<T> after = this;

        Place(@Nullable T member) {
            this.member = member;
        }

        void leave() {
            before.after = after;
            after.before = before;
            before = this;
            after = this;
        }
    }

    private final Place<T> ends = new Place<>(null);

    /** Moves a member to the back, from wherever it was. */
    void add(Place<T> place) {
        place.leave();
        place.before = ends.before;
        place.after = ends;
        ends.before.after = place;
        ends.before = place;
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
