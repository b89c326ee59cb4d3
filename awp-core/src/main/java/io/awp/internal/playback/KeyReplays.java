package io.awp.internal.playback;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** One shard's key handlers in a replay. They are made and lost as a running pool's are, and their timers are the journal's. */
final class KeyReplays implements FrameHandler {
    private final ShardReplay shard;
    private final Map<Key, ReplayKey> byKey = new HashMap<>();

    KeyReplays(ShardReplay shard) {
        this.shard = shard;
    }

    @Override
    public void onFrame(Frame frame) throws Exception {
        ReplayKey context = byKey.get(frame.key());
        KeyHandler handler = context == null ? null : context.handler;
        if (handler == null) {
            handler = create(frame.key(), context == null ? KeyContext.StartReason.FIRST_FRAME : context.nextReason);
        }
        handler.onFrame(frame);
    }

    private KeyHandler create(Key key, KeyContext.StartReason reason) {
        ReplayKey context = new ReplayKey(shard, key, reason);
        byKey.put(key, context);
        try {
            KeyHandler made =
                    Objects.requireNonNull(shard.replay().code.keyHandlers()).apply(context);
            context.handler = Objects.requireNonNull(made, "the factory of handlerPerKey returned null");
            return made;
        } finally {
            if (context.handler == null) {
                context.end(reason);
            }
        }
    }

    void onTimer(Key key, int timer, long deadlineNanos) {
        ReplayKey context = byKey.get(key);
        if (context != null && context.handler != null) {
            context.handler.onTimer(timer, deadlineNanos);
        }
    }

    @Override
    public void onKeyRetired(Key key) {
        ReplayKey context = byKey.remove(key);
        KeyHandler handler = context == null ? null : context.handler;
        if (context != null && handler != null) {
            context.end(KeyContext.StartReason.FIRST_FRAME);
            handler.onRetired();
        }
    }

    void drop(Key key, KeyContext.StartReason nextReason) {
        ReplayKey context = byKey.get(key);
        if (context != null) {
            context.end(nextReason);
        }
    }
}
