package io.awp.internal.pool;

import io.awp.ErrorPolicy;
import io.awp.RingMode;
import io.awp.Router;
import io.awp.StallPolicy;
import io.awp.Timing;
import io.awp.WaitStrategy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Applies {@link Properties} to a builder, through the builder's own methods and so with their checks. */
final class PropertySettings {
    private static final Map<String, WaitStrategy> WAITS = Map.of(
            "parking",
            WaitStrategy.parking(),
            "yielding",
            WaitStrategy.yielding(),
            "busySpin",
            WaitStrategy.busySpin());
    private static final Map<String, Router> ROUTERS =
            Map.of("standard", Router.standard(), "bySymbol", Router.bySymbol(), "mixed", Router.mixed());
    private static final Map<String, BiConsumer<PoolBuilder, String>> SETTINGS = Map.ofEntries(
            entry("name", (pool, text) -> pool.name(text)),
            entry("workers", (pool, text) -> pool.workers(PropertyValues.integer(text))),
            entry("threads", (pool, text) -> pool.threads(PropertyValues.integer(text))),
            entry("balancing", (pool, text) -> pool.balancing(PropertyValues.bool(text))),
            entry("workersPerShard", (pool, text) -> pool.workersPerShard(PropertyValues.integer(text))),
            entry("maxKeys", (pool, text) -> pool.maxKeys(PropertyValues.integer(text))),
            entry("maxAbandonedThreads", (pool, text) -> pool.maxAbandonedThreads(PropertyValues.integer(text))),
            entry("ringBytes", (pool, text) -> pool.ringBytes(PropertyValues.bytes(text))),
            entry("pinBestEffort", (pool, text) -> pool.pinBestEffort(PropertyValues.bool(text))),
            entry("drainOnExit", (pool, text) -> pool.drainOnExit(PropertyValues.bool(text))),
            entry("timestamps", (pool, text) -> pool.timestamps(PropertyValues.bool(text))),
            entry("supervised", (pool, text) -> pool.supervised(PropertyValues.bool(text))),
            entry("handlerBudget", (pool, text) -> pool.handlerBudget(PropertyValues.duration(text))),
            entry("tickInterval", (pool, text) -> pool.tickInterval(PropertyValues.duration(text))),
            entry("stallThreshold", (pool, text) -> pool.stallThreshold(PropertyValues.duration(text))),
            entry("stallGrace", (pool, text) -> pool.stallGrace(PropertyValues.duration(text))),
            entry("supervisorInterval", (pool, text) -> pool.supervisorInterval(PropertyValues.duration(text))),
            entry("shutdownTimeout", (pool, text) -> pool.shutdownTimeout(PropertyValues.duration(text))),
            entry("ringMode", (pool, text) -> pool.ringMode(PropertyValues.constant(text, RingMode.values()))),
            entry("timing", (pool, text) -> pool.timing(PropertyValues.constant(text, Timing.values()))),
            entry("errorPolicy", (pool, text) -> pool.errorPolicy(PropertyValues.constant(text, ErrorPolicy.values()))),
            entry("stallPolicy", (pool, text) -> pool.stallPolicy(PropertyValues.constant(text, StallPolicy.values()))),
            entry("waitStrategy", (pool, text) -> pool.waitStrategy(PropertyValues.named(text, WAITS))),
            entry("recordTo", (pool, text) -> pool.recordTo(Path.of(text))),
            entry("resumeFrom", (pool, text) -> pool.resumeFrom(Path.of(text))),
            entry("snapshotEvery", (pool, text) -> pool.snapshotEvery(PropertyValues.fileBytes(text))),
            entry("acceptFeeds", (pool, text) -> pool.acceptFeeds(Path.of(text))),
            entry("recordLimit", (pool, text) -> pool.recordLimit(PropertyValues.fileBytes(text))),
            entry("recordBestEffort", (pool, text) -> pool.recordBestEffort(PropertyValues.bool(text))),
            entry("router", PropertySettings::router),
            entry("pinTo", PropertySettings::pinTo),
            entry("broadcastFeeds", PropertySettings::broadcastFeeds),
            entry("conflatedFeeds", PropertySettings::conflatedFeeds),
            entry("restartBudget", PropertySettings::restartBudget));

