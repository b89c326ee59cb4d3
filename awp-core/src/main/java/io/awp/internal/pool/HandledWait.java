package io.awp.internal.pool;

import io.awp.internal.concurrent.Threads;
import io.awp.internal.dispatch.ShardWorkers;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.supervision.Driver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One call of {@link io.awp.WorkerPool#awaitHandled}. */
final class HandledWait {
    /** How soon a wait notices that its shard has stopped. */
    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final long CONFLATED_POLL_NANOS = 50_000;

    private final Driver driver;
    private final boolean threadless;
    private final long untilNanos;

    HandledWait(Driver driver, boolean threadless, Duration timeout) {
        this.driver = driver;
        this.threadless = threadless;
        this.untilNanos = System.nanoTime() + Threads.nanos(timeout);
    }

    boolean await(List<ShardWorkers> shards) {
        if (driver.isWorkerThread()) {
            throw new IllegalStateException(
                    "a worker cannot call awaitHandled on its own pool: it would wait for itself");
        }
        // Handlers may have emitted frames behind the marks, and then it takes another round.
        long before;
        do {
            before = emits(shards);
            if (!awaitRound(shards)) {
                return false;
            }
        } while (emits(shards) != before
                && (untilNanos - System.nanoTime() > 0 || shards.stream().allMatch(HandledWait::isEmpty)));
        return emits(shards) == before;
    }

    private static long emits(List<ShardWorkers> shards) {
        return shards.stream()
                .flatMap(shard -> shard.workers().stream())
                .mapToLong(worker -> worker.emitter().progress())
                .sum();
    }

    private boolean awaitRound(List<ShardWorkers> shards) {
        List<@Nullable CountDownLatch> marks = new ArrayList<>();
        List<BooleanSupplier> besideRing = new ArrayList<>();
        for (ShardWorkers shard : shards) {
            besideRing.add(shard.markBesideRing());
            marks.add(shard.barriers().mark());
        }
        try {
            for (int i = 0; i < shards.size(); i++) {
                if (!await(shards.get(i), marks.get(i)) || !awaitBesideRing(shards.get(i), besideRing.get(i))) {
                    return false;
                }
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /**
     * Waits for the workers to pass the mark. A closed shard has no mark, and a halted or sleeping worker may not pass one;
     * then it is enough that nothing is left in the ring.
     */
    private boolean await(ShardWorkers unit, @Nullable CountDownLatch mark) throws InterruptedException {
        CountDownLatch passed = mark != null ? mark : new CountDownLatch(1);
        while (true) {
            boolean helped = driver.pollIfCallerIsWorker();
            boolean halted = unit.shard().flags().has(ShardFlags.STOPPED);
            // A halt lets each worker finish its frame, and those may be the last.
            boolean stopped = halted
                    && !(isWindingDown(unit) && backlog(unit) <= unit.workers().size());
            long left = untilNanos - System.nanoTime();
            if (passed.getCount() == 0 || ((halted || mark == null || left <= 0) && isEmpty(unit))) {
                return true;
            }
            if (stopped || left <= 0) {
                return false;
            }
            if (passed.await(helped ? 0 : Math.min(left, SLICE_NANOS), TimeUnit.NANOSECONDS)) {
                return true;
            }
        }
    }

    /** Conflated frames are not in the ring, so the mark says nothing of them. */
    private boolean awaitBesideRing(ShardWorkers unit, BooleanSupplier handled) throws InterruptedException {
        while (true) {
            boolean stopped = unit.shard().flags().has(ShardFlags.STOPPED) && !isWindingDown(unit);
            if (handled.getAsBoolean()) {
                return true;
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (stopped || untilNanos - System.nanoTime() <= 0) {
                return false;
            }
            if (!driver.pollIfCallerIsWorker()) {
                LockSupport.parkNanos(CONFLATED_POLL_NANOS);
            }
        }
    }

    /** The counts leave out a claim that is open, so the ring is asked too. */
    private static boolean isEmpty(ShardWorkers unit) {
        return !unit.shard().rings().hasUntakenRecords() && backlog(unit) <= 0;
    }

    private boolean isWindingDown(ShardWorkers unit) {
        return !threadless
                && unit.workers().stream()
                        .map(Worker::instance)
                        .anyMatch(instance -> !instance.hasEnded()
                                && !instance.isAbandoned()
                                && unit.shard().failure() == null);
    }

    private static long backlog(ShardWorkers unit) {
        // Read first, or frames that come and go between the two reads would hide one that is still in its call.
        long finished = unit.finished();
        return unit.submitted() - finished;
    }
}
