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

    /** Counts those that did not go through the ring. Only a shard with one worker has any. */
    public long submittedBesideRing() {
        return workers.get(0).sources().stream().mapToLong(Source::submitted).sum();
    }

    /** Returns a test of whether all of those that have been accepted so far are handled. */
    public BooleanSupplier markBesideRing() {
        List<BooleanSupplier> tests =
                workers.get(0).sources().stream().map(Source::mark).toList();
        return () -> tests.stream().allMatch(BooleanSupplier::getAsBoolean);
    }

    public long finished() {
        return workers.stream().mapToLong(Worker::finished).sum();
    }
}
