package io.awp.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.awp.bench.probe.Balancing;
import io.awp.bench.probe.ColdStart;
import io.awp.bench.probe.EvenLoad;
import io.awp.bench.probe.ExchangeLoad;
import io.awp.bench.probe.Footprint;
import io.awp.bench.probe.IdleCpu;
import io.awp.bench.probe.Restart;
import io.awp.bench.probe.SnapshotHold;
import io.awp.bench.report.Figure;
import io.awp.bench.work.RecordingPlace;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import net.openhft.affinity.Affinity;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each measurement briefly. The bounds are those that hold on a busy machine too. */
class ProbesTest {
    private static final Duration BRIEF = Duration.ofMillis(100);

    @Test
    void balancingReportsTheTimeToPartTwoWorkersAndTheGain() throws InterruptedException {
        List<Figure> figures = new Balancing(twoCpus(), 1, BRIEF).run();

        assertThat(value(figures, "Time until they are apart")).isPositive();
        assertThat(value(figures, "That rate over")).isPositive().isFinite();
    }

    @Test
    void anEvenLoadKeepsBothThreadsBusy() throws InterruptedException {
        List<Figure> figures = new EvenLoad(twoCpus(), BRIEF.multipliedBy(3)).run();

        assertThat(value(figures, "Thread 0")).isPositive();
        assertThat(value(figures, "Thread 1")).isPositive();
    }

    @Test
    void parkedThreadsUseLittleCpu() throws InterruptedException {
        assertThat(value(new IdleCpu(8, 2, BRIEF.multipliedBy(3)).run(), "CPU")).isBetween(0.0, 50.0);
    }

    @Test
    void aFrameAllocatesLessThanAnObject() {
        assertThat(value(new Footprint(4, 2, 200_000, 100, pool -> {}).run(), "Bytes allocated"))
                .isLessThan(16);
    }

    @Test
    void aColdStartTimesOnlyTheRealPoolsFirstFrames() throws InterruptedException {
        ColdStart.Sample sample = new ColdStart(ColdStart.Subject.AWP_WARMED, twoCpus(), BRIEF).run();

        assertThat(sample.first().getTotalCount()).isEqualTo(100);
        assertThat(sample.warm().getTotalCount()).isEqualTo(1_000);
        assertThat(sample.startNanos()).isGreaterThanOrEqualTo(BRIEF.toNanos());
    }

    @Test
    void eachRestartReplaysTheFramesSinceTheLastSnapshot(@TempDir File folder) {
        Restart restart = new Restart(folder, 30_000, 5_000);

        assertThat(new Restart.Live(restart).run().bytes()).isPositive();
        for (int i = 0; i < 2; i++) {
            Restart.Start start = new Restart.Resume(restart).run();
            assertThat(start.secondsWithHandlers()).isPositive().isLessThan(start.seconds());
        }
    }

    @Test
    void aSnapshotKeepsFarLessMemoryThanItsState(@TempDir File folder) {
        List<Figure> figures = new SnapshotHold(new RecordingPlace("here", folder), 1_000, 8192, 1).run();

        assertThat(value(figures, "8192 bytes a key: a snapshot holds")).isPositive();
        assertThat(value(figures, "8192 bytes a key: memory")).isLessThan(2_000);
    }

    @Test
    void theExchangeIsMeasuredWithAndWithoutResumingAndLeavesNoFiles(@TempDir Path directory) {
        Duration window = BRIEF.dividedBy(5);
        List<Figure> plain = new ExchangeLoad(null, 5_000, window).run();
        List<Figure> resuming = new ExchangeLoad(directory.toString(), 5_000, window).run();

        assertThat(value(plain, "Without resumeFrom: orders a second")).isPositive();
        assertThat(value(resuming, "With resumeFrom: p99 at 5,000")).isPositive();
        assertThat(directory).isEmptyDirectory();
    }

    private static List<Integer> twoCpus() {
        List<Integer> cpus = Affinity.getAffinity().stream().boxed().limit(2).toList();
        assumeTrue(cpus.size() == 2, "the measurement needs two CPUs to pin to");
        return cpus;
    }

    private static double value(List<Figure> figures, String name) {
        return figures.stream()
                .filter(figure -> figure.name().startsWith(name))
                .findFirst()
                .orElseThrow()
                .value()
                .median();
    }
}
