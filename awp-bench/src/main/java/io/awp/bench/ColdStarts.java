package io.awp.bench;

import io.awp.bench.probe.ColdStart;
import io.awp.bench.probe.ColdStart.Sample;
import io.awp.bench.probe.ColdStart.Subject;
import io.awp.bench.report.Figure;
import io.awp.bench.report.Spread;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.HdrHistogram.Histogram;

/** Starts each subject of {@link ColdStart} in several new JVMs, one at a time, and gives the spread over them. */
final class ColdStarts {
    private static final Duration WARM_UP_LIMIT = Duration.ofSeconds(4);

    private ColdStarts() {}

    static List<Figure> measure(Plan plan, List<Integer> cpus) throws IOException {
        Map<Subject, List<Sample>> samples = new EnumMap<>(Subject.class);
        // A JVM gives only one sample, so there is one more than in other rows.
        for (int fork = 0; fork <= plan.forks(); fork++) {
            for (Subject subject : Subject.values()) {
                Sample sample = plan.runAlone(new ColdStart(subject, cpus, WARM_UP_LIMIT));
                samples.computeIfAbsent(subject, key -> new ArrayList<>()).add(sample);
            }
        }
        List<Figure> figures = new ArrayList<>();
        samples.forEach((subject, taken) -> {
            String name = name(subject);
            figures.add(figure(name + ": first median, µs", taken, sample -> micros(sample.first()), 2)
                    .asDetail());
            figures.add(figure(name + ": warm median, µs", taken, sample -> micros(sample.warm()), 2)
                    .asDetail());
            figures.add(figure(
                    name + ": first over warm", taken, sample -> micros(sample.first()) / micros(sample.warm()), 1));
            figures.add(figure(name + ": time to start, ms", taken, sample -> sample.startNanos() / 1e6, 0)
                    .asDetail());
        });
        return figures;
    }

    private static String name(Subject subject) {
        return switch (subject) {
            case AWP -> "AWP";
            case AWP_WARMED -> "AWP with a warmUp of at most " + WARM_UP_LIMIT.toSeconds() + " s";
            case DISRUPTOR -> "Disruptor";
        };
    }

    private static Figure figure(String name, List<Sample> samples, ToDoubleFunction<Sample> value, int decimals) {
        return Figure.of(name, Spread.of(samples.stream().mapToDouble(value)), decimals);
    }

    private static double micros(Histogram latencies) {
        return latencies.getValueAtPercentile(50) / 1e3;
    }
}
