package io.awp.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.Frame;
import io.awp.journal.KillScript.Action;
import io.awp.journal.KillScript.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Holds one shard of a killed JVM's journal against that JVM's books. */
final class KillAudit {
    /** What a long run should meet. */
    enum Count {
        FRAMES,
        CONFLATED,
        UNHANDLED,
        UNHANDLED_CONFLATED,
        IN_FLIGHT_FOUND,
        TASKS,
        RETIREMENTS,
        THROWS,
        RESTARTS,
        RUNNING_CALLS,
        OPEN_CLAIMS,
        STARTS_GONE
    }

    /** A frame that the journal has, on either side. */
    private record Found(int id, long sequence) {}

    /** Stands for a task among the ids of a producer's frames. */
    private static final int TASK = -1;

    private final KillPlan plan;
    private final KillBooks books;
    private final List<List<Step>> steps;
    private final ShardJournal shard;
    private final Map<Count, Long> totals;

    private final Set<Integer> ids = new HashSet<>();
    private final Set<Integer> unhandled = new HashSet<>();
    private final List<Found> ring = new ArrayList<>();
    private final Map<String, List<Found>> conflated = new HashMap<>();

    private KillAudit(
            KillPlan plan, KillBooks books, List<List<Step>> steps, ShardJournal shard, Map<Count, Long> totals) {
        this.plan = plan;
        this.books = books;
        this.steps = steps;
        this.shard = shard;
        this.totals = totals;
    }

    /** Checks every shard, and adds to the totals. */
    static void check(KillPlan plan, KillBooks books, Journal journal, Map<Count, Long> totals) {
        assertThat(journal.ending()).isEqualTo(Journal.Ending.DIED);
        assertThat(journal.isCutShort()).as("whether the recording failed").isFalse();
        assertThat(journal.shards()).hasSize(plan.workers());
        List<List<Step>> steps = new ArrayList<>();
        for (int producer = 0; producer < plan.producers(); producer++) {
            KillScript script = new KillScript(plan, producer);
            steps.add(IntStream.range(0, books.stepsBegun(producer))
                    .mapToObj(i -> script.next())
                    .toList());
        }
        for (ShardJournal shard : journal.shards()) {
            new KillAudit(plan, books, steps, shard, totals).check();
        }
        totals.merge(Count.OPEN_CLAIMS, books.hasOpenClaim() ? 1L : 0L, Long::sum);
    }

    private void check() {
        require(!shard.isTorn(), "the journal is torn", "its end");
        require(!shard.isStartGone() || plan.recordLimit() != 0, "the start is gone", "the default limit");
        count(Count.STARTS_GONE, shard.isStartGone());
        readCalls();
        for (Frame frame : shard.unhandled()) {
            int id = read(frame);
            unhandled.add(id);
            require(books.callOf(id) == 0, "a handler began an unhandled frame", step(id));
            count(step(id).isConflated() ? Count.UNHANDLED_CONFLATED : Count.UNHANDLED, true);
        }
        List<Step> own = steps.stream()
                .flatMap(List::stream)
                .filter(step -> step.shard() == shard.index())
                .toList();
        checkRing(own);
        Map<String, List<Step>> byKey = new HashMap<>();
        for (Step step : own) {
            if (step.isConflated() && step.publishesFrames()) {
                byKey.computeIfAbsent(step.symbol(), symbol -> new ArrayList<>())
                        .add(step);
            }
        }
        byKey.forEach((symbol, submits) -> checkConflatedKey(submits, conflated.getOrDefault(symbol, List.of())));
    }

    private void readCalls() {
        long next = shard.isStartGone() ? -1 : 0;
        int factories = 0;
        boolean running = false;
        for (RecordedCall call : shard.calls()) {
            require(!running, "a call follows the one that was running", call);
            running = call.wasRunning();
            RecordedCall.Kind kind = call.kind();
            if (kind == RecordedCall.Kind.FRAME || kind == RecordedCall.Kind.TASK) {
                long sequence = call.sequence().orElseThrow();
                require(next < 0 || sequence == next, "the ring's sequences are not contiguous", call);
                next = sequence + 1;
            }
            if (kind == RecordedCall.Kind.FRAME || kind == RecordedCall.Kind.CONFLATED_FRAME) {
                readCall(call);
            }
            factories += kind == RecordedCall.Kind.FACTORY ? 1 : 0;
            count(Count.RESTARTS, kind == RecordedCall.Kind.FACTORY && factories > 1);
            count(Count.TASKS, kind == RecordedCall.Kind.TASK);
            count(Count.RETIREMENTS, kind == RecordedCall.Kind.RETIREMENT);
            count(Count.THROWS, call.threw());
        }
        require(shard.runningCall().isPresent() == running, "the running call is not the last", shard.runningCall());
        count(Count.RUNNING_CALLS, running);
    }

