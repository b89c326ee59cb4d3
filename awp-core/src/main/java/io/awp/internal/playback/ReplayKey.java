package io.awp.internal.playback;

import io.awp.Key;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.WorkerContext;
import io.awp.internal.keyed.KeyState;
import org.jspecify.annotations.Nullable;

/** A {@link KeyContext} in a replay. Scheduling only refuses what it refused then, as the journal says which timers fired. */
public final class ReplayKey implements KeyContext {
    private final ShardReplay shard;
    private final Key key;
    private final StartReason reason;
    private @Nullable WorkerContext endedIn;

    @Nullable
    KeyHandler handler;

    StartReason nextReason;

    ReplayKey(ShardReplay shard, Key key, StartReason reason) {
        this.shard = shard;
        this.key = key;
        this.reason = reason;
        this.nextReason = reason;
    }

    void end(StartReason next) {
        handler = null;
        nextReason = next;
        endedIn = shard.worker();
    }

    @Override
    public Key key() {
        return key;
    }

    @Override
    public StartReason startReason() {
        return reason;
    }

    @Override
    public WorkerContext worker() {
        return endedIn != null ? endedIn : shard.worker();
    }

    @Override
    public long nanoTime() {
        return shard.readClock();
    }

    @Override
    public void schedule(int timer, long deadlineNanos) {
        KeyState.requireTimer(key, timer, endedIn != null);
    }

    @Override
    public void cancel(int timer) {
        KeyState.requireTimer(key, timer, endedIn != null);
    }

    @Override
    public String toString() {
        return "context of " + key;
    }
}
