package io.awp.internal.dispatch;

import io.awp.Key;
import io.awp.internal.event.Activity;
import io.awp.internal.ring.Region;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.shard.UrgentTasks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Yields a shard's {@link UrgentTasks}. */
final class UrgentSource implements Source {
    private final UrgentTasks tasks;
    private final ShardFlags flags;

    private FrameView frame = new FrameView(Region.EMPTY, null);

    UrgentSource(Shard shard) {
        this.tasks = shard.urgentTasks();
        this.flags = shard.flags();
    }

    @Override
    public int poll(Invoker invoker, int limit) {
        int calls = 0;
        // What was accepted after a move was asked for is left to the next thread, so the invoker is asked second.
        while (calls < limit
                && hasWork()
                && invoker.mayCall()
                && tasks.showFirst(frame)
                && invoker.deliver(frame, invoker.callOf(Activity.URGENT_TASK))) {
            tasks.removeFirst();
            frame.end();
            frame.setTask(null);
            calls++;
        }
        return calls;
    }

    @Override
    public boolean hasWork() {
        return flags.has(ShardFlags.URGENT);
    }

    @Override
    public boolean isDrained() {
        return !hasWork();
    }

    @Override
    public void callLost(Activity call, @Nullable Key key, boolean abandoned) {
        if (frame.isDetached()) {
            tasks.removeFirst();
            frame = new FrameView(Region.EMPTY, null);
        }
    }

    @Override
    public void listLeftOver(List<FrameView> left) {
        tasks.listLeftOver(left);
    }

    @Override
    public long submitted() {
        return tasks.submitted();
    }
}
