package io.awp.journal;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.HandlerFactory;
import io.awp.Key;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.WorkerContext;
import io.awp.testing.Payloads;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Handlers that write down each call with all that it could see, for each shard. A replay must write the same. */
final class Transcript {
    private final Map<Integer, List<String>> lines = new ConcurrentHashMap<>();

    void add(int shard, String line) {
        lines.computeIfAbsent(shard, unused -> Collections.synchronizedList(new ArrayList<>()))
                .add(line);
    }

    Map<Integer, List<String>> byShard() {
        return lines;
    }

    List<String> of(int shard) {
        return List.copyOf(lines.getOrDefault(shard, List.of()));
    }

    static String describe(Key key) {
        return key + " id " + key.id() + " shard " + key.shard() + " hash " + key.hash() + " routed " + key.isRouted();
    }

    static String describe(Frame frame) {
        return "frame " + frame.sequence() + " of " + describe(frame.key()) + " flags " + frame.flags() + " payload "
                + Payloads.idOf(frame) + " crc " + frame.crc32c();
    }

    /** Returns a factory whose handlers write down every hook, and pass each frame on afterwards. */
    HandlerFactory handlers(FrameHandler then) {
        return worker -> {
            int shard = worker.shard();
            add(shard, "factory " + worker.index() + " " + worker.startReason());
            return new FrameHandler() {
                @Override
                public void onFrame(Frame frame) throws Exception {
                    add(shard, describe(frame));
                    then.onFrame(frame);
                }

                @Override
                public void onStart(WorkerContext started) {
                    add(shard, "start " + (started == worker));
                }

                @Override
                public void onBatchEnd() {
                    add(shard, "batch end");
                }

                @Override
                public void onTick(long nowNanos) {
                    add(shard, "tick " + nowNanos);
                }

                @Override
                public void onKeyRetired(Key key) {
                    add(shard, "retired " + describe(key) + " " + key.isRetired());
                }

                @Override
                public void onStop(WorkerContext stopped) {
                    if (!stopped.isAbandoned()) {
                        add(shard, "stop");
                    }
                }
            };
        };
    }

    /** The same for each key. A handler reads the clock in every call, and has a timer due 20 microseconds after each frame. */
    Function<KeyContext, KeyHandler> keyHandlers(FrameHandler then) {
        return context -> {
            int shard = context.worker().shard();
            add(
                    shard,
                    "handler for " + describe(context.key()) + " " + context.startReason() + " at "
                            + context.nanoTime());
            return new KeyHandler() {
                private int frames;

                @Override
                public void onFrame(Frame frame) throws Exception {
                    long now = context.nanoTime();
                    add(
                            shard,
                            describe(frame) + " number " + ++frames + " at " + now + " "
                                    + (frame.key() == context.key()));
                    context.schedule(frames % 3, now + 20_000);
                    then.onFrame(frame);
                }

                @Override
                public void onTimer(int timer, long deadlineNanos) {
                    add(
                            shard,
                            "timer " + timer + " of " + context.key() + " due " + deadlineNanos + " at "
                                    + context.nanoTime());
                }

                @Override
                public void onRetired() {
                    add(shard, "retired " + context.key() + " after " + frames + " at " + context.nanoTime());
                }
            };
        };
    }
}