    private PropertySettings() {}

    private static Map.Entry<String, BiConsumer<PoolBuilder, String>> entry(
            String name, BiConsumer<PoolBuilder, String> setter) {
        return Map.entry(name, setter);
    }

    /** Changes nothing unless all are good. */
    static void apply(Properties properties, String prefix, PoolBuilder pool) {
        Map<String, String> values = new TreeMap<>();
        properties
                .stringPropertyNames()
                .forEach(name -> values.put(withoutByteOrderMark(name), properties.getProperty(name)));
        // Properties hides what was put in as a number or the like.
        properties.forEach((name, value) -> values.put(withoutByteOrderMark(name.toString()), value.toString()));
        // After a mark and a blank, the whole first line is the value of an empty name.
        String[] indented = values.getOrDefault("", "").split("\\s*[=:\\s]\\s*", 2);
        values.putIfAbsent(indented[0], indented.length == 2 ? indented[1] : "");
        // A byte order mark before a comment or a blank line makes a property of it.
        values.keySet()
                .removeIf(name ->
                        !name.startsWith(prefix) || name.isEmpty() || name.startsWith("#") || name.startsWith("!"));
        for (PoolBuilder target : List.of(new PoolBuilder(), pool)) {
            values.forEach((name, value) -> set(target, name, name.substring(prefix.length()), value.strip()));
        }
    }

    /** {@link Properties#load} keeps a file's mark in the first name, as one character or as three. */
    private static String withoutByteOrderMark(String name) {
        return name.replaceFirst("^(\ufeff|\u00ef\u00bb\u00bf)", "");
    }

    private static void set(PoolBuilder pool, String property, String setting, String value) {
        BiConsumer<PoolBuilder, String> setter = SETTINGS.get(setting);
        if (setter == null) {
            throw new IllegalArgumentException("property " + property + " is unknown: after the prefix comes \""
                    + setting + "\", but the settings are " + String.join(", ", new TreeSet<>(SETTINGS.keySet())));
        }
        try {
            setter.accept(pool, value);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("property " + property + " is \"" + value + "\": " + e.getMessage(), e);
        }
    }

    private static void pinTo(PoolBuilder pool, String text) {
        if (text.equalsIgnoreCase("auto")) {
            pool.pinAutomatically();
        } else {
            pool.pinTo(PropertyValues.cpus(text));
        }
    }

    private static void router(PoolBuilder pool, String text) {
        String[] parts = text.split("\\s*,\\s*", 2);
        if (PropertyValues.isNamed(parts[0], "perFeed")) {
            Checks.require(parts.length == 2, "it must be perFeed and then feeds, such as perFeed, trades, books");
            pool.router(Router.perFeed(PropertyValues.list(parts[1])));
        } else {
            try {
                pool.router(PropertyValues.named(text, ROUTERS));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(e.getMessage() + ", or perFeed and then feeds", e);
            }
        }
    }

    private static void broadcastFeeds(PoolBuilder pool, String text) {
        String[] parts = text.split("\\s*,\\s*", 2);
        Checks.require(
                parts.length == 2, "it must be a number of workers and then feeds, such as 1, markPrice, funding");
        pool.broadcastFeeds(PropertyValues.integer(parts[0]), PropertyValues.list(parts[1]));
    }

    private static void conflatedFeeds(PoolBuilder pool, String text) {
        String[] parts = text.split("\\s*,\\s*", 2);
        Checks.require(
                parts.length == 2, "it must be a payload size and then feeds, such as 256, bookTicker, markPrice");
        pool.conflatedFeeds(PropertyValues.bytes(parts[0]), PropertyValues.list(parts[1]));
    }

    private static void restartBudget(PoolBuilder pool, String text) {
        String[] parts = PropertyValues.list(text);
        Checks.require(parts.length == 2, "it must be a number of restarts and then a window, such as 10, 1m");
        pool.restartBudget(PropertyValues.integer(parts[0]), PropertyValues.duration(parts[1]));
    }
}