    private void readCall(RecordedCall call) {
        Frame frame = call.frame().orElseThrow();
        int id = read(frame);
        boolean isConflated = call.kind() == RecordedCall.Kind.CONFLATED_FRAME;
        require(isConflated == step(id).isConflated(), "the call is of the wrong kind", call);
        if (books.callOf(id) != 0) {
            require(
                    books.callOf(id) == KillBooks.digest(frame, plan),
                    "the handler saw another sequence or time",
                    call);
        } else {
            // On a crowded machine, a call can be abandoned before the handler's first line.
            require(call.wasRunning() || plan.stalls(), "no handler saw a call that ended", call);
        }
        if (plan.finale() == KillPlan.Finale.STUCK_CALL && id == KillScript.finaleId(plan) && !plan.stalls()) {
            require(call.wasRunning(), "the stuck call is not marked as running", call);
        }
        count(isConflated ? Count.CONFLATED : Count.FRAMES, true);
    }

    /** Checks that a frame was submitted, is whole and is here for the first time, and returns its id. */
    private int read(Frame frame) {
        require(frame.length() >= Long.BYTES, "a frame is too short", frame);
        int id = (int) frame.getLong(0);
        int producer = KillScript.producerOf(id);
        boolean begun = id >= 0
                && producer < steps.size()
                && KillScript.stepOf(id) < steps.get(producer).size();
        require(begun, "no producer began a frame", frame);
        Step step = step(id);
        int part = id - step.id(0);
        require(step.publishesFrames() && part < step.frames(), "a frame was never committed", step);
        require(Arrays.equals(frame.toByteArray(), step.payload(part)), "a payload is torn", step);
        require(frame.flags() == step.flags(part), "a frame has the wrong flags", step);
        boolean labelled =
                frame.key().feed().equals(step.feed()) && frame.key().symbol().equals(step.symbol());
        require(labelled, "a frame has the wrong labels", List.of(frame.key(), step));
        require(
                frame.key().shard() == step.shard() && step.shard() == shard.index(),
                "a frame is on the wrong shard",
                step);
        require(ids.add(id), "a frame is doubled", step);
        count(Count.IN_FLIGHT_FOUND, !isAccepted(step));
        List<Found> found =
                step.isConflated() ? conflated.computeIfAbsent(step.symbol(), symbol -> new ArrayList<>()) : ring;
        found.add(new Found(id, frame.sequence()));
        return id;
    }

    /**
     * The ring's frames, called and then unhandled, must be a merge of what each producer sent, with room for its tasks
     * alone.
     */
    private void checkRing(List<Step> own) {
        List<Deque<Integer>> sent = IntStream.range(0, plan.producers())
                .mapToObj(producer -> sentToRing(own, producer))
                .toList();
        long taken = 0;
        long unsure = 0;
        if (shard.isStartGone()) {
            for (Deque<Integer> queue : sent) {
                taken += skipDropped(queue);
                // A step in flight may have been published, handled and dropped before its producer ran again.
                unsure += queue.stream().anyMatch(ids::contains) ? 0 : queue.size();
            }
        }
        Found previous = new Found(TASK, -1);
        for (Found frame : ring) {
            Step step = step(frame.id());
            Deque<Integer> queue = sent.get(step.producer());
            taken += skipTasks(queue);
            require(queue.remove() == frame.id(), "a frame is missing or out of order", step);
            long tasks = sent.stream()
                    .filter(other -> other != queue)
                    .mapToLong(KillAudit::leadingTasks)
                    .sum();
            long extra = frame.sequence() - taken;
            require(
                    extra >= 0 && extra <= tasks + unsure && frame.sequence() > previous.sequence(),
                    "a sequence is wrong",
                    frame);
            if (frame.id() != step.id(0) && previous.id() != TASK) {
                require(previous.equals(new Found(frame.id() - 1, frame.sequence() - 1)), "a unit is split", step);
            }
            taken++;
            previous = frame;
        }
        for (Deque<Integer> queue : sent) {
            skipTasks(queue);
            if (!queue.isEmpty()) {
                int id = queue.element();
                require(!isAccepted(step(id)), "an accepted frame is missing", step(id));
                require(id == step(id).id(0), "only part of a unit is there", step(id));
                require(
                        books.callOf(id) == 0 || shard.isStartGone(),
                        "a frame that a handler began is missing",
                        step(id));
            }
        }
    }

