package io.awp.stress;

import io.awp.Frame;
import io.awp.Key;
import io.awp.PoolMetrics;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The fate of each frame and task of an {@link Isolation}. A frame's flags are the id of its entry. */
final class IsolationLedger {
    /** Stands for the producer of what handlers submit, which has no order. */
    static final int HANDLERS = -1;

    /** The way by which an entry reaches its worker. */
    enum Lane {
        RING,
        CONFLATED,
        URGENT
    }

    /** One frame or task. */
    final class Entry {
        final int id;
        final Key key;
        final int producer;
        final Lane lane;

        /** For a frame sent to all shards, how many entries its producer had put in this shard's ring before. */
        private final int follows;

        private boolean accepted;
        private long acceptedNanos;
        private int calls;
        private int throwsMade;
        private int throwsHeard;
        private boolean returned;
        private boolean reported;

        private Entry(int id, Key key, int producer, Lane lane) {
            this.id = id;
            this.key = key;
            this.producer = producer;
            this.lane = lane;
            this.follows = key.isRouted() ? 0 : sent.get(ring());
            entries.put(id, this);
        }

        private boolean isInOrderedRing() {
            return lane == Lane.RING && producer != HANDLERS;
        }

        private int ring() {
            return producer * isolation.workers() + key.shard();
        }

        void accepted() {
            synchronized (this) {
                accepted = true;
                acceptedNanos = System.nanoTime();
            }
            if (isInOrderedRing()) {
                sent.incrementAndGet(ring());
            } else if (lane == Lane.CONFLATED) {
                history(key).conflatedFrameAccepted();
            }
        }

        synchronized boolean wasAcceptedBefore(long nanos) {
            return accepted && acceptedNanos - nanos < 0;
        }

        /** Makes the entry's call, and notes how it ends. */
        void call(Runnable body) {
            KeyHistory history = history(key);
            history.enter("the call for entry " + id);
            history.begun(this);
            begin();
            boolean normally = false;
            try {
                body.run();
                normally = true;
            } finally {
                end(normally);
                history.leave();
            }
        }

        private synchronized void begin() {
            if (calls++ > 0 && (returned || !isolation.failsShards())) {
                violations.add(this + " was delivered twice");
            }
            if (calls == 1 && !key.isRouted() && ended.get(ring()) != follows) {
                violations.add(this + " went to all shards after " + follows + " entries, but came after "
                        + ended.get(ring()));
            }
        }

        private synchronized void end(boolean normally) {
            returned = normally;
            throwsMade += normally ? 0 : 1;
            if (calls == 1 && isInOrderedRing()) {
                ended.incrementAndGet(ring());
            }
        }

        synchronized void failed() {
            if (++throwsHeard > throwsMade) {
                violations.add(this + " went to the error handler without a throw");
            }
        }

        private void report() {
            history(key).expectNotOvertaken(this);
            if (reported) {
                violations.add(this + " was reported twice");
            }
            reported = true;
        }

        private boolean isSeen() {
            return calls > 0 || reported;
        }

        private void audit(boolean drained) {
            if (isSeen() && !accepted) {
                violations.add(this + " was never accepted");
            } else if (!isSeen() && accepted && lane != Lane.CONFLATED) {
                violations.add(this + " was lost");
            } else if (!reported && throwsHeard != throwsMade) {
                violations.add(this + " threw, and the error handler was not told");
            } else if (reported && returned && drained) {
                violations.add(this + " was both handled and reported");
            }
        }

        @Override
        public synchronized String toString() {
            return "entry " + id + " of " + key + " (" + lane + ", producer " + producer + ", " + calls + " calls, "
                    + throwsMade + " throws" + (reported ? ", reported)" : ")");
        }
    }

    /** A task that the ledger can recognise in a report. */
    record Task(Entry entry, Runnable body) implements Runnable {
        @Override
        public void run() {
            entry.call(body);
        }
    }

    private final Isolation isolation;
    private final Violations violations;
    private final AtomicInteger ids = new AtomicInteger();
    private final Map<Integer, Entry> entries = new ConcurrentHashMap<>();
    private final Map<Key, KeyHistory> histories = new ConcurrentHashMap<>();

    // For each producer and shard: the entries that the ring has accepted, and those whose first call has ended.
    private final AtomicIntegerArray sent;
    private final AtomicIntegerArray ended;

    // For each shard.
    private final int[] retries;
    private final int[] skips;

    IsolationLedger(Isolation isolation, Violations violations) {
        this.isolation = isolation;
        this.violations = violations;
        this.sent = new AtomicIntegerArray(isolation.producers() * isolation.workers());
        this.ended = new AtomicIntegerArray(sent.length());
        this.retries = new int[isolation.workers()];
        this.skips = new int[isolation.workers()];
    }

