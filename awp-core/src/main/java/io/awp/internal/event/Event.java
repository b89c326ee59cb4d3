package io.awp.internal.event;

import io.awp.PoolEvent;
import io.awp.RunningCall;
import io.awp.internal.concurrent.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** A {@link PoolEvent}. */
public record Event(
        Kind kind,
        String poolName,
        int shard,
        OptionalInt worker,
        OptionalInt thread,
        OptionalInt previousThread,
        OptionalLong sequence,
        Duration duration,
        Optional<RunningCall> call,
        Optional<Throwable> cause)
        implements PoolEvent {

    public static Event of(Kind kind, String poolName, int shard) {
        OptionalInt none = OptionalInt.empty();
        return new Event(
                kind,
                poolName,
                shard,
                none,
                none,
                none,
                OptionalLong.empty(),
                Duration.ZERO,
                Optional.empty(),
                Optional.empty());
    }

    public Event about(int workerIndex, int threadIndex) {
        OptionalInt on = OptionalInt.of(threadIndex);
        return new Event(
                kind,
                poolName,
                shard,
                OptionalInt.of(workerIndex),
                on,
                previousThread,
                sequence,
                duration,
                call,
                cause);
    }

    public Event from(int threadIndex) {
        return new Event(
                kind, poolName, shard, worker, thread, OptionalInt.of(threadIndex), sequence, duration, call, cause);
    }

    public Event at(long frameSequence) {
        return new Event(
                kind,
                poolName,
                shard,
                worker,
                thread,
                previousThread,
                OptionalLong.of(frameSequence),
                duration,
                call,
                cause);
    }

    public Event lasting(long nanos) {
        return new Event(
                kind, poolName, shard, worker, thread, previousThread, sequence, Duration.ofNanos(nanos), call, cause);
    }

    public Event blaming(RunningCall culprit) {
        return new Event(
                kind, poolName, shard, worker, thread, previousThread, sequence, duration, Optional.of(culprit), cause);
    }

    public Event causedBy(Throwable failure) {
        return new Event(
                kind, poolName, shard, worker, thread, previousThread, sequence, duration, call, Optional.of(failure));
    }

    @Override
    public String toString() {
        return kind + " on shard " + shard + " of pool " + poolName
                + (worker.isPresent() ? ", worker " + worker.getAsInt() : "")
                + (previousThread.isEmpty()
                        ? ""
                        : previousThread.equals(thread)
                                ? ", to the replacement of thread " + thread.getAsInt()
                                : ", from thread " + previousThread.getAsInt() + " to " + thread.getAsInt())
                + (sequence.isPresent() ? ", frame " + sequence.getAsLong() : "")
                + (duration.isZero()
                        ? ""
                        : ", after "
                                + (duration.toMillis() > 0 ? duration.toMillis() + " ms" : duration.toNanos() + " ns"))
                + cause.map(failure -> ": " + Text.of(failure)).orElse("")
                + call.map(culprit -> ": " + culprit).orElse("");
    }
}
