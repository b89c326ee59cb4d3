package io.awp.internal.supervision;

import io.awp.Frame;
import io.awp.RunningCall;
import io.awp.ShardReport;
import io.awp.internal.shard.Leftover;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Seat;
import io.awp.internal.worker.Worker;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link ShardReport}. */
public record ShardAccount(
        int index,
        long submitted,
        long processed,
        long errors,
        List<Frame> unprocessedFrames,
        List<Runnable> unprocessedTasks,
        Duration duration,
        List<RunningCall> runningCalls,
        Optional<Throwable> failure)
        implements ShardReport {

    /** Stops a halted shard's workers for good, and counts what they leave. */
    static ShardAccount settle(Crew crew, List<Worker> former, long beganNanos) {
        List<RunningCall> running = new ArrayList<>();
        List<Leftover> leftovers = new ArrayList<>();
        long nanos = 0;
        for (Seat seat : crew.seats()) {
            Worker worker = seat.worker();
            RunningCall call = worker.control().freeze();
            if (call != null) {
                running.add(call);
            }
            nanos = Math.max(nanos, (call != null ? System.nanoTime() : worker.endedAtNanos()) - beganNanos);
            Leftover held = seat.surrender();
            if (held != null) {
                leftovers.add(held);
            }
        }
        for (Worker worker : former) {
            RunningCall call = worker.control().abandonedCall();
            if (call != null) {
                running.add(call);
                nanos = System.nanoTime() - beganNanos;
            }
        }
        leftovers.sort(Comparator.comparingLong(Leftover::sequence));
        leftovers.addAll(crew.shard().rings().closeBooks());
        List<Runnable> tasks =
                leftovers.stream().filter(Leftover::isTask).map(Leftover::task).toList();
        leftovers.removeIf(Leftover::isTask);
        return new ShardAccount(
                crew.shard().index(),
                crew.shard().rings().submitted(),
                crew.seats().stream().mapToLong(Seat::processed).sum(),
                crew.seats().stream().mapToLong(Seat::errors).sum(),
                leftovers.isEmpty() ? List.of() : views(crew, leftovers),
                tasks,
                Duration.ofNanos(nanos),
                List.copyOf(running),
                Optional.ofNullable(crew.shard().failure()));
    }

    /** Makes each view when it is asked for, as a backlog may run to millions. */
    private static List<Frame> views(Crew crew, List<Leftover> leftovers) {
        return new AbstractList<>() {
            @Override
            public Frame get(int index) {
                return crew.view(leftovers.get(index));
            }

            @Override
            public int size() {
                return leftovers.size();
            }
        };
    }

    @Override
    public boolean isClean() {
        return unprocessed() == 0 && runningCalls.isEmpty();
    }

    @Override
    public long unprocessed() {
        return (long) unprocessedFrames.size() + unprocessedTasks.size();
    }

    /** By identity: a record would compare the frames, whose views are new each time. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }

    @Override
    public String toString() {
        return "shard " + index + ": " + FinalReport.counts(submitted, processed, errors, unprocessed())
                + failure.map(cause -> "; failed: " + cause).orElse("");
    }
}
