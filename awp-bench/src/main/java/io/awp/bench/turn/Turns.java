package io.awp.bench.turn;

import io.awp.bench.contenders.Setup;
import io.awp.bench.work.Workload;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import net.openhft.affinity.Affinity;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The jobs that drive a fork's one contender, which lives as long as the fork does. */
public final class Turns {
    /** Frames a second at which a sleeping contender's latency is shown. */
    public static final int LIGHT_RATE = 50_000;

    /** After a thaw, every timer that ran out meanwhile fires at once. */
    private static final long SETTLE_MILLIS = 3;

    private static @Nullable Driver driver;
    private static @Nullable Start start;

    private Turns() {}

    /** Loads the native code for pinning, which is the slowest part of a start, if it will be needed. */
    public record Prepare(boolean pins) implements Job<Boolean> {
        @Override
        public Boolean run() {
            return !pins || !Affinity.getAffinity().isEmpty();
        }
    }

    /** Has the code of some set-ups compiled, by trying them in turn. The stride spreads a few trials over all their kinds. */
    public record Rehearse(Workload work, List<Setup> setups, long nanos) implements Job<Boolean> {
        private static final int STRIDE = 7;
        private static final int MAX_TRIALS = 24;

        @Override
        public Boolean run() throws InterruptedException {
            int[] trials = {0};
            Jvm.warmUp(
                    MAX_TRIALS, () -> new Trial(work, setups.get(trials[0]++ * STRIDE % setups.size()), nanos).once());
            return true;
        }
    }

    /** Starts a set-up, runs two turns and closes it. The first turn may touch new pages, so the better one should count. */
    public record Trial(Workload work, Setup setup, long nanos) implements Job<List<Score>> {
        private static final int TRIES = 2;

        @Override
        public List<Score> run() throws InterruptedException {
            return Jvm.undisturbed(TRIES, this::once);
        }

        private List<Score> once() throws InterruptedException {
            try (Driver tried = new Driver(work, setup)) {
                return List.of(tried.turn(nanos), tried.turn(nanos));
            }
        }
    }

    /** Starts the contender, and runs turns until the compiler has settled. */
    public record Start(Workload work, Setup setup, long nanos) implements Job<Boolean> {
        @Override
        public Boolean run() throws InterruptedException {
            start = this;
            driver = new Driver(work, setup);
            driver.makeSteady();
            // Compacts the contender's objects into the old generation, where a long-lived application has them.
            System.gc();
            Jvm.warmUp(() -> turn(nanos));
            return true;
        }
    }

    /**
     * Runs one measured turn. A thaw can send code back to the compiler, which the warm-up could not foresee, so a short turn
     * that meets the compiler is run again. A tail's turn is not, as a tail is made of such disturbances.
     */
    public record Measure(long nanos, boolean tail) implements Job<Score> {
        @Override
        public Score run() throws InterruptedException {
            Thread.sleep(SETTLE_MILLIS);
            return tail ? turn(nanos) : Jvm.undisturbed(Jvm.MAX_TRIES, () -> turn(nanos));
        }
    }

    /** Answers with the latencies of generated frames at {@link #LIGHT_RATE}, once that path is warm too. */
    public record LightLoad(long nanos) implements Job<Histogram> {
        @Override
        public Histogram run() throws InterruptedException {
            long[] gap = {TimeUnit.SECONDS.toNanos(1) / LIGHT_RATE};
            Jvm.warmUp(() -> driver().pace(gap, nanos / 8));
            return Objects.requireNonNull(driver().pace(gap, nanos).latencies());
        }
    }

    /** Answers with the share of a core that the contender uses with no traffic. */
    public record Idle(long nanos) implements Job<Double> {
        @Override
        public Double run() throws InterruptedException {
            return Jvm.idleShare(nanos);
        }
    }

    /** Runs a turn. A contender with too large files is first replaced, and the new one's first turn does not count. */
    private static Score turn(long nanos) throws InterruptedException {
        if (driver().isSpent()) {
            driver().close();
            Start first = Objects.requireNonNull(start);
            driver = new Driver(first.work(), first.setup());
            driver.turn(first.nanos());
        }
        return driver().turn(nanos);
    }

    private static Driver driver() {
        return Objects.requireNonNull(driver, "no contender has been started");
    }
}
