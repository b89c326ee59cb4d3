package io.awp.internal.playback;

import io.awp.WorkerPool;
import io.awp.internal.pool.PoolBuilder;
import io.awp.internal.pool.UserCode;
import io.awp.internal.worker.DetachedFrame;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * One replay of some shards. They take turns in the order of the times that their hooks and key names carry. A frame has none,
 * so it goes with the next record that has, such as its batch's end. An id's retirement on one shard thus comes before its next
 * key's first frame on another, as state that is indexed by id needs.
 */
final class Replay {
    final UserCode code;
    final RecordedKeys keys;
    final FrameCopy copy = new FrameCopy();
    final DetachedFrame frame = DetachedFrame.unbound();

    /** The time of the last record played that has one. */
    long now = Long.MIN_VALUE;

    private final RunFiles files;
    private final List<Segments> allShards;
    private final Thread thread = Thread.currentThread();
    private @Nullable ShardReplay running;
    private @Nullable StandInPool pool;

    Replay(RecordedRun run, PoolBuilder settings) {
        this.files = run.files;
        this.allShards = run.segments();
        this.code = settings.userCode();
        this.keys = new RecordedKeys(files);
    }

    void run(List<Segments> shards, long lastSequence) {
        PriorityQueue<ShardReplay> waiting =
                new PriorityQueue<>(Comparator.comparingLong(ShardReplay::time).thenComparingInt(ShardReplay::shard));
        shards.forEach(segments -> waiting.add(new ShardReplay(this, segments, lastSequence, shards.size() == 1)));
        try {
            for (running = waiting.poll(); running != null; running = waiting.poll()) {
                if (running.takeTurn()) {
                    waiting.add(running);
                }
            }
        } finally {
            running = null;
            frame.end();
            if (pool != null) {
                pool.halt(Duration.ZERO);
            }
        }
    }

    /** Whether the caller is in one of a shard's calls. */
    boolean isCallerIn(ShardReplay shard) {
        return Thread.currentThread() == thread && running == shard;
    }

    /** It is made on demand, as it has rings of the recorded size. */
    synchronized WorkerPool pool() {
        if (pool == null) {
            pool = StandInPool.start(files, keys, new ComingKeys(allShards), () -> now);
        }
        return pool;
    }

    /** Drops what the last call has submitted. */
    void emptyPool() {
        if (pool != null) {
            pool.empty();
        }
    }
}
