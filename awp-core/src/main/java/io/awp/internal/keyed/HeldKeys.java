package io.awp.internal.keyed;

import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.internal.dispatch.Invoker;
import io.awp.internal.dispatch.Isolator;
import io.awp.internal.dispatch.Source;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.event.Activity;
import io.awp.internal.ring.Header;
import io.awp.internal.routing.ShardMap;
import io.awp.internal.shard.FrameCopies;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.UrgentTasks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's keys that are stuck in a call, and all that has come for them since.
 *
 * <p>While a key is held, its ring frames and tasks are copied here, its conflated frames stay pending, and its due timers
 * are set aside. Its call runs on a thread that no longer owns the worker. That thread touches only its own {@link Hold}: it
 * leaves its changes of timers there, and last its outcome, with a volatile write. The worker then applies those, delivers
 * the copies in order, and only after that lets the key go. So the key's calls never overlap, and each sees the last one's
 * writes.
 */
final class HeldKeys implements Source, Isolator {
    private record Held(Activity call, FrameView frame) {}

    /** One key that is held, with those of its {@linkplain ShardMap#groupOf group}. */
    private static final class Hold {
        final Object group;
        final ArrayDeque<Held> urgent = new ArrayDeque<>();
        final ArrayDeque<Held> frames = new ArrayDeque<>();
        final List<KeyTimer> timers = new ArrayList<>();

        /** The call that is stuck, or that has returned and has yet to be counted. */
        @Nullable
        Call call;

        Hold(Object group) {
            this.group = group;
        }

        boolean isStuck() {
            return call != null && !call.returned;
        }
    }

    /** A call that its worker has gone on without. Its thread writes the last three fields. */
    private static final class Call {
        final Key key;
        final Activity activity;
        final @Nullable FrameView frame;
        final long beganNanos;
        final List<Runnable> changes = new ArrayList<>();

        @Nullable
        Throwable thrown;

        volatile boolean returned;

        Call(Key key, Activity activity, @Nullable FrameView frame, long beganNanos) {
            this.key = key;
            this.activity = activity;
            this.frame = frame;

            this.beganNanos = beganNanos;
        }
    }

    private final Worker worker;
    private final TimerHeap timers;
    private final long limitBytes;
    private final ShardMap routing;
    private final Map<Object, Hold> holds = new LinkedHashMap<>();

    /** The calls that have not returned, for their own threads to find. */
    private final Map<Thread, Call> running = new ConcurrentHashMap<>();

    private volatile boolean holding;
    private FrameCopies copies = new FrameCopies();
    private long heldBytes;

    /** The copy that is being delivered. */
    private @Nullable FrameView delivering;

    HeldKeys(Worker worker, TimerHeap timers) {
        this.worker = worker;
        this.timers = timers;
        this.routing = worker.context().keys().shardMap();
        this.limitBytes = worker.context().config().rings().capacity();
    }

    @Override
    public Consumer<@Nullable Throwable> isolate(
            Key key, Activity activity, @Nullable FrameView frame, Thread thread, long lastedNanos) {
        Hold hold = holds.computeIfAbsent(routing.groupOf(key), Hold::new);
        if (frame != null && frame == delivering) {
            remove(hold, frame);
        }
        Call call = new Call(key, activity, frame, System.nanoTime() - lastedNanos);
        if (frame != null) {
            call.changes.add(worker.withdrawEmits());
        }
        hold.call = call;
        running.put(thread, call);
        holding = true;
        worker.invoker().divertTo(this);
        return thrown -> {
            running.remove(thread);
            call.thrown = thrown;
            call.returned = true;
            worker.shard().wakeWorkers();
        };
    }

    @Override
    public boolean defer(Runnable change) {
        Call call = running.get(Thread.currentThread());
        return call != null && call.changes.add(change);
    }

    /** Takes a due timer of a held key, which is no longer in the heap, until the key is let go. */
    void setAside(KeyTimer timer) {
        timer.armed = true;
        Objects.requireNonNull(holds.get(routing.groupOf(timer.state.key())))
                .timers
                .add(timer);
    }

    @Override
    public boolean holds(Key key) {
        return holding && holds.containsKey(routing.groupOf(key));
    }

