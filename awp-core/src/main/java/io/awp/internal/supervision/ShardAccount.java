package io.awp.internal.supervision;

import io.awp.Frame;
import io.awp.RunningCall;
import io.awp.ShardReport;
import io.awp.internal.concurrent.Text;
import io.awp.internal.dispatch.ShardWorkers;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.Backlog;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.Shard;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link ShardReport}. It counts and lists its {@link Backlog} only when asked. */
public final class ShardAccount implements ShardReport {
    private final int index;
    private final long processed;
    private final long errors;
    private final long refusedHandOffs;
    private final Backlog backlog;
    private final long submittedBesideRing;

    /** What calls still hold, and then what was not in the ring. */
    private final List<FrameView> held;

    private final List<Frame> frames;
    private final List<Runnable> tasks;
    private final Duration duration;
    private final List<RunningCall> runningCalls;
    private final @Nullable Throwable failure;

    /** No thread may touch the shard's workers any more. */
    ShardAccount(ShardWorkers unit, KeyTable keys, List<RunningCall> runningCalls, long beganNanos) {
        Shard shard = unit.shard();
        List<Worker> workers = unit.workers();
        long now = System.nanoTime();
        this.index = shard.index();

        this.held = workers.stream()
                .flatMap(worker -> Stream.ofNullable(worker.unfinished()))
                .sorted(Comparator.comparingLong(FrameView::sequence))
                .map(FrameView::copy)
                .collect(Collectors.toCollection(ArrayList::new));
        workers.forEach(worker -> worker.sources().forEach(source -> source.listLeftOver(held)));
        this.processed = workers.stream().mapToLong(Worker::processed).sum();
        this.errors =
                workers.stream().mapToLong(worker -> worker.counters().errors()).sum();
        this.refusedHandOffs = workers.stream()
                .mapToLong(worker -> worker.counters().refusedHandOffs())
                .sum();
        this.backlog = shard.rings().takeBacklog(keys);
        this.submittedBesideRing = unit.submittedBesideRing();
        this.frames = list(false, frame -> frame);
        this.tasks = list(true, frame -> frame.task().orElseThrow());
        this.duration = Duration.ofNanos(workers.stream()
                .map(Worker::instance)
                .mapToLong(instance -> runningCalls.isEmpty() && instance.hasEnded() && !instance.isAbandoned()
                        ? instance.stoppedAtNanos()
                        : now)
                .map(end -> end - beganNanos)
                .reduce(0, Math::max));
        this.runningCalls = runningCalls;
        this.failure = shard.failure();
    }

    /** Makes each element when it is asked for, as a backlog may run to millions. */
    private <T> List<T> list(boolean ofTasks, Function<FrameView, T> view) {
        List<FrameView> first = held.stream()
                .filter(record -> record.task().isPresent() == ofTasks)
                .toList();
        List<FrameView> rest = backlog.records(ofTasks);
        return new AbstractList<>() {
            @Override
            public T get(int at) {
                return view.apply(at < first.size() ? first.get(at) : rest.get(at - first.size()));
            }

            @Override
            public int size() {
                return first.size() + rest.size();
            }
        };
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public boolean isClean() {
        return failure == null && refusedHandOffs == 0 && runningCalls.isEmpty() && held.isEmpty() && backlog.isEmpty();
    }

    @Override
    public long submitted() {
        return backlog.submitted() + submittedBesideRing;
    }

    @Override
    public long processed() {
        return processed;
    }

    @Override
    public long errors() {
        return errors;
    }

    @Override
    public long unprocessed() {
        return held.size() + backlog.size();
    }

    @Override
    public List<Frame> unprocessedFrames() {
        return frames;
    }

    @Override
    public List<Runnable> unprocessedTasks() {
        return tasks;
    }

    @Override
    public Duration duration() {
        return duration;
    }

    @Override
    public List<RunningCall> runningCalls() {
        return runningCalls;
    }

    @Override
    public Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public String toString() {
        return "shard " + index + ": " + FinalReport.counts(submitted(), processed, errors, unprocessed())
                + (refusedHandOffs == 0
                        ? ""
                        : "; " + refusedHandOffs + " of the errors are frames that could not be passed on")
                + (failure == null ? "" : "; failed: " + Text.of(failure));
    }
}
