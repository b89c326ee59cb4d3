package io.awp.internal.dispatch;

import io.awp.internal.shard.Shard;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A shard, the workers that drain it, and the barriers that they share. */
public record ShardWorkers(Shard shard, List<Worker> workers, Barriers barriers) {
    /** Counts the accepted frames and tasks. */
    public long submitted() {
        return shard.rings().submitted() + submittedBesideRing();
    }

    /** Counts those that did not go through the ring. */
    public long submittedBesideRing() {
        // The first worker speaks for what they share, which is all but their emits.
        return workers.get(0).sources().stream().mapToLong(Source::submitted).sum()
                + workers.stream()
                        .skip(1)
                        .mapToLong(worker -> worker.emitter().submitted())
                        .sum();
    }

    /** Returns a test of whether all of those that have been accepted so far are handled. */
    public BooleanSupplier markBesideRing() {
        List<BooleanSupplier> tests = workers.stream()
                .flatMap(worker -> worker.sources().stream())
                .map(Source::mark)
                .toList();
        return () -> tests.stream().allMatch(BooleanSupplier::getAsBoolean);
    }

    public long finished() {
        return workers.stream().mapToLong(Worker::finished).sum();
    }
}
