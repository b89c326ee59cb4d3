package io.awp.bench.probe;

import io.awp.Frame;
import io.awp.Key;
import io.awp.KeyHandler;
import io.awp.Stateful;
import io.awp.WorkerPool;
import io.awp.bench.report.Figure;
import io.awp.bench.report.Spread;
import io.awp.bench.turn.Job;
import io.awp.bench.work.RecordingPlace;
import io.awp.bench.work.Workload;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * How long a snapshot holds its shard, as the gap between the frames before and after it, and how much memory it keeps alive by
 * the time that it saves its last key.
 */
public record SnapshotHold(RecordingPlace place, int keys, int stateBytes, int rounds) implements Job<List<Figure>> {
    /** More journal than any measurement writes, so that only the snapshots that it asks for are taken. */
    static final long NEVER = 1L << 40;

    private static final long FRAME_GAP_NANOS = 50_000;

    @Override
    public List<Figure> run() {
        Watch watch = new Watch(keys, new byte[stateBytes]);
        try (WorkerPool pool = WorkerPool.builder()
                .workers(1)
                .resumeFrom(place.newRun())
                .snapshotEvery(NEVER)
                .handlerPerKey(key -> watch.new Handler())
                .start()) {
            for (int key = 0; key < keys; key++) {
                pool.submit(Workload.FEED, Workload.symbol(key), new byte[Long.BYTES]);
            }
            awaitHandled(pool);
            double first = holdMillis(pool, watch);
            Spread later = Spread.of(IntStream.range(0, rounds).mapToDouble(round -> holdMillis(pool, watch)));
            long before = Footprint.keptBytes();
            watch.weighs = true;
            pool.snapshot();
            watch.weighs = false;
            String name = stateBytes + " bytes a key: ";
            return List.of(
                    Figure.of(name + "the first holds the shard, ms", first, 0).asDetail(),
                    Figure.of(name + "a snapshot holds the shard, ms", later, 0),
                    Figure.of(name + "memory that it keeps meanwhile, KiB", (watch.keptBytes - before) / 1024));
        }
    }

    private static double holdMillis(WorkerPool pool, Watch watch) {
        Key key = pool.key(Workload.FEED, Workload.symbol(0));
        byte[] bytes = new byte[Long.BYTES];
        pool.submit(key, bytes);
        awaitHandled(pool);
        CompletableFuture<?> snapshot = CompletableFuture.runAsync(pool::snapshot);
        while (!snapshot.isDone()) {
            LockSupport.parkNanos(FRAME_GAP_NANOS);
            pool.submit(key, bytes);
        }
        snapshot.join();
        pool.submit(key, bytes);
        awaitHandled(pool);
        return watch.heldNanos / 1e6;
    }

    private static void awaitHandled(WorkerPool pool) {
        if (!pool.awaitHandled(Duration.ofMinutes(1))) {
            throw new IllegalStateException("the pool has not handled its frames");
        }
    }

    /** What the one worker sees, across all its keys. */
    private static final class Watch {
        private final int keys;
        private final byte[] state;
        private long saves;
        private boolean saved;
        private long lastFrameNanos;
        volatile boolean weighs;
        volatile long heldNanos;
        volatile long keptBytes;

        Watch(int keys, byte[] state) {
            this.keys = keys;
            this.state = state;
        }

        final class Handler implements KeyHandler, Stateful {
            private final byte[] own = state.clone();

            @Override
            public void onFrame(Frame frame) {
                long now = System.nanoTime();
                if (saved) {
                    heldNanos = now - lastFrameNanos;
                    saved = false;
                }
                lastFrameNanos = now;
            }

            @Override
            public void save(DataOutput out) throws IOException {
                out.write(own);
                saved = true;
                if (++saves % keys == 0 && weighs) {
                    keptBytes = Footprint.keptBytes();
                }
            }

            @Override
            public void restore(DataInput in) throws IOException {
                in.readFully(own);
            }
        }
    }
}
