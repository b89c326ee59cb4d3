package io.awp.stress;

import io.awp.PoolMetrics;
import java.io.PrintWriter;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * Runs one random {@link Round}, {@link PipelineRound}, {@link GatewayRound}, {@link IsolationRound} or {@link GraphRound}
 * after another, until the time is up or a promise is broken.
 */
@Command(
        name = "scripts/stress",
        description =
                "Runs pools of random shapes under random faults, and accounts for every frame. Exits with 1 on a violation.")
public final class Stress implements Callable<Integer> {
    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Kept here, because a logger that is collected forgets its level. */
    private static final Logger POOL_LOG = Logger.getLogger("io.awp");

    private final CommandLine command;
    private final Violations violations = new Violations();

    @Option(names = "--seconds", paramLabel = "N", description = "How long to run rounds for. Default: 30.")
    private int seconds = 30;

    @Option(
            names = "--seed",
            paramLabel = "S",
            description = "Picks the rounds, but not the timing of their threads. Default: random.")
    private long seed = new SplittableRandom().nextLong(1_000_000_000);

    @Option(
            names = "--no-load-checks",
            description = "Leaves out the checks of rates and CPU shares, which need a quiet machine.")
    private boolean noLoadChecks;

    @SuppressWarnings("unused")
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    private boolean help;

    private long rounds;
    private long frames;
    private long errors;
    private long stalls;
    private long restarts;
    private long isolated;
    private long moves;

    Stress() {
        command = new CommandLine(this);
    }

    public static void main(String[] args) {
        // Pools log a warning for each timer that throws, as some do here on purpose.
        POOL_LOG.setLevel(Level.SEVERE);
        System.exit(new Stress().command().execute(args));
    }

    CommandLine command() {
        return command;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (seconds < 1) {
            throw new ParameterException(command, "--seconds is " + seconds + ", but must be at least 1");
        }
        PrintWriter out = command.getOut();
        out.println("Seed " + seed);
        LeakCheck leaks = new LeakCheck();
        if (!noLoadChecks) {
            new LoadChecks(out, violations).run();
        }
        long began = System.nanoTime();
        long end = began + TimeUnit.SECONDS.toNanos(seconds);
        while (violations.list().isEmpty() && end - System.nanoTime() > 0) {
            runRounds(Math.min(PROGRESS_NANOS, end - System.nanoTime()));
            leaks.check(violations);
            out.printf(
                    "%4d s: %,d rounds, %,d frames, %,d errors, %,d stalls, %,d restarts, %,d isolated calls, %,d moves; %s%n",
                    TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began),
                    rounds,
                    frames,
                    errors,
                    stalls,
                    restarts,
                    isolated,
                    moves,
                    leaks);
        }
        violations.list().forEach(violation -> out.println("VIOLATION: " + violation));
        out.println(violations.list().isEmpty() ? "No violation." : "Failed.");
        return violations.list().isEmpty() ? 0 : 1;
    }

    private void runRounds(long nanos) throws InterruptedException {
        long began = System.nanoTime();
        while (System.nanoTime() - began < nanos) {
            long roundSeed = seed + rounds++;
            Record settings = runRound(roundSeed);
            if (!violations.list().isEmpty()) {
                command.getOut().println("--seed " + roundSeed + " starts with the round that failed: " + settings);
                return;
            }
        }
    }

    /** Returns the settings that the seed has drawn. */
    private Record runRound(long roundSeed) throws InterruptedException {
        if (Graph.isDrawnBy(roundSeed)) {
            Graph graph = Graph.draw(roundSeed);
            PoolMetrics metrics = new GraphRound(graph, violations).run();
            count(metrics);
            isolated += metrics.restarts();
            return graph;
        }
        if (Isolation.isDrawnBy(roundSeed)) {
            Isolation isolation = Isolation.draw(roundSeed);
            PoolMetrics metrics = new IsolationRound(isolation, violations).run();
            count(metrics);
            isolated += metrics.restarts();
            return isolation;
        }
        if (Gateway.isDrawnBy(roundSeed)) {
            Gateway gateway = Gateway.draw(roundSeed);
            count(new GatewayRound(gateway, violations).run());
            return gateway;
        }
        if (Pipeline.isDrawnBy(roundSeed)) {
            Pipeline pipeline = Pipeline.draw(roundSeed);
            new PipelineRound(pipeline, violations).run().forEach(this::count);
            return pipeline;
        }
        Scenario scenario = Scenario.draw(roundSeed);
        count(new Round(scenario, violations).run());
        return scenario;
    }

    private void count(PoolMetrics metrics) {
        frames += metrics.submitted();
        errors += metrics.errors();
        stalls += metrics.stalls();
        restarts += metrics.restarts();
        moves += metrics.moves();
    }
}
