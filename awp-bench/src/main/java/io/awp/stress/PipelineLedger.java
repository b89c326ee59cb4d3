package io.awp.stress;

import io.awp.Frame;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** How far each frame of a {@link Pipeline} came. Only a frame that failed in the first stage may miss the second. */
final class PipelineLedger {
    /** What can happen to a frame, each at most once. */
    enum Step {
        HANDLED_FIRST,
        FAILED_FIRST,
        PASSED_ON,
        HANDLED_SECOND,
        FAILED_SECOND,
        LEFT_OVER_SECOND
    }

    private final Violations violations;
    private final AtomicIntegerArray steps;

    // Each frame's key number and its sequence in the second pool.
    private final int[] keys;
    private final long[] sequences;

    private final AtomicInteger arrivals = new AtomicInteger();
    private volatile boolean feedEnded;

    PipelineLedger(int frames, Violations violations) {
        this.violations = violations;
        this.steps = new AtomicIntegerArray(frames);
        this.keys = new int[frames];
        this.sequences = new long[frames];
    }

    void mark(Frame frame, Step step) {
        if (!new Message(frame.length()).isIntact(frame)
                || !frame.key().symbol().equals(Feeder.symbol(Message.key(frame)))) {
            violations.add(frame + " is corrupt at " + step);
            return;
        }
        int serial = Message.serial(frame);
        if (step == Step.HANDLED_SECOND || step == Step.LEFT_OVER_SECOND) {
            keys[serial] = Message.key(frame);
            sequences[serial] = frame.sequence();
            arrivals.incrementAndGet();
        }
        if ((steps.getAndAccumulate(serial, bit(step), (old, bit) -> old | bit) & bit(step)) != 0) {
            violations.add(frame + " was " + step + " twice");
        }
    }

    /** Returns a condition that holds once this many more frames have reached the second stage, or the feed has ended. */
    BooleanSupplier afterArrivals(int frames) {
        int target = arrivals.get() + frames;
        return () -> feedEnded || arrivals.get() >= target;
    }

    void endFeed() {
        feedEnded = true;
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave this class.
    private static int bit(Step step) {
        return 1 << step.ordinal();
    }

    private boolean has(int serial, Step step) {
        return (steps.get(serial) & bit(step)) != 0;
    }

    /** Checks the books. The first pool must have drained the frames {@code sent}, and every thread must have ended. */
    void audit(int sent, ShutdownReport first, ShutdownReport second) {
        for (ShardReport shard : second.shards()) {
            shard.unprocessedFrames().forEach(frame -> mark(frame, Step.LEFT_OVER_SECOND));
        }
        long[] lastSequences = new long[Feeder.KEYS];
        Arrays.fill(lastSequences, -1);
        for (int serial = 0; serial < sent; serial++) {
            boolean arrived = has(serial, Step.HANDLED_SECOND) || has(serial, Step.LEFT_OVER_SECOND);
            if (arrived != has(serial, Step.PASSED_ON)) {
                violations.add("frame " + serial
                        + (arrived ? " arrived, though the second pool refused it" : " was lost in the second pool"));
            }
            // An abandoned call counts as failed, and may pass its frame on behind later ones.
            if (has(serial, Step.FAILED_FIRST)) {
                continue;
            }
            if (!has(serial, Step.PASSED_ON)) {
                violations.add("frame " + serial + " was lost in the first pool");
            } else if (arrived) {
                if (sequences[serial] <= lastSequences[keys[serial]]) {
                    violations.add("frame " + serial + " is out of place in the second pool");
                }
                lastSequences[keys[serial]] = sequences[serial];
            }
        }
        violations.expect("submitted in the first pool", first.submitted(), sent);
        violations.expect("errors in the first pool", first.errors(), count(Step.FAILED_FIRST));
        violations.expect("submitted in the second pool", second.submitted(), count(Step.PASSED_ON));
        violations.expect(
                "errors in the second pool",
                second.errors(),
                IntStream.range(0, sent)
                        .filter(serial -> has(serial, Step.FAILED_SECOND) && !has(serial, Step.LEFT_OVER_SECOND))
                        .count());
    }

    private long count(Step step) {
        return IntStream.range(0, steps.length())
                .filter(serial -> has(serial, step))
                .count();
    }
}
