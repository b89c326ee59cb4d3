package io.awp.examples.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Every bound on time here is a lower one, which a slow machine cannot break. */
class PacingTest {
    private final Source source = new GeneratedSource(1);

    private long await(Pacer pacer, long receivedNanos) {
        return pacer.await(new Message(new Labels("a", "b"), ByteBuffer.allocate(0), receivedNanos), source);
    }

    private static Outcome run(int frames, Pacer pacer, String options) {
        PoolOptions pool = CommandLine.populateCommand(new PoolOptions(), options.split(" "));
        return new Run(new GeneratedSource(frames), pacer, pool, UnaryOperator.identity())
                .execute(pool.warmupFrames(), new PrintWriter(Writer.nullWriter()));
    }

    @Test
    void speedDividesTheRecordedGaps() {
        Pacer pacer = Pacer.atSpeed(10_000);
        long start = System.nanoTime();

        await(pacer, SECONDS.toNanos(5_000));
        await(pacer, SECONDS.toNanos(6_000));

        assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(MILLISECONDS.toNanos(100));
    }

    @Test
    void aClockThatStepsBackMakesNothingLate() {
        Pacer pacer = Pacer.atSpeed(1);
        long start = System.nanoTime();

        await(pacer, SECONDS.toNanos(5_000));
        long late = await(pacer, SECONDS.toNanos(1_000));

        assertThat(late).isBetween(0L, System.nanoTime() - start);
    }

    @Test
    void rateSpacesTheFrames() {
        assertThat(run(101, Pacer.atRate(1000), "--workers 1").elapsedNanos())
                .isGreaterThanOrEqualTo(MILLISECONDS.toNanos(100));
    }

    /** The last frame is due at once but waits for 499 others. From its submit it waits for one ring of under 64. */
    @Test
    void latencyCountsTheTimeThatTheSenderWasHeldUp() {
        Outcome outcome = run(500, Pacer.atRate(1e9), "--workers 1 --ring-bytes 4k --work-nanos 1000000");

        Histogram latency = outcome.workers().get(0).latency();
        assertThat(latency.getTotalCount()).isEqualTo(500);
        assertThat(latency.getMaxValue()).isGreaterThan(MILLISECONDS.toNanos(490));
        assertThat(outcome.lateness().getMaxValue()).isGreaterThan(MILLISECONDS.toNanos(400));
    }

    @Test
    void warmupFramesAreVerifiedButNotTimed() {
        Outcome outcome = run(100, Pacer.none(), "--workers 1 --warmup-frames 30");

        assertThat(outcome.workers().get(0).received().frames()).isEqualTo(100);
        assertThat(outcome.workers().get(0).latency().getTotalCount()).isEqualTo(70);
        assertThat(DemoResult.run("--frames 5 --warmup-frames 5").row("Latency"))
                .startsWith("not measured");
    }
}
