package io.awp.internal.replay;

import io.awp.Frame;
import io.awp.WorkerPool;
import io.awp.internal.concurrent.Text;
import io.awp.internal.playback.RunFiles;
import io.awp.internal.playback.Segments;
import io.awp.internal.playback.UnhandledKeys;
import io.awp.internal.pool.PoolBuilder;
import io.awp.internal.recording.RunFormat;
import io.awp.journal.Journal;
import io.awp.journal.ShardJournal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** A {@link Journal}. */
public final class RecordedRun implements Journal {
    final RunFiles files;
    final UnhandledKeys unhandledKeys;
    private final List<RecordedShard> shards;
    private boolean closed;

    @SuppressWarnings("NullAway") // The shards only keep the reference.
    public RecordedRun(Path directory) {
        this.files = RunFiles.ofEndedRun(directory);
        this.unhandledKeys = new UnhandledKeys(files);
        files.requireKeys();
        this.shards = IntStream.range(0, files.shards)
                .mapToObj(shard -> new RecordedShard(this, Segments.of(files, shard)))
                .toList();
    }

    @Override
    public String poolName() {
        return files.poolName;
    }

    @Override
    public Instant startedAt() {
        return files.startedAt;
    }

    @Override
    public Ending ending() {
        return files.has(RunFormat.CLEAN) ? Ending.CLEAN : files.has(RunFormat.ENDED) ? Ending.UNCLEAN : Ending.DIED;
    }

    @Override
    public boolean isCutShort() {
        return files.has(RunFormat.RECORDING_FAILED);
    }

    @Override
    public boolean knowsUnhandled() {
        return files.has(RunFormat.CLEAN) || !files.has(RunFormat.WENT_ON_UNRECORDED);
    }

    @Override
    public List<ShardJournal> shards() {
        return List.copyOf(shards);
    }

    @Override
    public Iterable<Frame> unhandled() {
        return new Concatenation<>(shards.stream().map(RecordedShard::unhandled).toList());
    }

    @Override
    public void replay(WorkerPool.Builder handlers) {
        requireOpen();
        for (RecordedShard shard : shards) {
            if (shard.isStartGone()) {
                throw new IllegalStateException("the start of the journal of shard " + shard.index()
                        + " is gone, so its replay would not be exact; replay each of shards() to use what is left,"
                        + (files.has(RunFormat.RESUMES)
                                ? " or resume from its snapshots"
                                : " and raise recordLimit to keep more"));
            }
        }
        new Replay(this, (PoolBuilder) handlers).run(segments(), Long.MAX_VALUE);
    }

    List<Segments> segments() {
        return shards.stream().map(shard -> shard.segments).toList();
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException(this + " is closed");
        }
    }

    @Override
    public void close() {
        closed = true;
    }

    @Override
    public String toString() {
        return "the journal of pool " + Text.escape(poolName());
    }
}
