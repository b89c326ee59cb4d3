package io.awp.internal.keyed;

import io.awp.Key;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.WorkerContext;
import io.awp.internal.dispatch.CallObserver;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerInstance;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** A {@link KeyContext}: one handler of one key, with its timers. */
public final class KeyState implements KeyContext {
    static final int MAX_TIMER = 63;

    private final KeyedWorker owner;
    private final Key key;
    private final StartReason reason;

    @Nullable
    KeyHandler handler;

    /** Why the key's next handler will have been made. */
    StartReason nextReason;

    /** Its place in its worker's list of live states, or -1. */
    int index = -1;

    /** The timers that it has used, which are few, in a list. */
    private @Nullable KeyTimer timers;

    /** The worker's instance when the key lost this handler, if it has. */
    private volatile @Nullable WorkerInstance endedIn;

    KeyState(KeyedWorker owner, Key key, StartReason reason) {
        this.owner = owner;
        this.key = key;
        this.reason = reason;
        this.nextReason = reason;
    }

    @Override
    public void schedule(int timer, long deadlineNanos) {
        set(timer, true, deadlineNanos);
    }

    @Override
    public void cancel(int timer) {
        set(timer, false, 0);
    }

    private void set(int timer, boolean armed, long deadlineNanos) {
        if (timer < 0 || timer > MAX_TIMER) {
            throw new IllegalArgumentException("timer is " + timer + ", but must be from 0 to " + MAX_TIMER);
        }
        if (endedIn != null) {
            throw new IllegalStateException(
                    "key " + key + " has lost this handler, or is retired, so it has no timers");
        }
        WorkerInstance instance = owner.worker().instance();
        if (!instance.tryBeginStep()) {
            owner.changeLater(() -> apply(timer, armed, deadlineNanos));
            return;
        }
        try {
            apply(timer, armed, deadlineNanos);
        } finally {
            instance.endStep();
        }
    }

    public @Nullable KeyHandler handler() {
        return handler;
    }

    /** Writes the timers that are set, by number, and if asked, their places among equal deadlines. */
    public void saveTimers(DataOutput out, boolean withOrder) throws IOException {
        for (int number = 0; timers != null && number <= MAX_TIMER; number++) {
            KeyTimer timer = find(number);
            if (timer != null && timer.armed) {
                out.writeByte(timer.number);
                out.writeLong(timer.deadline);
                out.writeLong(withOrder ? timer.order : 0);
            }
        }
        out.writeByte(-1);
    }

    /** Sets exactly the timers that were saved, whatever the handler has set since it was made. */
    public void restoreTimers(DataInput in) throws IOException {
        for (KeyTimer timer = timers; timer != null; timer = timer.next) {
            owner.timers().disarm(timer);
        }
        for (int number = in.readByte(); number >= 0; number = in.readByte()) {
            long deadline = in.readLong();
            apply(number, true, deadline);
            owner.timers().reorder(Objects.requireNonNull(find(number)), in.readLong());
        }
    }

    void disarm(int number) {
        apply(number, false, 0);
    }

    private void apply(int timer, boolean armed, long deadlineNanos) {
        KeyTimer found = find(timer);
        if (armed && endedIn == null) {
            if (found == null) {
                found = new KeyTimer(this, timer, timers);
                owner.timers().register();
                timers = found;
            }
            owner.timers().schedule(found, deadlineNanos);
        } else if (found != null) {
            found.armed = false;
        }
    }

    private @Nullable KeyTimer find(int number) {
        KeyTimer timer = timers;
        while (timer != null && timer.number != number) {
            timer = timer.next;
        }
        return timer;
    }

    /** Drops the handler and its timers. It allocates nothing. */
    void end(TimerHeap heap, WorkerInstance instance, StartReason next) {
        for (KeyTimer timer = timers; timer != null; timer = timer.next) {
            heap.unregister(timer);
        }
        timers = null;
        handler = null;
        nextReason = next;
        endedIn = instance;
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
        // The latest first: a replacement comes only after the end has been noted.
        WorkerInstance latest = owner.worker().instance();
        WorkerInstance ended = endedIn;
        return ended != null ? ended : latest;
    }

    @Override
    public long nanoTime() {
        Worker worker = owner.worker();
        NanoClock clock = worker.context().config().callbacks().clock();
        long now = clock == null ? System.nanoTime() + worker.clockOffset() : clock.nanoTime();
        CallObserver observer = worker.invoker().observer();
        WorkerInstance instance = worker.instance();
        // Only the worker's own calls are replayed, so another thread's reading is not observed.
        if (observer == null || !instance.tryBeginStep()) {
            return now;
        }
        try {
            return observer.clockRead(now);
        } finally {
            instance.endStep();
        }
    }

    @Override
    public String toString() {
        return "context of " + key;
    }
}