    /** The length and the bytes of a payload follow from its frame's flags. */
    static byte[] payload(int id) {
        byte[] bytes = new byte[id * 37 % (Gateway.MAX_PAYLOAD + 1)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (id * 31 + i);
        }
        return bytes;
    }

    KeyHistory history(Key key) {
        return histories.computeIfAbsent(key, unused -> new KeyHistory(key, violations));
    }

    Entry newFrame(Key key, int producer) {
        return new Entry(ids.getAndIncrement(), key, producer, KeyBook.isConflated(key) ? Lane.CONFLATED : Lane.RING);
    }

    /** Returns an entry for each shard's key. All copies carry the id of the first. */
    List<Entry> newFrameForAll(List<Key> keys, int producer) {
        int first = ids.getAndAdd(keys.size());
        return keys.stream()
                .map(key -> new Entry(first + key.shard(), key, producer, Lane.RING))
                .toList();
    }

    Task newTask(Key key, int producer, Lane lane, Runnable body) {
        return new Task(new Entry(ids.getAndIncrement(), key, producer, lane), body);
    }

    /** Returns the entry of a frame, or of the task that it stands for; or null, after noting that the frame is not whole. */
    @Nullable
    Entry identify(Frame frame) {
        if (frame.task().orElse(null) instanceof Task task) {
            return task.entry();
        }
        Key key = frame.key();
        Entry entry = entries.get(frame.flags() + (key.isRouted() ? 0 : key.shard()));
        if (entry == null || !entry.key.equals(key) || !Arrays.equals(payload(frame.flags()), frame.toByteArray())) {
            violations.add(frame + " is torn, or has the wrong key; its flags name " + entry);
            return null;
        }
        if (entry.lane == Lane.CONFLATED) {
            history(key).conflatedFrameSeen(frame.sequence());
        }
        return entry;
    }

    /** Notes a {@code retry} or a {@code skip} that returned true. Only the thread that audits may call it. */
    void reopened(int shard, boolean skipping) {
        (skipping ? skips : retries)[shard]++;
    }

    List<KeyHistory> restlessKeys() {
        return histories.values().stream().filter(key -> !key.isAtRest()).toList();
    }

    /** All producers and workers must have ended. */
    void audit(ShutdownReport report, PoolMetrics metrics) {
        for (ShardReport shard : report.shards()) {
            for (Frame frame : shard.unprocessedFrames()) {
                Entry entry = identify(frame);
                if (entry != null) {
                    entry.report();
                }
            }
            shard.unprocessedTasks().forEach(task -> ((Task) task).entry().report());
        }
        entries.values().forEach(entry -> entry.audit(isolation.ending().drains()));
        histories.values().forEach(KeyHistory::audit);
        report.shards().forEach(this::auditShard);
        long seen = entries.values().stream().filter(Entry::isSeen).count();
        long accepted =
                entries.values().stream().filter(entry -> entry.accepted).count();
        violations.expect("submitted in the metrics", metrics.submitted(), seen);
        violations.expect("conflated in the metrics", metrics.conflated(), accepted - seen);
    }

    private void auditShard(ShardReport shard) {
        int index = shard.index();
        List<Entry> own = entries.values().stream()
                .filter(entry -> entry.key.shard() == index && entry.isSeen())
                .toList();
        long errors = count(own, entry -> !entry.returned && !entry.reported);
        String where = " in shard " + index;
        violations.expect("submitted" + where, shard.submitted(), own.size());
        violations.expect("processed" + where, shard.processed(), count(own, e -> e.returned && !e.reported));
        violations.expect("errors" + where, shard.errors(), errors);
        violations.expect("unprocessed" + where, shard.unprocessed(), count(own, entry -> entry.reported));
        if (!isolation.failsShards()) {
            violations.expect("the number of failures" + where, shard.failure().isPresent() ? 1 : 0, 0);
            return;
        }
        long repeats =
                own.stream().mapToLong(entry -> Math.max(0, entry.calls - 1)).sum();
        // A shutdown may come between a reopening and its effect.
        if (repeats > retries[index]
                || errors > skips[index]
                || (shard.isClean() && repeats + errors != retries[index] + skips[index])) {
            violations.add(retries[index] + " retries and " + skips[index] + " skips" + where + " led to " + repeats
                    + " repeated calls and " + errors + " errors");
        }
    }

    private static long count(List<Entry> entries, Predicate<Entry> test) {
        return entries.stream().filter(test).count();
    }
}
