package io.awp.internal.dispatch;

import io.awp.ErrorPolicy;
import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.HandlerFactory;
import io.awp.Key;
import io.awp.RingMode;
import io.awp.Router;
import io.awp.StallPolicy;
import io.awp.Timing;
import io.awp.internal.config.Layout;
import io.awp.internal.config.Pinning;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.config.Waiting;
import io.awp.internal.conflation.ConflationQueue;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.routing.ShardMap;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardMemory;
import io.awp.internal.shard.ShardRig;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * A pool's shards, workers and event loops with no threads and no supervisor, for one stress sample. The actors run the
 * loops. Worker {@code i} starts on loop {@code i}, and logs what it is handed.
 */
public final class WorkerRig {
    /** What a worker logs when its key is retired. */
    static final int RETIRED = 9;

    /** A wait this long is taken to be for ever. */
    static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Gives all samples one notifier and one log, which are costly to make. Nothing is delivered. */
    private static final PoolContext SHARED =
            PoolContext.of(config(RingMode.MPSC, 1, started -> frame -> {}), keys(1, false), () -> {
                throw new AssertionError("a rig has no pool");
            });

    /** The first shard, and its producers' side, worker and loop. */
    public final Shard shard;

    public final ShardRig producers;
    final Worker worker;
    final EventLoop loop;

    final WorkerGroup group;
    final List<WorkerThread> threads;
    private final Runnable inHandler;

    /** Plain, as a handler's own state would be. */
    private final int[] logs;

    public WorkerRig(RingMode mode) {
        this(mode, 1, () -> {});
    }

    /** The first worker runs {@code inHandler} in each call of its handler. */
    WorkerRig(RingMode mode, int workers, Runnable inHandler) {
        this(mode, workers, inHandler, false);
    }

    /** Returns a rig whose producers' key is conflated. */
    public static WorkerRig conflating() {
        return new WorkerRig(RingMode.MPSC, 1, () -> {}, true);
    }

    private WorkerRig(RingMode mode, int workers, Runnable inHandler, boolean conflates) {
        this.inHandler = inHandler;
        this.logs = new int[workers];
        PoolConfig config = config(mode, workers, started -> new LoggingHandler(started.index()));
        KeyTable keys = keys(workers, conflates);
        ClaimRegistry claims = new ClaimRegistry();
        List<Shard> shards = IntStream.range(0, workers)
                .mapToObj(i -> new Shard(config, i, claims, ShardMemory.DIRECT))
                .toList();
        WorkerGroup made = new WorkerGroup(
                new PoolContext(config, keys, SHARED.notifier(), SHARED.log(), (frame, error) -> {}, SHARED.pool()),
                shards);
        if (conflates) {
            ConflationQueue.install(made, 1);
        }
        group = made;
        threads = IntStream.range(0, workers)
                .mapToObj(i -> new WorkerThread(made, i))
                .toList();
        List<EventLoop> loops = threads.stream().map(WorkerThread::loop).toList();
        group.populate(loops);
        shard = shards.get(0);
        producers = new ShardRig(shard, keys);
        worker = group.workers().get(0);
        loop = loops.get(0);
        for (EventLoop each : loops) {
            // A loop begins inside the call that stands for its thread's start.
            each.calls().leave(each.calls().ticket());
            group.refresh(each);
            each.startOnCaller();
        }
    }

    private static PoolConfig config(RingMode mode, int workers, HandlerFactory handlers) {
        long never = PoolConfig.NEVER;
        // No thread starts, so none is pinned. With a core for each, the loops park and never nap, on any machine.
        Pinning coreEach = new Pinning(IntStream.range(0, workers).boxed().toList(), false, false, null);
        return new PoolConfig(
                "stress",
                false,
                PoolConfig.Purpose.WARM_UP,
                new Layout(workers, 1, workers, 0),
                new PoolConfig.Rings(mode, ShardRig.CAPACITY, false, Timing.OFF, workers),
                new PoolConfig.Callbacks(handlers, null, null, ErrorPolicy.CONTINUE, event -> {}, never, never, null),
                new PoolConfig.Threading(Waiting.PARKING, coreEach, null, false),
                new PoolConfig.Supervision(false, never, never, never, StallPolicy.RESTART, 0, never, 0),
                never);
    }

    /** A key's symbol is the number of its shard. */
    private static KeyTable keys(int shards, boolean conflates) {
        Router bySymbol = (feed, symbol, count) -> Integer.parseInt(symbol.toString());
        return new KeyTable(
                new ShardMap(shards, 0, Set.of(), bySymbol), shards, conflates ? Set.of(ShardRig.FEED) : Set.of());
    }

    private final class LoggingHandler implements FrameHandler {
        private final int index;

        LoggingHandler(int index) {
            this.index = index;
        }

        @Override
        public void onFrame(Frame frame) {
            int logged = 10 * logs[index] + frame.getByte(0);
            if (index == 0) {
                inHandler.run();
            }
            logs[index] = logged;
        }

        @Override
        public void onKeyRetired(Key key) {
            logs[index] = 10 * logs[index] + RETIRED;
        }
    }

    /** The tags that the first worker has handled, as the digits of a number. */
    public int log() {
        return log(0);
    }

    int log(int index) {
        return logs[index];
    }

    /** Gives the first loop's workers a turn, on the calling thread. */
    public void turn() {
        loop.poll(() -> false);
    }

    /** Gives turns until the first worker has nothing to do. */
    public void catchUp() {
        while (!worker.instance().hasEnded()
                && (worker.hasBacklog() || worker.ring().canAdvance())) {
            turn();
        }
    }

    /** Takes turns until the first worker has stopped. Its shard must be closed. */
    public void drain() {
        while (!worker.instance().hasEnded()) {
            turn();
        }
    }

    /** Makes the calling thread the first loop's, with no unpark left over from an earlier sample. */
    void adoptLoop() {
        loop.moveToCaller();
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        loop.readClock();
    }

    /** Idles and takes turns, with real parks. The other actor must call {@link #sleepsThrough}. */
    void serveUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            loop.idler().idle();
            turn();
        }
    }

    /**
     * Watches {@link #serveUntil}, after the caller has done all that should wake the worker. Returns whether it parked with
     * no timer and no wake-up instead. Either way the worker is unparked, so that the sample ends.
     */
    boolean sleepsThrough(BooleanSupplier done) {
        boolean woken = shard.counters().wakeups() > 0;
        long began = System.nanoTime();
        boolean asleep = false;
        while (!asleep && !done.getAsBoolean()) {
            boolean stuck = (!woken && loop.isParked() && loop.thread().getState() == Thread.State.WAITING)
                    || System.nanoTime() - began > PATIENCE_NANOS;
            // Asked again, as the thread may be parked in the next sample by now.
            asleep = stuck && !done.getAsBoolean();
        }
        LockSupport.unpark(loop.thread());
        return asleep;
    }
}
