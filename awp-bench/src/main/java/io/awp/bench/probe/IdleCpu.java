package io.awp.bench.probe;

import io.awp.RingMode;
import io.awp.bench.contenders.AwpSetup;
import io.awp.bench.report.Figure;
import io.awp.bench.turn.Driver;
import io.awp.bench.turn.Job;
import io.awp.bench.turn.Jvm;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Workload;
import java.time.Duration;
import java.util.List;

/** The CPU that a default pool's threads, the supervisor among them, use once its traffic has stopped. */
public record IdleCpu(int workers, int threads, Duration length) implements Job<List<Figure>> {
    @Override
    public List<Figure> run() throws InterruptedException {
        Traffic traffic = Traffic.of(64, 32 * workers, Workload.FEED);
        Workload work = new Workload(traffic, 1, workers, threads, Workload.Waiting.SLEEPING, List.of());
        try (Driver driver = new Driver(work, AwpSetup.of(RingMode.MPSC))) {
            driver.turn(length.toNanos() / 10);
            return List.of(Figure.of("CPU, % of a core", 100 * Jvm.idleShare(length.toNanos()), 2));
        }
    }
}
