package io.awp.bench;

import io.awp.bench.report.Figure;
import io.awp.bench.report.Spread;
import io.awp.bench.turn.Fork;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.util.Statistics;

/** Runs the JMH benchmarks with the GC profiler. */
final class Micro {
    private Micro() {}

    static List<Figure> run(Plan plan) throws IOException {
        TimeValue time = TimeValue.milliseconds(plan.turn().multipliedBy(6).toMillis());
        Options options = new OptionsBuilder()
                .include("io.awp.bench.micro")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(plan.forks())
                .jvmArgs(Stream.concat(Fork.FLAGS.stream(), plan.jvmFlags().stream())
                        .toArray(String[]::new))
                .warmupIterations(4)
                .warmupTime(time)
                .measurementIterations(5)
                .measurementTime(time)
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .output(plan.folder().resolve("jmh.log").toString())
                .build();
        try {
            return new Runner(options).run().stream().flatMap(Micro::figures).toList();
        } catch (RunnerException e) {
            throw new IOException("JMH failed; see jmh.log in " + plan.folder(), e);
        }
    }

    private static Stream<Figure> figures(RunResult run) {
        BenchmarkParams params = run.getParams();
        String name = params.getBenchmark().substring("io.awp.bench.micro.".length())
                + params.getParamsKeys().stream()
                        .map(key -> " " + params.getParam(key))
                        .collect(Collectors.joining());
        Statistics nanos = run.getPrimaryResult().getStatistics();
        double bytes = Objects.requireNonNull(run.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
        return Stream.of(
                Figure.of(
                        name + ", ns",
                        new Spread(nanos.getPercentile(25), nanos.getPercentile(50), nanos.getPercentile(75)),
                        1),
                Figure.of(name + ", bytes allocated", bytes, 2));
    }
}
