package io.awp.internal.replay;

import io.awp.ErrorHandler;
import io.awp.WorkerPool;
import io.awp.internal.dispatch.EventLoop;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.playback.FrameCopy;
import io.awp.internal.playback.JournalCursor;
import io.awp.internal.playback.JournalSource;
import io.awp.internal.playback.LookAhead;
import io.awp.internal.playback.RecordedKeys;
import io.awp.internal.playback.RunFiles;
import io.awp.internal.playback.Segments;
import io.awp.internal.pool.PoolBuilder;
import io.awp.internal.pool.PoolFactory;
import io.awp.internal.recording.RunFormat;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * One replay of some shards, on the real workers of a threadless pool, each with a {@link JournalSource}. They take turns in
 * the order of the times that their hooks and key names carry. A frame has none, so it goes with the next record that has,
 * such as its batch's end. An id's retirement on one shard thus comes before its next key's first frame on another, as state
 * that is indexed by id needs.
 */
final class Replay {
    private final RunFiles files;
    private final List<Segments> allShards;
    private final RecordedKeys keys;
    private final WorkerGroup group;
    private final @Nullable ErrorHandler errorHandler;
    private @Nullable JournalSource running;
    private @Nullable StandInPool pool;

    @SuppressWarnings("NullAway") // The workers only keep the references.
    Replay(RecordedRun run, PoolBuilder handlers) {
        this.files = run.files;
        this.allShards = run.segments();
        this.keys = new RecordedKeys(files);
        this.errorHandler = handlers.errorHandler();
        this.group = PoolFactory.assembleReplay(
                handlers,
                files.poolName,
                files.shards,
                keys.table,
                errorHandler != null ? errorHandler : (frame, error) -> {},
                () -> running == null ? 0 : running.lastReading(),
                this::pool);
    }

    void run(List<Segments> shards, long lastSequence) {
        EventLoop loop = group.populateOnCaller();
        FrameCopy copy = new FrameCopy();
        PriorityQueue<JournalSource> waiting = new PriorityQueue<>(Comparator.comparingLong(JournalSource::turnEnd)
                .thenComparingInt(source -> source.worker().index()));
        for (Segments segments : shards) {
            Worker worker = group.workers().get(segments.shard());
            JournalSource source = new JournalSource(
                    worker,
                    new JournalCursor(segments, segments.first(), keys),
                    copy,
                    shards.size() == 1 ? null : new LookAhead(segments),
                    segments.first() > 0 || files.has(RunFormat.RESUMES),
                    lastSequence,
                    errorHandler != null);
            worker.playOnly(source);
            worker.invoker().observeWith(source);
            waiting.add(source);
        }
        try {
            while (!waiting.isEmpty()) {
                JournalSource source = waiting.remove();
                running = source;
                loop.turn(source.worker());
                if (source.hasWork()) {
                    waiting.add(source);
                }
            }
        } finally {
            if (pool != null) {
                pool.halt(Duration.ZERO);
            }
        }
    }

    /** It is made on demand, as it has rings of the recorded size. */
    private synchronized WorkerPool pool() {
        if (pool == null) {
            pool = StandInPool.start(
                    files, keys, new ComingKeys(allShards), () -> running == null ? Long.MIN_VALUE : running.now());
        }
        return pool;
    }
}
