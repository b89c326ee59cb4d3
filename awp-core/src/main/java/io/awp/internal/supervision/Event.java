package io.awp.internal.supervision;

import io.awp.PoolEvent;
import io.awp.RunningCall;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.Worker;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/** A {@link PoolEvent}. */
public record Event(
        Kind kind,
        String poolName,
        int shard,
        OptionalInt worker,
        Duration duration,
        Optional<RunningCall> call,
        Optional<Throwable> cause)
        implements PoolEvent {

    static Event of(Kind kind, Shard shard) {
        return of(kind, shard, OptionalInt.empty());
    }

    static Event of(Kind kind, Worker worker) {
        return of(kind, worker.seat().crew().shard(), OptionalInt.of(worker.index()));
    }

    private static Event of(Kind kind, Shard shard, OptionalInt worker) {
        return new Event(
                kind, shard.poolName(), shard.index(), worker, Duration.ZERO, Optional.empty(), Optional.empty());
    }

    Event lasting(long nanos) {
        return new Event(kind, poolName, shard, worker, Duration.ofNanos(nanos), call, cause);
    }

    Event blaming(RunningCall culprit) {
        return new Event(kind, poolName, shard, worker, duration, Optional.of(culprit), cause);
    }

    Event causedBy(Throwable failure) {
        return new Event(kind, poolName, shard, worker, duration, call, Optional.of(failure));
    }

    @Override
    public String toString() {
        return kind + " on shard " + shard + " of pool " + poolName
                + (worker.isPresent() ? ", worker " + worker.getAsInt() : "")
                + (duration.isZero() ? "" : ", after " + duration.toMillis() + " ms")
                + cause.map(failure -> ": " + failure).orElse("")
                + call.map(culprit -> ": " + culprit).orElse("");
    }
}
