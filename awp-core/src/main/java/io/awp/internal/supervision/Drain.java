package io.awp.internal.supervision;

import io.awp.internal.dispatch.ShardWorkers;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.shard.ShardFlags;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * The first part of a pool's shutdown, in which only handlers may still submit. It ends when no frame is left in any pool that
 * is draining, so a pipeline finishes, whether it is one pool or several.
 *
 * <p>A drain goes in rounds. Each notes how much the pool has accepted, and waits until all that is handled. After the first,
 * timers, ticks and agents stop, so only a frame can cause another. If a later round ends and nothing more has been accepted,
 * the pool is quiet. A handler of another pool may still end that, so all draining pools must be quiet at once.
 *
 * <p>They then close one at a time, the youngest first. A pool is started after those that it feeds, so its stop hooks can
 * still pass frames on.
 */
final class Drain {
    private static final long NOT_QUIET = -1;
    private static final AtomicLong POOLS = new AtomicLong();

    /** The drains of this JVM that have begun, and whose pools have no report yet. */
    private static final List<Drain> ALL = new CopyOnWriteArrayList<>();

    private final WorkerGroup group;
    private final ShutdownCoordinator shutdown;
    private final long age = POOLS.incrementAndGet();

    /** How much the pool had accepted when it was last found quiet. */
    private volatile long quietAt = NOT_QUIET;

    // These describe the round that is under way, and change under this object's monitor.
    private final List<BooleanSupplier> awaited = new ArrayList<>();
    private int rounds;
    private long acceptedBeforeRound;

    Drain(WorkerGroup group, ShutdownCoordinator shutdown) {
        this.group = group;
        this.shutdown = shutdown;
    }

    /** Has the other draining pools take this one's frames, and wait for it. */
    synchronized void join() {
        if (!ALL.contains(this)) {
            ALL.add(this);
        }
    }

    void leave() {
        ALL.remove(this);
    }

    /** Refuses outside producers. */
    void begin() {
        join();
        group.shards().forEach(shard -> shard.shard().beginClosing(Drain::callerIsHandler));
        group.beginDrain();
    }

    private static boolean callerIsHandler() {
        for (Drain drain : ALL) {
            if (drain.group.isCalling()) {
                return true;
            }
        }
        return false;
    }

    /** Takes the steps that are due, without waiting. Returns whether the pool may close. */
    synchronized boolean advance() {
        awaited.removeIf(BooleanSupplier::getAsBoolean);
        if (!awaited.isEmpty()) {
            return false;
        }
        long accepted = accepted();
        if (rounds < 2 || accepted != acceptedBeforeRound) {
            beginRound(accepted);
            return false;
        }
        quietAt = accepted;
        List<Drain> others = ALL.stream()
                .filter(other -> other != this && other.mustBeAwaitedBy(shutdown))
                .toList();
        // All are first seen to have been quiet, and only then to be so still.
        long[] marks = others.stream().mapToLong(other -> other.quietAt).toArray();
        return IntStream.range(0, marks.length)
                        .allMatch(i -> others.get(i).age < age && others.get(i).accepted() == marks[i])
                && accepted() == accepted;
    }

    private void beginRound(long accepted) {
        quietAt = NOT_QUIET;
        acceptedBeforeRound = accepted;
        for (ShardWorkers unit : group.shards()) {
            if (rounds == 1) {
                unit.shard().flags().set(ShardFlags.SETTLING);
            }
            BooleanSupplier besideRing = unit.markBesideRing();
            CountDownLatch passed = unit.barriers().mark(true);
            awaited.add(() -> passed == null
                    || (passed.getCount() == 0 && besideRing.getAsBoolean())
                    || shutdown.cannotDrain(unit));
        }
        rounds++;
    }

    /** A number that grows with everything that the pool accepts. */
    private long accepted() {
        return group.shards().stream()
                .mapToLong(unit -> unit.shard().rings().horizon() + unit.submittedBesideRing())
                .sum();
    }

    /** A pool that is past its deadline, or whose own call waits for the other's report, holds nobody up. */
    private boolean mustBeAwaitedBy(ShutdownCoordinator other) {
        return !shutdown.isPastDeadline()
                && Arrays.stream(group.threads()).noneMatch(own -> other.isAwaitedBy(own.thread()))
                && !group.isCalling();
    }
}
