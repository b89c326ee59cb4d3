package io.awp.stress;

import io.awp.Frame;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** What became of each frame of a round, kept apart from the pool's own counters and then held against them. */
final class Ledger {
    private static final int ACCEPTED = 1;
    private static final int HANDLED = 2;
    private static final int FAILED = 4;
    private static final int LEFT_OVER = 8;

    private final Scenario scenario;
    private final Violations violations;
    private final AtomicIntegerArray fates;

    /** Each frame's sequence times the number of shards, plus its shard; -1 for a task. */
    private final int[] places;

    /** For each producer, the serial after its last accepted frame. */
    private final AtomicIntegerArray progress;

    /** Whose calls have ended. It is plain, because {@code awaitHandled} promises that their effects are visible. */
    private final boolean[] finished;

    /** Frames whose error handler was abandoned, perhaps before it could write anything down. */
    private final Set<Integer> failedLate = ConcurrentHashMap.newKeySet();

    private final Queue<PartialFanOut> partialFanOuts = new ConcurrentLinkedQueue<>();

    // For the one thread that calls expectFinished: how far it has looked, and what it has found.
    private final int[] checked;
    private final List<Integer> unfinished = new ArrayList<>();

    /** A {@code submitToAll} that threw. It tells how many shards took the frame, but not which. */
    private record PartialFanOut(int firstIndex, int accepted) {}

    Ledger(Scenario scenario, Violations violations) {
        this.scenario = scenario;
        this.violations = violations;
        this.fates = new AtomicIntegerArray(scenario.producers() * scenario.frames());
        this.places = new int[fates.length()];
        this.progress = new AtomicIntegerArray(scenario.producers());
        this.finished = new boolean[fates.length()];
        this.checked = new int[scenario.producers()];
    }

    void accepted(int producer, int serial) {
        fates.addAndGet(producer * scenario.frames() + serial, ACCEPTED);
        progress.lazySet(producer, serial + 1);
    }

    /** Notes a {@code submitToAll}. The copy on shard {@code i} counts as the frame with serial {@code first + i}. */
    void sentToAll(int producer, int first, int refusals) {
        if (refusals > 0) {
            partialFanOuts.add(new PartialFanOut(producer * scenario.frames() + first, scenario.shards() - refusals));
            return;
        }
        for (int shard = 0; shard < scenario.shards(); shard++) {
            accepted(producer, first + shard);
        }
    }

    /** Returns a mark for {@link #expectFinished}, which stands for all frames accepted so far. */
    int[] progress() {
        int[] mark = new int[progress.length()];
        Arrays.setAll(mark, progress::get);
        return mark;
    }

    /** Notes that an {@code awaitHandled}, begun after this mark was taken, has returned true. */
    void expectFinished(int[] mark) {
        for (int producer = 0; producer < mark.length; producer++) {
            for (; checked[producer] < mark[producer]; checked[producer]++) {
                int index = producer * scenario.frames() + checked[producer];
                if (!finished[index] && (fates.get(index) & (ACCEPTED | FAILED)) == ACCEPTED) {
                    unfinished.add(index);
                }
            }
        }
    }

    /** Returns whether the frame is intact. */
    boolean handled(Frame frame, Message scratch) {
        return mark(frame, scratch, HANDLED, "the handler");
    }

    /** Notes that the handler is about to return normally. */
    void finished(Frame frame) {
        finished[index(frame)] = true;
    }

    void failed(Frame frame) {
        int index;
        if (frame.task().orElse(null) instanceof Task task) {
            index = task.index;
            mark(index, task, FAILED, "the error handler");
        } else if (mark(frame, new Message(frame.length()), FAILED, "the error handler")) {
            index = index(frame);
        } else {
            return;
        }
        if (frame.isAbandoned()) {
            failedLate.add(index);
        }
    }

    /** Returns a task that stands in for a frame, and goes into the books before it runs {@code then}. */
    Runnable task(int producer, int serial, Runnable then) {
        int index = producer * scenario.frames() + serial;
        places[index] = -1;
        return new Task(index, then);
    }

    private final class Task implements Runnable {
        private final int index;
        private final Runnable then;

        Task(int index, Runnable then) {
            this.index = index;
            this.then = then;
        }

