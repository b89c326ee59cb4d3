package io.awp.internal.supervision;

import io.awp.RunningCall;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import java.time.Duration;
import java.util.List;

/** A {@link ShutdownReport}. */
public record FinalReport(String poolName, Duration duration, List<ShardReport> shards, List<RunningCall> runningCalls)
        implements ShutdownReport {

    @Override
    public boolean isClean() {
        return unprocessed() == 0 && runningCalls.isEmpty();
    }

    @Override
    public long submitted() {
        return shards.stream().mapToLong(ShardReport::submitted).sum();
    }

    @Override
    public long processed() {
        return shards.stream().mapToLong(ShardReport::processed).sum();
    }

    @Override
    public long errors() {
        return shards.stream().mapToLong(ShardReport::errors).sum();
    }

    @Override
    public long unprocessed() {
        return shards.stream().mapToLong(ShardReport::unprocessed).sum();
    }

    static String counts(long submitted, long processed, long errors, long unprocessed) {
        return submitted + " submitted, " + processed + " processed, " + errors + " errors, " + unprocessed
                + " unprocessed";
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder((isClean() ? "clean" : "unclean") + " shutdown of pool " + poolName
                + " in " + duration.toMillis() + " ms: " + counts(submitted(), processed(), errors(), unprocessed()));
        shards.stream()
                .filter(shard -> !shard.isClean() || shard.failure().isPresent())
                .forEach(shard -> text.append("\n").append(shard));
        runningCalls.forEach(call -> text.append("\nstill running: ").append(call));
        return text.toString();
    }
}
