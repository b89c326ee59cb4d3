package io.awp.internal.worker;

import io.awp.ErrorPolicy;
import io.awp.FrameHandler;
import io.awp.Timing;
import io.awp.WorkerContext.StartReason;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardRig;
import java.util.List;

/** A shard's one worker, for one stress sample. It has no thread of its own: an actor runs it. */
final class WorkerRig {
    private static final Thread NEVER_STARTED = new Thread(() -> {});

    private static final Overseer NO_SUPERVISION = new Overseer() {
        @Override
        public void ended(Worker worker) {}

        @Override
        public void recovered(Worker worker) {}

        @Override
        public void pinFailed(Worker worker, Throwable cause) {}

        @Override
        public void fail(Throwable cause) {}
    };

    final ShardRig producers = new ShardRig();
    final Shard shard = producers.shard;
    final Seat seat;
    final Worker worker;
    private final FrameHandler handler;
    private Runnable life;

    WorkerRig() {
        this(frame -> {});
    }

    WorkerRig(FrameHandler handler) {
        this.handler = handler;
        WorkerSetup setup = new WorkerSetup(
                "stress",
                () -> null,
                ShardRig.KEYS,
                context -> handler,
                (frame, error) -> {},
                ErrorPolicy.CONTINUE,
                Waiting.YIELDING,
                new Pinning(List.of(), false, null),
                false,
                new Extras(Timing.OFF, Extras.NEVER, Extras.NEVER, null, false),
                new RateLimitedLog("stress"));
        seat = new Crew(shard, 1, setup).seats().get(0);
        worker = new Worker(seat, StartReason.POOL_START, NO_SUPERVISION, task -> {
            life = task;
            return NEVER_STARTED;
        });
        worker.takeSeat();
        worker.admit();
    }

    /** Runs the worker on the calling thread, until it ends. */
    void run() {
        life.run();
    }

    /** Returns a loop on the worker's seat, for a test that takes single steps in place of {@link #run}. */
    WorkLoop newLoop() {
        CallGuard guard = new CallGuard();
        FrameView frame = new FrameView(seat.crew.setup(), shard.rings().current(), guard);
        return new WorkLoop(seat, new Calls(guard, seat, worker, NO_SUPERVISION), frame, handler, null, null);
    }
}
