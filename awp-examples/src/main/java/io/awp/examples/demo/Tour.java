package io.awp.examples.demo;

import io.awp.FrameHandler;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The demo without a workload of the user's: a warm-up, then the rate when saturated, then the latency at a steady rate.
 * One run cannot show both, since a saturated pool's latency is only the length of its queues. Every run is verified.
 */
final class Tour {
    private static final Duration WARMUP = Duration.ofMillis(400);
    private static final Duration MEASUREMENT = Duration.ofSeconds(1);
    private static final Duration MOST_TO_SETTLE = Duration.ofSeconds(3);
    private static final long MAX_STEADY_RATE = 100_000;

    /** A pool with slow handlers is paced at this part of what it can take, so that its queues stay short. */
    private static final double MAX_LOAD = 0.25;

    private final PoolOptions options;
    private final UnaryOperator<FrameHandler> aroundHandler;
    private final PrintWriter progressOut;
    private final List<String> faults = new ArrayList<>();
    private long frames;

    Tour(PoolOptions options, UnaryOperator<FrameHandler> aroundHandler, PrintWriter progressOut) {
        this.options = options;
        this.aroundHandler = aroundHandler;
        this.progressOut = progressOut;
    }

    /** What was measured. The frames and faults are those of all runs, with the warm-up. */
    record Result(String input, Outcome saturated, long steadyRate, Outcome steady, long frames, List<String> faults) {}

    Result execute() {
        // Both paths are warmed up before either is measured, or the second would undo the first one's compiled code.
        pace(steadyRate(saturate(WARMUP)), Duration.ZERO, WARMUP);
        saturate(WARMUP);
        Outcome saturated = saturate(MEASUREMENT);
        long rate = steadyRate(saturated);
        Outcome steady = pace(rate, MOST_TO_SETTLE, MEASUREMENT);
        return new Result(new Tape().name(), saturated, rate, steady, frames, faults);
    }

    private static long steadyRate(Outcome saturated) {
        BigDecimal share =
                new BigDecimal(MAX_LOAD * saturated.framesPerSecond(), new MathContext(1, RoundingMode.DOWN));
        return Math.max(1, Math.min(MAX_STEADY_RATE, share.longValue()));
    }

    private Outcome saturate(Duration time) {
        Tape tape = new Tape();
        return count(new Run(tape, Pacer.none(), options, aroundHandler).saturate(tape, time, progressOut));
    }

    private Outcome pace(long rate, Duration mostToSettle, Duration time) {
        long timed = Math.max(1, rate * time.toMillis() / 1000);
        Tape tape = new Tape();
        Run run = new Run(tape, Pacer.atRate((double) rate), options, aroundHandler);
        return count(run.pace(tape, new Settling(mostToSettle), timed, progressOut));
    }

    private Outcome count(Outcome outcome) {
        frames += outcome.sent().frames();
        faults.addAll(outcome.faults());
        return outcome;
    }
}
