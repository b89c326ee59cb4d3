package io.awp.internal.playback;

import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.internal.recording.Records;

/** A {@link WorkerContext} in a replay. A recorded pool has one worker for each shard. */
public final class ReplayWorker implements WorkerContext {
    private final Replay replay;
    private final int shard;
    private final StartReason reason;
    private volatile boolean abandoned;

    ReplayWorker(Replay replay, int shard, int recordedReason) {
        this.replay = replay;
        this.shard = shard;
        this.reason = startReasonOf(recordedReason);
    }

    static StartReason startReasonOf(int detail) {
        return switch (detail) {
            case Records.AFTER_ERROR -> StartReason.AFTER_ERROR;
            case Records.AFTER_STALL -> StartReason.AFTER_STALL;
            default -> StartReason.POOL_START;
        };
    }

    void abandon() {
        abandoned = true;
    }

    @Override
    public WorkerPool pool() {
        return replay.pool();
    }

    @Override
    public int index() {
        return shard;
    }

    @Override
    public int shard() {
        return shard;
    }

    @Override
    public StartReason startReason() {
        return reason;
    }

    @Override
    public boolean isAbandoned() {
        return abandoned;
    }

    @Override
    public boolean isWarmUp() {
        return false;
    }

    @Override
    public boolean isReplay() {
        return true;
    }

    @Override
    public String toString() {
        return "worker " + shard + " of a replay";
    }
}
