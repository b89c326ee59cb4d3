package io.awp.journal;

import io.awp.Router;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;

/** One producer's steps. They depend on the plan alone, so the test can tell from a count what a dead JVM submitted. */
final class KillScript {
    static final String CONFLATED_FEED = "quotes";
    static final int MAX_PAYLOAD = 200;
    static final int MAX_UNIT = 3;

    private static final int LEAST_PAYLOAD = 2 * Long.BYTES;
    private static final int SLOTS = 12;
    private static final int CONFLATED_SLOTS = 4;

    enum Action {
        SUBMIT,
        COMMIT,
        ABORT,
        LEAVE_OPEN,
        TASK,
        URGENT_TASK,
        RETIRE,
        MOVE
    }

    /**
     * A step, which writes {@code frames} frames. Its labels are empty for the shard's unlabelled key. Otherwise the symbol
     * begins with the shard's digit, and no other producer or earlier key has it.
     */
    record Step(int producer, int index, Action action, int shard, String feed, String symbol, int frames) {
        boolean isConflated() {
            return feed.equals(CONFLATED_FEED);
        }

        boolean publishesFrames() {
            return action == Action.SUBMIT || action == Action.COMMIT;
        }

        /** Numbers all frames of a run densely, and each producer's in their order. */
        int id(int part) {
            return (producer * KillBooks.MAX_STEPS + index) * MAX_UNIT + part;
        }

        int flags(int part) {
            return (int) hash(~id(part));
        }

        /** Returns the id, a hash of the labels, and bytes that no other frame has. */
        byte[] payload(int part) {
            SplittableRandom random = new SplittableRandom(id(part));
            byte[] bytes = new byte[random.nextInt(LEAST_PAYLOAD, MAX_PAYLOAD + 1)];
            random.nextBytes(bytes);
            ByteBuffer.wrap(bytes)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putLong(id(part))
                    .putLong(Router.hash(feed, symbol));
            return bytes;
        }
    }

    private final KillPlan plan;
    private final int producer;
    private final SplittableRandom random;
    private final int[] generations = new int[SLOTS];
    private int index;

    KillScript(KillPlan plan, int producer) {
        this.plan = plan;
        this.producer = producer;
        this.random = new SplittableRandom(hash(plan.seed()) + producer);
    }

    static long hash(long value) {
        return new SplittableRandom(value).nextLong();
    }

    static int producerOf(int id) {
        return id / MAX_UNIT / KillBooks.MAX_STEPS;
    }

    static int stepOf(int id) {
        return id / MAX_UNIT % KillBooks.MAX_STEPS;
    }

    /** Returns the id of the first frame of the kill step. */
    static int finaleId(KillPlan plan) {
        return plan.killStep() * MAX_UNIT;
    }

    Step next() {
        if (producer == 0 && index == plan.killStep() && plan.finale() != KillPlan.Finale.NONE) {
            boolean open = plan.finale() == KillPlan.Finale.OPEN_CLAIM;
            return step(
                    open ? Action.LEAVE_OPEN : Action.SUBMIT, SLOTS - 1, open ? random.nextInt(1, MAX_UNIT + 1) : 1);
        }
        int slot = random.nextInt(SLOTS);
        int unit = isConflated(slot) ? 1 : random.nextInt(1, MAX_UNIT + 1);
        int roll = random.nextInt(100);
        if (roll < 45) {
            return step(Action.SUBMIT, slot, 1);
        } else if (roll < 82) {
            return step(Action.COMMIT, slot, unit);
        } else if (roll < 88) {
            return step(Action.ABORT, slot, unit);
        } else if (roll < 91) {
            return new Step(producer, index++, Action.SUBMIT, shardOf(slot), "", "", 1);
        } else if (roll < 95) {
            return step(Action.TASK, SLOTS - 1, 0);
        } else if (roll < 99) {
            Step retirement = step(Action.RETIRE, slot, 0);
            generations[slot]++;
            return retirement;
        }
        return step(random.nextBoolean() ? Action.MOVE : Action.URGENT_TASK, SLOTS - 1, 0);
    }

    private Step step(Action action, int slot, int frames) {
        int shard = shardOf(slot);
        int generation = generations[slot];
        String padding = (generation % 2 == 0 ? "x" : "\u00e9").repeat((generation * 37 + slot * 11) % 110);
        String symbol = shard + "-" + producer + "-" + slot + "-" + generation + padding;
        String feed = isConflated(slot) ? CONFLATED_FEED : "trades" + "s".repeat(generation % 5);
        return new Step(producer, index++, action, shard, feed, symbol, frames);
    }

    private boolean isConflated(int slot) {
        return plan.conflation() && slot < CONFLATED_SLOTS;
    }

    /** A slot's keys move from shard to shard, among those that this producer may write to. */
    private int shardOf(int slot) {
        int turn = slot + generations[slot];
        if (!plan.singleProducer()) {
            return turn % plan.workers();
        }
        int own = (plan.workers() - producer + plan.producers() - 1) / plan.producers();
        return producer + plan.producers() * (turn % own);
    }
}
