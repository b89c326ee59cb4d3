package io.awp.examples.demo;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.OptionalDouble;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Prints a line at each interval until closed. It has its own thread, so it also shows a run that is waiting. */
final class Progress implements AutoCloseable {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final long startNanos = System.nanoTime();
    private final ScheduledFuture<?> ticks;

    Progress(PrintWriter out, Duration interval, LongSupplier frames, Source source) {
        ticks = timer.scheduleWithFixedDelay(
                () -> out.println(line(frames.getAsLong(), source.fractionRead())),
                interval.toNanos(),
                interval.toNanos(),
                TimeUnit.NANOSECONDS);
    }

    private String line(long frames, OptionalDouble read) {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos) + " s: " + Units.count(frames, "frame")
                + (read.isPresent() ? ", " + Units.percent(read.getAsDouble()) + " read" : "");
    }

    @Override
    public void close() {
        ticks.cancel(false);
        timer.shutdown();
    }
}
