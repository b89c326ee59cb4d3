package io.awp.stress;

import io.awp.Key;
import io.awp.KeyContext;
import io.awp.stress.IsolationLedger.Entry;
import io.awp.stress.IsolationLedger.Lane;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The calls of one key of an {@link Isolation}, kept apart from its handler so that it outlives a handler that is lost. */
final class KeyHistory {
    /** What one producer sends by one lane keeps its order. */
    private record Stream(int producer, Lane lane) {}

    private static final int UNUSED_TIMER = 63;

    private final Key key;
    private final Violations violations;
    private final Map<Stream, Entry> newest = new HashMap<>();
    private final Map<Integer, Long> deadlines = new HashMap<>();
    private @Nullable KeyContext context;
    private @Nullable String running;
    private @Nullable Long latestFired;
    private int handlers;
    private int frames;
    private boolean retired;
    private long conflatedAccepted;
    private long conflatedSeen;

    KeyHistory(Key key, Violations violations) {
        this.key = key;
        this.violations = violations;
    }

    synchronized void enter(String call) {
        if (running != null) {
            violations.add(call + " of " + key + " overlaps " + running);
        }
        if (retired) {
            violations.add(call + " of " + key + " came after its retirement");
        }
        running = call;
    }

    synchronized void leave() {
        if (Thread.interrupted()) {
            violations.add(running + " of " + key + " was interrupted");
        }
        running = null;
    }

    synchronized void handlerMade(KeyContext made) {
        context = made;
        if (++handlers > 1) {
            violations.add(key + " lost its handler");
        }
    }

    /** Notes that a frame has failed its shard. A handler that was made for it goes with it, unless the call was isolated. */
    synchronized void frameFailedShard() {
        try {
            if (context != null && frames == 1) {
                context.cancel(UNUSED_TIMER);
            }
        } catch (IllegalStateException handlerHasGone) {
            handlers = 0;
            frames = 0;
            deadlines.clear();
        }
    }

    /** Notes a frame, given how many the handler remembers before it. */
    synchronized void frameCounted(int remembered) {
        if (remembered != frames++) {
            violations.add("the handler of " + key + " remembers " + remembered + " of " + (frames - 1) + " frames");
        }
    }

    /** Notes that an entry's call begins, for the first time or again. */
    synchronized void begun(Entry entry) {
        expectNotOvertaken(entry);
        newest.put(new Stream(entry.producer, entry.lane), entry);
        if (entry.lane == Lane.RING && latestFired != null && entry.wasAcceptedBefore(latestFired)) {
            violations.add(entry + " came after a timer, but was accepted before its deadline");
        }
    }

    synchronized void expectNotOvertaken(Entry entry) {
        Entry last = newest.get(new Stream(entry.producer, entry.lane));
        if (entry.producer != IsolationLedger.HANDLERS && last != null && last.id > entry.id) {
            violations.add(entry + " was overtaken by " + last);
        }
    }

    synchronized void timerSet(int timer, long deadlineNanos) {
        deadlines.put(timer, deadlineNanos);
    }

    synchronized void timerCancelled(int timer) {
        deadlines.remove(timer);
    }

    synchronized void timerFired(int timer, long deadlineNanos) {
        Long expected = deadlines.remove(timer);
        if (expected == null || expected != deadlineNanos) {
            violations.add("timer " + timer + " of " + key + " fired for a deadline that is not set");
        } else if (System.nanoTime() - deadlineNanos < 0) {
            violations.add("timer " + timer + " of " + key + " fired early");
        }
        if (latestFired == null || deadlineNanos - latestFired > 0) {
            latestFired = deadlineNanos;
        }
    }

    synchronized void retired() {
        retired = true;
        deadlines.clear();
    }

    /** Whether it is in no call, and waits for neither a timer nor its retirement. */
    synchronized boolean isAtRest() {
        return running == null && deadlines.isEmpty() && (retired || handlers == 0 || !key.isRetired());
    }

    synchronized void conflatedFrameAccepted() {
        conflatedAccepted++;
    }

    /** A conflated frame's sequence counts all of its key's, so it tells whether the last one has been seen. */
    synchronized void conflatedFrameSeen(long sequence) {
        conflatedSeen = Math.max(conflatedSeen, sequence + 1);
    }

    synchronized void audit() {
        violations.expect("the place of the last frame seen of " + key, conflatedSeen, conflatedAccepted);
    }

    @Override
    public synchronized String toString() {
        return key + " with timers " + deadlines.keySet() + (running == null ? "" : ", in " + running);
    }
}
