package io.awp.stress;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.WorkerContext;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** One worker's handler: it checks each frame, and now and then misbehaves. */
final class FaultyHandler implements FrameHandler {
    private static final long STALL_NANOS = 4 * Scenario.STALL_THRESHOLD.toNanos();

    private final Scenario scenario;
    private final Ledger ledger;
    private final Violations violations;
    private final AtomicInteger unstopped;
    private final SplittableRandom random;
    private final Message scratch;
    private final int[] lastSerials;
    private long lastSequence = -1;

    /** What the run throws on purpose. */
    static final class PlannedException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** Ends a worker on purpose. */
    static final class PlannedError extends Error {
        private static final long serialVersionUID = 1L;
    }

    /** The handler counts itself in {@code unstopped} from its start hook to its stop hook. */
    FaultyHandler(Scenario scenario, long seed, Ledger ledger, Violations violations, AtomicInteger unstopped) {
        this.scenario = scenario;
        this.ledger = ledger;
        this.violations = violations;
        this.unstopped = unstopped;
        this.random = new SplittableRandom(seed);
        this.scratch = new Message(scenario.maxPayload());
        this.lastSerials = new int[scenario.producers() * Feeder.KEYS];
    }

    @Override
    public void onFrame(Frame frame) throws InterruptedException {
        ledger.handled(frame, scratch);
        checkOrder(frame);
        if (random.nextInt(scenario.faultEvery()) == 0) {
            misbehave(frame);
        }
    }

    /** The ledger checks the order from one worker to its replacement. */
    private void checkOrder(Frame frame) {
        int stream = Message.producer(frame) * Feeder.KEYS + Message.key(frame);
        boolean skipped = scenario.isOrdered()
                && !scenario.hasTasks()
                && lastSequence >= 0
                && frame.sequence() != lastSequence + 1;
        if (skipped || Message.serial(frame) < lastSerials[stream]) {
            violations.add(frame + " came out of order, after frame " + lastSequence);
        }
        lastSerials[stream] = Message.serial(frame);
        lastSequence = frame.sequence();
    }

    private void misbehave(Frame frame) throws InterruptedException {
        switch (random.nextInt(6)) {
            case 0 -> throw new PlannedException();
            case 1 -> throw new PlannedError();
            case 2 -> Thread.currentThread().interrupt();
            case 3 -> Thread.sleep(STALL_NANOS / 1_000_000);
            default -> stallOn(frame, random, violations);
        }
    }

    /** Ignores interrupts for a random time, which often ends just as the supervisor gives up. */
    static void stallOn(Frame frame, SplittableRandom random, Violations violations) {
        int serial = Message.serial(frame);
        stall(random);
        if (!new Message(frame.length()).isIntact(frame)
                || Message.serial(frame) != serial
                || !frame.key().symbol().equals(Feeder.symbol(Message.key(frame)))) {
            violations.add(frame + " changed under a stalled call");
        }
    }

    static void stall(SplittableRandom random) {
        long until = System.nanoTime() + random.nextLong(STALL_NANOS / 4, STALL_NANOS);
        while (until - System.nanoTime() > 0) {
            Thread.interrupted();
            LockSupport.parkNanos(until - System.nanoTime());
        }
    }

    @Override
    public void onBatchEnd() {
        if (random.nextInt(scenario.faultEvery()) == 0 && random.nextBoolean()) {
            stall(random);
        }
    }

    @Override
    public void onStart(WorkerContext worker) {
        unstopped.incrementAndGet();
    }

    @Override
    public void onStop(WorkerContext worker) {
        unstopped.decrementAndGet();
    }
}
