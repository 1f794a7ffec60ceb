package io.tickwire.internal.connection;

import io.tickwire.internal.exchange.ChannelTable;
import io.tickwire.internal.exchange.Exchange;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockPool;
import io.tickwire.internal.security.Workspace;
import io.tickwire.internal.support.EngineClock;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The hundred or so small objects that make up a session. Among a thousand sessions, each has left the cache by its
 * next turn, and code that follows references waits for them one after another. Java has no prefetch, but a loop over
 * this list lets the processor fetch them side by side, which saves a tenth of a busy server's time.
 *
 * <p>The list is found by reflection, once, so that no mechanism has to know of it. It affects nothing but speed.
 */
final class WorkingSet {
    static final WorkingSet EMPTY = new WorkingSet(new Object[0]);

    private static final int USUAL_OBJECTS = 150;
    private static final String OWN_PACKAGES = WorkingSet.class.getPackageName().replaceFirst("[^.]+$", "");
    private static final String ATOMICS = AtomicInteger.class.getPackageName();

    /** These serve every session, so they are in the cache already. */
    private static final List<Class<?>> SHARED = List.of(
            SessionContext.class,
            SessionCounters.class,
            Exchange.class,
            ChannelTable.class,
            BlockPool.class,
            Block.class,
            Workspace.class,
            EngineClock.class,
            Socket.class);

    /** Whether a class's objects are listed, and the fields to follow from them. */
    private record Shape(boolean isPart, List<Field> references) {}

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            return new Shape(isPart(type), referencesOf(type));
        }
    };

    private final Object[] objects;

    private WorkingSet(Object[] objects) {
        this.objects = objects;
    }

    static WorkingSet of(Object root) {
        List<Object> found = new ArrayList<>(USUAL_OBJECTS);
        collect(root, found);
        return new WorkingSet(found.toArray());
    }

    void load() {
        for (Object object : objects) {
            if (object instanceof WorkingSet) { // Reads the object's header, in a way that no compiler can drop.
                throw new AssertionError("a working set lists none");
            }
        }
    }

    List<Object> objects() {
        return List.of(objects);
    }

    private static void collect(@Nullable Object object, List<Object> found) {
        if (object == null || !SHAPES.get(object.getClass()).isPart() || isAmong(found, object)) {
            return;
        }
        found.add(object);
        if (object instanceof Object[] perChannel && perChannel.length > 0) {
            collect(perChannel[0], found); // There may be dozens of channels, and most are quiet.
        }
        List<Field> references = SHAPES.get(object.getClass()).references();
        for (int i = 0; i < references.size(); i++) {
            try {
                collect(references.get(i).get(object), found);
            } catch (IllegalAccessException e) {
                throw new AssertionError("the field was made accessible", e);
            }
        }
    }

    /** A search is quick enough at this size, and a set would add kilobytes to the garbage of each join. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isAmong(List<Object> found, Object object) {
        for (int i = 0; i < found.size(); i++) {
            if (found.get(i) == object) {
                return true;
            }
        }
        return false;
    }

    private static boolean isPart(Class<?> type) {
        return type.isArray() || type.getPackageName().equals(ATOMICS) || isOwn(type);
    }

    private static boolean isOwn(Class<?> type) {
        return type.getName().startsWith(OWN_PACKAGES)
                && type != WorkingSet.class
                && !type.isHidden()
                && SHARED.stream().noneMatch(shared -> shared.isAssignableFrom(type));
    }

    /** A volatile field holds what another thread may replace, such as the application's attachment. */
    private static List<Field> referencesOf(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> level = type; isOwn(level); level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                boolean settled = (field.getModifiers() & (Modifier.STATIC | Modifier.VOLATILE)) == 0;
                if (settled && !field.getType().isPrimitive() && field.trySetAccessible()) {
                    fields.add(field);
                }
            }
        }
        return List.copyOf(fields);
    }
}
