package io.awp.bench.contenders;

import io.awp.bench.work.Workload;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.BusySpinIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.SleepingIdleStrategy;
import org.agrona.concurrent.YieldingIdleStrategy;

/** How the threads of a peer that has no waiting of its own wait for frames. */
public enum Idling {
    BUSY_SPIN,
    YIELDING,
    BACKOFF,
    SLEEPING_250_MICROS,
    SLEEPING_1_MS;

    static Stream<Idling> choices(Workload work) {
        return switch (work.waiting()) {
            case SPINNING -> Stream.of(BUSY_SPIN);
            case SLEEPING ->
                work.traffic().isPaced() ? Stream.of(BACKOFF) : Stream.of(BACKOFF, SLEEPING_250_MICROS, SLEEPING_1_MS);
            case ANY -> Stream.of(YIELDING, BACKOFF, SLEEPING_1_MS);
        };
    }

    /** How a producer waits for room. It never sleeps, as its workers would run dry meanwhile. */
    static IdleStrategy forRoom(Workload work) {
        return (work.isSpinning() ? BUSY_SPIN : YIELDING).create();
    }

    IdleStrategy create() {
        return switch (this) {
            case BUSY_SPIN -> new BusySpinIdleStrategy();
            case YIELDING -> new YieldingIdleStrategy();
            case BACKOFF -> new BackoffIdleStrategy();
            case SLEEPING_250_MICROS -> new SleepingIdleStrategy(TimeUnit.MICROSECONDS.toNanos(250));
            case SLEEPING_1_MS -> new SleepingIdleStrategy(TimeUnit.MILLISECONDS.toNanos(1));
        };
    }

    static String words(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
