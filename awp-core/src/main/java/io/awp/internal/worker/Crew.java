package io.awp.internal.worker;

import io.awp.Frame;
import io.awp.Key;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.shard.Gate;
import io.awp.internal.shard.Leftover;
import io.awp.internal.shard.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The seats of one shard, and the work that is ordered across all of them. */
public final class Crew {
    private final Shard shard;
    private final WorkerSetup setup;
    private final List<Seat> seats = new ArrayList<>();
    private final AtomicInteger openBarriers = new AtomicInteger();

    // Guarded by the shard's lock.
    private @Nullable CountDownLatch lastMark;
    private long lastMarkAt;

    public Crew(Shard shard, int size, WorkerSetup setup) {
        this.shard = shard;
        this.setup = setup;
        for (int i = 0; i < size; i++) {
            seats.add(Seat.of(this, i, shard.index() * size + i));
        }
    }

    public Shard shard() {
        return shard;
    }

    public WorkerSetup setup() {
        return setup;
    }

    public List<Seat> seats() {
        return seats;
    }

    /** Returns a view of a leftover that stays valid. */
    public Frame view(Leftover leftover) {
        return FrameView.lasting(setup, leftover);
    }

    /** Retires a key behind its frames. Returns false if it was retired already. */
    public boolean retire(InternedKey key) {
        return setup.keys().retire(key, flagKey -> {
            synchronized (shard.lock()) {
                shard.requireOpen();
                flagKey.run();
                // The next mark must come behind this barrier.
                lastMark = null;
                long horizon = shard.rings().horizon();
                Runnable callHooks =
                        () -> addBarrier(horizon, key, () -> setup.keys().free(key));
                if (seats.size() == 1) {
                    callHooks.run();
                } else {
                    // One worker may pass the horizon while another still handles a frame of the key.
                    addBarrier(horizon, null, callHooks);
                }
            }
        });
    }

    /** Returns a latch that opens once all that is reserved now has been handled, or null if the shard has stopped. */
    public @Nullable CountDownLatch mark() {
        synchronized (shard.lock()) {
            if (shard.gate().has(Gate.CLOSED | Gate.HALTED)) {
                return null;
            }
            long horizon = shard.rings().horizon();
            // Callers that keep timing out on a stuck shard must not pile barriers up.
            if (lastMark == null || lastMarkAt != horizon) {
                CountDownLatch passed = new CountDownLatch(1);
                lastMark = passed;
                lastMarkAt = horizon;
                addBarrier(horizon, null, passed::countDown);
            }
            return lastMark;
        }
    }

    /** The frames and tasks that the workers have finished. */
    public long finished() {
        return seats.stream().mapToLong(Seat::finished).sum();
    }

    /** Whether a worker's thread may still finish a frame, though the shard is halted. */
    public boolean isWindingDown() {
        return !setup.extras().threadless()
                && seats.stream().anyMatch(seat -> seat.worker().control().state() >= 0);
    }

    private void addBarrier(long position, @Nullable Key retired, Runnable then) {
        Barrier barrier = new Barrier(position, retired, new AtomicInteger(seats.size()), then);
        synchronized (shard.lock()) {
            openBarriers.incrementAndGet();
            seats.forEach(seat -> seat.addBarrier(barrier));
        }
        shard.wakeWorkers();
    }

    void passed(Barrier barrier) {
        if (barrier.waitingFor().decrementAndGet() == 0) {
            barrier.then().run();
            openBarriers.decrementAndGet();
            shard.wakeWorkers();
        }
    }

    /** Whether a worker may still be handed a barrier, and so must not exit yet. */
    boolean hasOpenBarriers() {
        return openBarriers.get() > 0;
    }
}
