package io.awp.micrometer;

import io.awp.WorkerPool;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * Registers the meters of one part of a snapshot, under that part's tags. Micrometer holds a meter's object weakly and
 * its function strongly. So the object is the pool, and no function captures the pool or this scope.
 */
record Scope<T>(MeterRegistry registry, WorkerPool pool, Tags tags, Supplier<T> part) {

    Scope<T> tagged(String name, String value) {
        return new Scope<>(registry, pool, tags.and(name, value), part);
    }

    void counter(String name, String description, ToDoubleFunction<T> value) {
        counterOf(name, description, value).register(registry);
    }

    void timeCounter(String name, String description, Function<T, Duration> value) {
        counterOf(name, description, part -> value.apply(part).toNanos() / 1e9)
                .baseUnit("seconds")
                .register(registry);
    }

    void gauge(String name, String description, ToDoubleFunction<T> value) {
        Gauge.builder(name, pool, reader(value))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    void timeGauge(String name, String description, ToDoubleFunction<T> nanos) {
        TimeGauge.builder(name, pool, TimeUnit.NANOSECONDS, reader(nanos))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private FunctionCounter.Builder<WorkerPool> counterOf(String name, String description, ToDoubleFunction<T> value) {
        return FunctionCounter.builder(name, pool, reader(value))
                .description(description)
                .tags(tags);
    }

    private ToDoubleFunction<WorkerPool> reader(ToDoubleFunction<T> value) {
        Supplier<T> source = part;
        return alive -> {
            try {
                return value.applyAsDouble(source.get());
            } finally {
                // The source reaches the pool only through a weak reference.
                Reference.reachabilityFence(alive);
            }
        };
    }
}
