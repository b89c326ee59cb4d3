package io.awp.bench;

import io.awp.bench.turn.Fork;
import java.nio.file.Path;
import java.time.Duration;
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

/** Runs the JMH benchmarks with the GC profiler. */
final class Micro {
    record Result(String name, double nanos, double error, double allocatedBytes) {}

    private Micro() {}

    static List<Result> run(int forks, Duration iteration, List<String> jvmFlags, Path log) throws RunnerException {
        TimeValue time = TimeValue.milliseconds(iteration.toMillis());
        Options options = new OptionsBuilder()
                .include("io.awp.bench.micro")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(forks)
                .jvmArgs(Stream.concat(Fork.FLAGS.stream(), jvmFlags.stream()).toArray(String[]::new))
                .warmupIterations(4)
                .warmupTime(time)
                .measurementIterations(5)
                .measurementTime(time)
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .output(log.toString())
                .build();
        return new Runner(options).run().stream().map(Micro::result).toList();
    }

    private static Result result(RunResult run) {
        BenchmarkParams params = run.getParams();
        String name = params.getBenchmark().substring("io.awp.bench.micro.".length())
                + params.getParamsKeys().stream()
                        .map(key -> " " + params.getParam(key))
                        .collect(Collectors.joining());
        return new Result(
                name,
                run.getPrimaryResult().getScore(),
                run.getPrimaryResult().getScoreError(),
                Objects.requireNonNull(run.getSecondaryResults().get("gc.alloc.rate.norm"))
                        .getScore());
    }
}