    private static Deque<Integer> sentToRing(List<Step> own, int producer) {
        Deque<Integer> queue = new ArrayDeque<>();
        for (Step step : own) {
            if (step.producer() == producer && step.action() == Action.TASK) {
                queue.add(TASK);
            } else if (step.producer() == producer && step.publishesFrames() && !step.isConflated()) {
                IntStream.range(0, step.frames()).forEach(part -> queue.add(step.id(part)));
            }
        }
        return queue;
    }

    /** Removes a producer's frames that went with the journal's start, and the tasks before them, and returns how many. */
    private int skipDropped(Deque<Integer> queue) {
        boolean anyFound = queue.stream().anyMatch(ids::contains);
        int dropped = 0;
        int passed = 0;
        for (int id : queue) {
            passed++;
            if (id != TASK) {
                if (ids.contains(id) || !(anyFound || isAccepted(step(id)))) {
                    break;
                }
                require(mayBeDropped(id), "a frame that no handler began is missing", step(id));
                dropped = passed;
            }
        }
        for (int i = 0; i < dropped; i++) {
            queue.remove();
        }
        return dropped;
    }

    private static long leadingTasks(Deque<Integer> queue) {
        return queue.stream().takeWhile(id -> id == TASK).count();
    }

    private static int skipTasks(Deque<Integer> queue) {
        int skipped = 0;
        while (!queue.isEmpty() && queue.element() == TASK) {
            queue.remove();
            skipped++;
        }
        return skipped;
    }

    private void checkConflatedKey(List<Step> submits, List<Found> found) {
        Found previous = new Found(-1, -1);
        for (Found frame : found) {
            Step step = step(frame.id());
            boolean newer = frame.id() > previous.id() && frame.sequence() > previous.sequence();
            require(newer, "an older conflated frame follows a newer", step);
            // A frame that was taken and never recorded also counts those that were replaced behind it.
            boolean mayBeHigher = unhandled.contains(frame.id()) && !frame.equals(found.get(found.size() - 1));
            int place = submits.indexOf(step);
            boolean placed = mayBeHigher ? frame.sequence() >= place : frame.sequence() == place;
            require(placed, "a conflated frame has the wrong sequence", List.of(frame, step));
            previous = frame;
        }
        int first = found.isEmpty()
                ? submits.size()
                : submits.indexOf(step(found.get(0).id()));
        boolean newestIsKept = false;
        for (int i = 0; i < submits.size(); i++) {
            Step step = submits.get(i);
            int id = step.id(0);
            boolean kept = ids.contains(id) || (i < first && mayBeDropped(id));
            require(kept || books.callOf(id) == 0, "a conflated frame that a handler began is missing", step);
            newestIsKept = kept || (!isAccepted(step) && (newestIsKept || i == 0));
        }
        require(newestIsKept, "a conflated key's newest frame is missing", submits.get(submits.size() - 1));
    }

    private boolean mayBeDropped(int id) {
        return shard.isStartGone() && (books.callOf(id) != 0 || plan.stalls());
    }

    private boolean isAccepted(Step step) {
        return step.index() < books.stepsFinished(step.producer());
    }

    private Step step(int id) {
        return steps.get(KillScript.producerOf(id)).get(KillScript.stepOf(id));
    }

    private void count(Count count, boolean met) {
        totals.merge(count, met ? 1L : 0L, Long::sum);
    }

    private void require(boolean condition, String problem, Object where) {
        if (!condition) {
            throw new AssertionError("on shard " + shard.index() + ", " + problem + ": " + where);
        }
    }
}
