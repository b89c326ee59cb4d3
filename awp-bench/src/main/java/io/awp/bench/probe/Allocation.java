package io.awp.bench.probe;

import io.awp.bench.contenders.Setup;
import io.awp.bench.turn.Driver;
import io.awp.bench.turn.Job;
import io.awp.bench.turn.Jvm;
import io.awp.bench.work.Workload;
import java.time.Duration;

/** The bytes that all threads allocate for a frame of a warm contender. The harness adds a few kilobytes in all. */
public record Allocation(Workload work, Setup setup, Duration turn) implements Job<Double> {
    @Override
    public Double run() throws InterruptedException {
        try (Driver driver = new Driver(work, setup)) {
            Jvm.warmUp(() -> driver.turn(turn.toNanos() / 4));
            long sent = driver.sent();
            long before = Footprint.allocatedBytes();
            driver.turn(10 * turn.toNanos());
            return (double) (Footprint.allocatedBytes() - before) / (driver.sent() - sent);
        }
    }
}
