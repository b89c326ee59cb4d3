package io.awp.stress;

import io.awp.Frame;
import io.awp.Key;
import io.awp.PoolMetrics;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The fate of each frame and urgent task of a {@link Gateway}. */
final class GatewayLedger {
    /** Each happens to an entry at most once. */
    enum Step {
        ACCEPTED,
        BEGUN,
        FAILED,
        REPORTED
    }

    /** One frame or task. */
    final class Entry {
        final int id = ids.getAndIncrement();
        final Key key;
        final int producer;
        final boolean isTask;

        /** The frame before it in its unit. */
        private final @Nullable Entry previous;

        private final Set<Step> steps = EnumSet.noneOf(Step.class);
        private volatile long sequence;

        private Entry(Key key, int producer, boolean isTask, @Nullable Entry previous) {
            this.key = key;
            this.producer = producer;
            this.isTask = isTask;
            this.previous = previous;
        }

        synchronized void mark(Step step) {
            if (!steps.add(step)) {
                violations.add(this + " was " + step + " twice");
            }
        }

        synchronized boolean has(Step step) {
            return steps.contains(step);
        }

        /** The payload begins with the id, and its length and other bytes follow from that. */
        byte[] payload() {
            byte[] bytes = new byte[Integer.BYTES + id * 37 % (Gateway.MAX_PAYLOAD - Integer.BYTES + 1)];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) (i < Integer.BYTES ? id >>> (Byte.SIZE * i) : id * 31 + i);
            }
            return bytes;
        }

        @Override
        public synchronized String toString() {
            return (isTask ? "task " : "frame ") + id + " of " + key + " " + steps;
        }
    }

    /** An urgent task that the ledger can recognise in a report. */
    record Task(Entry entry, Runnable body) implements Runnable {
        @Override
        public void run() {
            entry.mark(Step.BEGUN);
            body.run();
        }
    }

    private final int producers;
    private final Violations violations;
    private final AtomicInteger ids = new AtomicInteger();
    private final Map<Integer, Entry> entries = new ConcurrentHashMap<>();
    private final Map<Key, KeyBook> keys = new ConcurrentHashMap<>();

    GatewayLedger(int producers, Violations violations) {
        this.producers = producers;
        this.violations = violations;
    }

    KeyBook book(Key key) {
        return keys.computeIfAbsent(key, unused -> new KeyBook(key, producers, violations));
    }

    Entry newFrame(Key key, int producer, @Nullable Entry previous) {
        return add(new Entry(key, producer, false, previous));
    }

    Task newTask(Key key, int producer, Runnable body) {
        return new Task(add(new Entry(key, producer, true, null)), body);
    }

    private Entry add(Entry entry) {
        entries.put(entry.id, entry);
        return entry;
    }

    void accepted(Entry entry) {
        entry.mark(Step.ACCEPTED);
        if (!entry.isTask) {
            book(entry.key).frameAccepted();
        }
    }

    /** Notes what has happened to a frame, or to the task that it stands for. */
    void mark(Frame frame, Step step) {
        if (frame.task().orElse(null) instanceof Task task) {
            task.entry().mark(step);
            return;
        }
        Entry entry = identify(frame);
        if (entry != null) {
            entry.mark(step);
            entry.sequence = frame.sequence();
            book(entry.key).frameSeen(frame);
            if (step == Step.BEGUN) {
                book(entry.key).checkOrder(frame, entry.producer, entry.id);
            }
        }
    }

    /** Returns null, after noting a violation, unless the frame is whole. */
    @Nullable
    Entry identify(Frame frame) {
        Entry entry = entries.get(frame.flags());
        if (entry == null || !entry.key.equals(frame.key()) || !Arrays.equals(entry.payload(), frame.toByteArray())) {
            violations.add(frame + " is torn, or has the wrong key; its flags name " + entry);
            return null;
        }
        return entry;
    }

    /** All producers and workers must have ended. */
    void audit(ShutdownReport report, PoolMetrics metrics, boolean allStallsAreKnown) {
        for (ShardReport shard : report.shards()) {
            shard.unprocessedFrames().forEach(frame -> mark(frame, Step.REPORTED));
            shard.unprocessedTasks().forEach(task -> ((Task) task).entry().mark(Step.REPORTED));
            // Only the worker's last call can have been begun and reported.
            long both = count(
                    entry -> entry.key.shard() == shard.index() && entry.has(Step.BEGUN) && entry.has(Step.REPORTED));
            if (both > 1) {
                violations.add(both + " frames and tasks were both begun and reported: " + shard);
            }
        }
        entries.values().forEach(this::auditEntry);
        keys.values().forEach(book -> book.audit(allStallsAreKnown));
        long reported = count(entry -> entry.has(Step.REPORTED));
        long failed = count(entry -> entry.has(Step.FAILED) && !entry.has(Step.REPORTED));
        long seen = count(GatewayLedger::isSeen);
        violations.expect("unprocessed in the report", report.unprocessed(), reported);
        violations.expect("errors in the report", report.errors(), failed);
        violations.expect("processed in the report", report.processed(), seen - failed - reported);
        violations.expect("submitted in the report", report.submitted(), seen);
        violations.expect("submitted in the metrics", metrics.submitted(), seen);
        violations.expect(
                "conflated in the metrics", metrics.conflated(), count(entry -> entry.has(Step.ACCEPTED)) - seen);
    }

    private void auditEntry(Entry entry) {
        boolean mayBeReplaced = !entry.isTask && KeyBook.isConflated(entry.key);
        if (isSeen(entry) && !entry.has(Step.ACCEPTED)) {
            violations.add(entry + " was never accepted");
        } else if (!isSeen(entry) && entry.has(Step.ACCEPTED) && !mayBeReplaced) {
            violations.add(entry + " was lost");
        } else if (isSeen(entry) && entry.previous != null && entry.sequence != entry.previous.sequence + 1) {
            violations.add(entry + " is not next to " + entry.previous + ", of the same unit");
        }
    }

    private static boolean isSeen(Entry entry) {
        return entry.has(Step.BEGUN) || entry.has(Step.FAILED) || entry.has(Step.REPORTED);
    }

    private long count(Predicate<Entry> test) {
        return entries.values().stream().filter(test).count();
    }
}
