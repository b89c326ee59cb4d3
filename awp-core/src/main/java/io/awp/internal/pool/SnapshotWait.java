package io.awp.internal.pool;

import io.awp.internal.concurrent.Text;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.recording.Snapshotter;
import io.awp.internal.shard.Shard;
import io.awp.internal.supervision.CallerDriver;
import io.awp.internal.supervision.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One call of {@link io.awp.WorkerPool#snapshot}. */
final class SnapshotWait {
    private static final long POLL_NANOS = 200_000;

    private SnapshotWait() {}

    static void run(WorkerGroup group, Driver driver) {
        if (driver.isWorkerThread()) {
            throw new IllegalStateException("a worker cannot call snapshot on its own pool: it would wait for itself");
        }
        List<CompletableFuture<@Nullable Void>> taken = new ArrayList<>();
        for (Worker worker : group.workers()) {
            Snapshotter snapshotter = worker.source(Snapshotter.class);
            if (snapshotter == null) {
                throw new IllegalStateException("only a pool with resumeFrom takes snapshots");
            }
            taken.add(snapshotter.request());
        }
        for (Worker worker : group.workers()) {
            await(taken.get(worker.index()), worker.shard(), driver);
        }
    }

    private static void await(CompletableFuture<@Nullable Void> taken, Shard shard, Driver driver) {
        while (!taken.isDone()) {
            if ((shard.failure() != null || driver.shutdown().isOver()) && !taken.isDone()) {
                throw new IllegalStateException(shard + " has stopped, so it takes no snapshot", shard.failure());
            }
            if (driver instanceof CallerDriver caller) {
                caller.poll();
            } else {
                Threads.await(taken::isDone, TimeUnit.NANOSECONDS::sleep, System.nanoTime() + POLL_NANOS);
            }
        }
        try {
            taken.join();
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNull(e.getCause());
            throw new IllegalStateException(shard + " could not take a snapshot: " + Text.of(cause), cause);
        }
    }
}
