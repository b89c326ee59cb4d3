package io.awp.internal.metrics;

import io.awp.Latencies;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** A {@link Latencies}. Its histogram is never written again; reading one moves its iterators, hence the locks. */
public final class Distribution implements Latencies {
    static final long MAX_NANOS = TimeUnit.HOURS.toNanos(1);
    private static final int DIGITS = 2;

    static {
        // A named module does not read the class path unless it asks, and until then a class literal fails.
        try {
            Class<?> library = Class.forName("org.HdrHistogram.Histogram");
            Distribution.class.getModule().addReads(library.getModule());
        } catch (ClassNotFoundException e) {
            throw new LinkageError("HdrHistogram is on neither the class path nor the module path", e);
        }
    }

    public static final Distribution EMPTY = new Distribution(new Histogram(MAX_NANOS, DIGITS));

    private final Histogram histogram;

    private Distribution(Histogram histogram) {
        this.histogram = histogram;
    }

    static Histogram newHistogram() {
        return new Histogram(MAX_NANOS, DIGITS);
    }

    Distribution plus(Histogram more) {
        if (more.getTotalCount() == 0) {
            return this;
        }
        Histogram sum = copy();
        sum.add(more);
        return new Distribution(sum);
    }

    public static Latencies sum(Stream<Latencies> parts) {
        Histogram sum = EMPTY.copy();
        parts.filter(part -> part.count() > 0).forEach(part -> sum.add(((Distribution) part).copy()));
        return new Distribution(sum);
    }

    private synchronized Histogram copy() {
        return histogram.copy();
    }

    @Override
    public long count() {
        return histogram.getTotalCount();
    }

    @Override
    public Duration percentile(double percent) {
        if (Double.isNaN(percent) || percent < 0 || percent > 100) {
            throw new IllegalArgumentException("percent is " + percent + ", but must be from 0 to 100");
        }
        return Duration.ofNanos(histogram.getValueAtPercentile(percent));
    }

    @Override
    public synchronized Duration mean() {
        return Duration.ofNanos(Math.round(histogram.getMean()));
    }

    @Override
    public Duration max() {
        return Duration.ofNanos(histogram.getMaxValue());
    }

    @Override
    public Latencies since(Latencies earlier) {
        Histogram rest = copy();
        try {
            rest.subtract(((Distribution) earlier).copy());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "the argument of since is not an earlier snapshot of this distribution", e);
        }
        return new Distribution(rest);
    }

    @Override
    public String toString() {
        return count() + " times: p50 " + percentile(50).toNanos() + " ns, p99 "
                + percentile(99).toNanos() + " ns, max " + max().toNanos() + " ns";
    }
}
