package io.awp.internal.supervision;

import io.awp.RunningCall;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerThread;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Courier;
import io.awp.internal.shard.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A {@link ShutdownReport}. */
public record FinalReport(String poolName, Duration duration, List<ShardReport> shards, List<RunningCall> runningCalls)
        implements ShutdownReport {

    /** No thread may touch the workers any more. It changes nothing that a second call would miss. */
    static FinalReport of(WorkerGroup group, long beganNanos, LateStacks stacks) {
        Map<Shard, List<RunningCall>> calls = new HashMap<>();
        for (WorkerThread thread : group.threads()) {
            Worker worker = thread.abandonedWorker();
            RunningCall call = thread.runningCall(stacks.of(thread.thread()));
            if (worker != null && call != null) {
                calls.computeIfAbsent(worker.shard(), shard -> new ArrayList<>())
                        .add(call);
            }
        }
        PoolContext context = group.context();
        List<ShardReport> shards = group.shards().stream()
                .<ShardReport>map(unit -> new ShardAccount(
                        unit, context.keys(), List.copyOf(calls.getOrDefault(unit.shard(), List.of())), beganNanos))
                .toList();
        List<RunningCall> running = Stream.concat(
                        shards.stream().flatMap(shard -> shard.runningCalls().stream()),
                        context.notifier().couriers().stream()
                                .filter(Courier::isDelivering)
                                .<RunningCall>map(courier -> CallSnapshot.of(
                                        courier.role(), courier.thread(), null, stacks.of(courier.thread()))))
                .toList();
        return new FinalReport(
                context.config().name(), Duration.ofNanos(System.nanoTime() - beganNanos), shards, running);
    }

    @Override
    public boolean isClean() {
        return runningCalls.isEmpty() && shards.stream().allMatch(ShardReport::isClean);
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
                .filter(shard -> !shard.isClean())
                .forEach(shard -> text.append("\n").append(shard));
        runningCalls.forEach(call -> text.append("\nstill running: ").append(call));
        return text.toString();
    }
}
