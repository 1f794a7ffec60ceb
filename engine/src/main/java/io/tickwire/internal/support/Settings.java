package io.tickwire.internal.support;

import io.tickwire.Setting;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The values of an endpoint's settings. Immutable. A look-up boxes, so read each once, at construction. */
public final class Settings {
    public static final Settings DEFAULTS = new Settings(Map.of());

    private final Map<Setting<?>, Object> values;

    private Settings(Map<Setting<?>, Object> values) {
        this.values = values;
    }

    public <T> Settings with(Setting<T> setting, T value) {
        Map<Setting<?>, Object> changed = new HashMap<>(values);
        changed.put(setting, setting.check(value));
        return new Settings(changed);
    }

    @SuppressWarnings("unchecked") // with() stores only a T under a Setting<T>.
    public <T> T get(Setting<T> setting) {
        return (T) values.getOrDefault(setting, setting.defaultValue());
    }

    public long nanos(Setting<Duration> setting) {
        return get(setting).toNanos();
    }
}