    @Override
    public Verdict admit(Activity call, FrameView frame) {
        if (frame == delivering) {
            return Verdict.PASS;
        }
        Key key = frame.key();
        Hold hold = holds.get(routing.groupOf(key));
        if (hold == null) {
            boolean followsAll = !key.isRouted() && (call == Activity.FRAME || call == Activity.TASK);
            return followsAll ? Verdict.WAIT : Verdict.PASS;
        }
        long word = frame.commitWord();
        boolean urgent = call == Activity.URGENT_TASK;
        // Once the call has returned, the ring waits for the copies to be delivered, so that they come to an end.
        if (!urgent && (!hold.isStuck() || heldBytes + Header.span(word) > limitBytes)) {
            return Verdict.WAIT;
        }
        if (urgent && hold.urgent.size() >= UrgentTasks.CAPACITY) {
            return Verdict.WAIT;
        }
        FrameView copy = urgent
                ? frame.copy()
                : copies.copy(frame.region(), frame.position(), word, frame.sequence(), key, frame.taskOrNull());
        (urgent ? hold.urgent : hold.frames).add(new Held(call, copy));
        heldBytes += Header.span(word);
        return Verdict.HELD;
    }

    @Override
    public int poll(Invoker invoker, int limit) {
        int steps = 0;
        for (Hold hold; steps < limit && (hold = firstReturned()) != null && invoker.mayCall(); steps++) {
            if (hold.call != null) {
                conclude(hold, hold.call, invoker);
            } else if (!hold.urgent.isEmpty() || !hold.frames.isEmpty()) {
                deliver(hold, hold.urgent.isEmpty() ? hold.frames.element() : hold.urgent.element(), invoker);
            } else {
                letGo(hold, invoker);
            }
        }
        return steps;
    }

    private @Nullable Hold firstReturned() {
        return holding
                ? holds.values().stream()
                        .filter(hold -> !hold.isStuck())
                        .findFirst()
                        .orElse(null)
                : null;
    }

    private void conclude(Hold hold, Call call, Invoker invoker) {
        hold.call = null;
        call.changes.forEach(Runnable::run);
        worker.context()
                .notifier()
                .post(worker.event(PoolEvent.Kind.RECOVERY).lasting(System.nanoTime() - call.beganNanos));
        FrameView frame = call.frame;
        if (frame == null) {
            // These are no frame's emits, so the next frame's failure must leave them.
            worker.keepEmits();
            if (call.thrown != null) {
                invoker.hookFailed(call.activity, call.key, call.thrown);
            }
            return;
        }
        // It is first in the queue until it is counted, as a failure may keep it there.
        (call.activity == Activity.URGENT_TASK ? hold.urgent : hold.frames).addFirst(new Held(call.activity, frame));
        heldBytes += Header.span(frame.commitWord());
        if (invoker.conclude(frame, invoker.callOf(call.activity), call.thrown)) {
            remove(hold, frame);
            frame.end();
        }
    }

    private void deliver(Hold hold, Held next, Invoker invoker) {
        delivering = next.frame;
        if (invoker.deliver(next.frame, invoker.callOf(next.call))) {
            remove(hold, next.frame);
            next.frame.end();
        }
    }

    private void remove(Hold hold, FrameView first) {
        (!hold.frames.isEmpty() && hold.frames.element().frame == first ? hold.frames : hold.urgent).remove();
        heldBytes -= Header.span(first.commitWord());
        delivering = null;
    }

    private void letGo(Hold hold, Invoker invoker) {
        for (KeyTimer timer : hold.timers) {
            if (timer.armed && timer.heapIndex == KeyTimer.NOT_IN_HEAP) {
                timers.schedule(timer, timer.deadline);
            }
        }
        holds.remove(hold.group);
        if (holds.isEmpty()) {
            copies = new FrameCopies();
            invoker.divertTo(null);
            holding = false;
        }
    }

    @Override
    public boolean hasWork() {
        return firstReturned() != null;
    }

    @Override
    public boolean letGoOf(Key retired) {
        return !holds(retired);
    }

    @Override
    public boolean isDrained() {
        return !holding;
    }

    @Override
    public BooleanSupplier mark() {
        return () -> !holding;
    }

    @Override
    public void callLost(Activity call, @Nullable Key key, boolean abandoned) {
        // A shutdown has given up on the call of a copy, and lists that frame itself.
        for (Hold hold : holds.values()) {
            for (ArrayDeque<Held> queue : List.of(hold.frames, hold.urgent)) {
                if (!queue.isEmpty() && queue.element().frame.isAbandoned()) {
                    remove(hold, queue.element().frame);
                }
            }
        }
    }

    @Override
    public void listLeftOver(List<FrameView> left) {
        for (Hold hold : holds.values()) {
            Call call = hold.call;
            if (call != null && call.frame != null) {
                if (call.returned && call.thrown == null) {
                    worker.invoker().conclude(call.frame, worker.invoker().callOf(call.activity), null);
                    hold.call = null;
                } else {
                    call.frame.abandon();
                    left.add(call.frame.copy());
                }
            }
            Stream.concat(hold.urgent.stream(), hold.frames.stream()).forEach(held -> left.add(held.frame.copy()));
        }
    }
}
