package io.tickwire.tools.cli;

import io.tickwire.Endpoint;
import io.tickwire.Limits;
import io.tickwire.Security;
import io.tickwire.Setting;
import io.tickwire.Sockets;
import io.tickwire.Timing;
import io.tickwire.transfer.TransferSettings;
import io.tickwire.udt.Udt;
import io.tickwire.unconnected.Unconnected;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** A mixin that sets any of the engine's settings by the name that the manual gives it. */
public final class SettingOptions {
    private static final List<Class<?>> GROUPS = List.of(
            Limits.class,
            Timing.class,
            Sockets.class,
            Security.class,
            TransferSettings.class,
            Unconnected.class,
            Udt.class);

    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description = "Change an engine setting, as in datagramBytes=1472 or idleTimeout=30s. May be repeated.")
    private Map<String, String> values = new LinkedHashMap<>();

    /** Returns the settings as they were typed. */
    public Map<String, String> values() {
        return values;
    }

    public void applyTo(Endpoint.Builder builder) {
        apply(values, GROUPS, builder::set);
    }

    /** Something that takes settings. */
    public interface Target {
        <T> void set(Setting<T> setting, T value);
    }

    /** Gives a target the named settings, which are constants of the classes in {@code groups}. */
    public static void apply(Map<String, String> values, List<Class<?>> groups, Target builder) {
        values.forEach((name, text) -> {
            Map<String, Setting<?>> known = known(groups);
            Setting<?> setting = known.get(name);
            if (setting == null) {
                throw Failure.usage(
                        "--set " + name + ": no such setting; there are " + String.join(", ", known.keySet()));
            }
            set(builder, setting, text);
        });
    }

    @SuppressWarnings("unchecked") // The value is parsed to the type of the setting's default.
    private static <T> void set(Target builder, Setting<T> setting, String text) {
        try {
            builder.set(setting, (T) parse(setting.defaultValue(), text));
        } catch (TypeConversionException e) {
            throw Failure.usage("--set " + setting.name() + ": " + e.getMessage());
        }
    }

    private static Object parse(Object example, String text) {
        if (example instanceof Duration) {
            return Units.duration(text);
        } else if (example instanceof Long) {
            return Units.bytes(text);
        } else if (example instanceof Integer) {
            long value = Units.bytes(text);
            if (value > Integer.MAX_VALUE) {
                throw new TypeConversionException("'" + text + "' is too large");
            }
            return (int) value;
        } else if (example instanceof Boolean) {
            return Units.choice(text, List.of(true, false));
        } else if (example instanceof Enum<?> constant) {
            return Units.choice(text, List.of(constant.getDeclaringClass().getEnumConstants()));
        }
        throw new TypeConversionException("this setting cannot be given as text");
    }

    /** Returns every setting by its name. */
    public static Map<String, Setting<?>> known() {
        return known(GROUPS);
    }

    private static Map<String, Setting<?>> known(List<Class<?>> groups) {
        Map<String, Setting<?>> known = new TreeMap<>();
        for (Class<?> group : groups) {
            for (Field field : group.getFields()) {
                try {
                    if (field.get(null) instanceof Setting<?> setting) {
                        known.put(setting.name(), setting);
                    }
                } catch (IllegalAccessException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
        return known;
    }
}