        @Override
        public void run() {
            mark(index, this, HANDLED, "a worker");
            then.run();
            finished[index] = true;
        }

        @Override
        public String toString() {
            return "task " + index;
        }
    }

    private int index(Frame frame) {
        int copy = Message.key(frame) == Feeder.ALL_SHARDS ? frame.key().shard() : 0;
        return Message.producer(frame) * scenario.frames() + Message.serial(frame) + copy;
    }

    private boolean mark(Frame frame, Message scratch, int fate, String receiver) {
        if (!scratch.isIntact(frame)) {
            violations.add(receiver + " got a corrupt " + frame);
            return false;
        }
        if (!frame.key().symbol().equals(Feeder.symbol(Message.key(frame)))) {
            violations.add(frame + " was sent under " + Feeder.symbol(Message.key(frame)));
        }
        int index = index(frame);
        places[index] = (int) frame.sequence() * scenario.shards() + frame.key().shard();
        mark(index, frame, fate, receiver);
        return true;
    }

    private void mark(int index, Object frame, int fate, String receiver) {
        if ((fates.getAndAccumulate(index, fate, (old, bit) -> old | bit) & fate) != 0) {
            violations.add(receiver + " got " + frame + " twice");
        }
    }

    /** Checks the books. Every thread of the round must have ended. */
    void audit(ShutdownReport report) {
        Message scratch = new Message(scenario.maxPayload());
        for (ShardReport shard : report.shards()) {
            shard.unprocessedFrames().forEach(frame -> mark(frame, scratch, LEFT_OVER, "the report"));
            shard.unprocessedTasks().forEach(task -> mark(((Task) task).index, task, LEFT_OVER, "the report"));
        }
        partialFanOuts.forEach(this::settle);
        unfinished.removeAll(failedLate);
        violations.expect("the number of unfinished frames that awaitHandled did not wait for", unfinished.size(), 0);
        long[] count = new long[2 * LEFT_OVER];
        for (int i = 0; i < fates.length(); i++) {
            count[fates.get(i)]++;
        }
        long processed = count[ACCEPTED | HANDLED];
        long errors = count[ACCEPTED | HANDLED | FAILED];
        long cutOff = count[ACCEPTED | HANDLED | LEFT_OVER] + count[ACCEPTED | HANDLED | FAILED | LEFT_OVER];
        long unprocessed = count[ACCEPTED | LEFT_OVER] + cutOff;
        violations.expect("the number of accepted frames that were lost", count[ACCEPTED], 0);
        violations.expect(
                "the number of frames with an impossible fate",
                fates.length() - count[0] - count[ACCEPTED] - processed - errors - unprocessed,
                0);
        violations.expect("processed", report.processed(), processed);
        violations.expect("errors", report.errors(), errors);
        violations.expect("unprocessed", report.unprocessed(), unprocessed);
        violations.expect("submitted", report.submitted(), processed + errors + unprocessed);
        if (cutOff > scenario.workers()) {
            violations.add(cutOff + " frames were both handled and left over, which is more than one per worker");
        }
        auditSequences(report);
    }

    private void settle(PartialFanOut fanOut) {
        int arrived = 0;
        for (int i = fanOut.firstIndex(); i < fanOut.firstIndex() + scenario.shards(); i++) {
            if (fates.get(i) != 0) {
                fates.addAndGet(i, ACCEPTED);
                arrived++;
            }
        }
        violations.expect("the number of shards that a partly refused submitToAll reached", arrived, fanOut.accepted());
    }

    /** Each shard's sequences must be 0, 1, 2 and so on, and follow the order in which each producer sent. */
    private void auditSequences(ShutdownReport report) {
        BitSet used = new BitSet();
        int[] last = new int[scenario.shards()];
        for (int i = 0; i < fates.length(); i++) {
            if (i % scenario.frames() == 0) {
                Arrays.fill(last, -1);
            }
            if (fates.get(i) > ACCEPTED && places[i] >= 0) {
                int shard = places[i] % scenario.shards();
                int sequence = places[i] / scenario.shards();
                if (sequence <= last[shard]
                        || used.get(places[i])
                        || sequence >= report.shards().get(shard).submitted()) {
                    violations.add("sequence " + sequence + " of shard " + shard + " is out of place");
                }
                last[shard] = sequence;
                used.set(places[i]);
            }
        }
    }
}
