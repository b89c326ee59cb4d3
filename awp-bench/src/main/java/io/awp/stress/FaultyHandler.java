package io.awp.stress;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.OutcomeUnknownException;
import io.awp.WorkerContext;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** One worker's handler: it checks each frame, and now and then misbehaves. */
final class FaultyHandler implements FrameHandler {
    private static final long STALL_NANOS = 4 * Scenario.STALL_THRESHOLD.toNanos();

    /** A producer's frames keep their order under each key, and so do those that it sends to all shards. */
    private static final int STREAMS = Feeder.KEYS + 1;

    private final Scenario scenario;
    private final WorkerContext worker;
    private final Books books;
    private final SplittableRandom random;
    private final Message scratch;
    private final int[] lastSerials;
    private long lastSequence = -1;

    /** What the run throws on purpose. */
    static final class PlannedException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** Ends a worker on purpose, under {@link io.awp.ErrorPolicy#RESTART}. */
    static final class PlannedError extends Error {
        private static final long serialVersionUID = 1L;
    }

    FaultyHandler(Scenario scenario, WorkerContext worker, long seed, Books books) {
        this.scenario = scenario;
        this.worker = worker;
        this.books = books;
        this.random = new SplittableRandom(seed);
        this.scratch = new Message(scenario.maxPayload());
        this.lastSerials = new int[scenario.producers() * STREAMS];
    }

    @Override
    public void onFrame(Frame frame) throws InterruptedException {
        books.calls().enter(worker);
        try {
            if (books.ledger().handled(frame, scratch)) {
                checkOrder(frame);
                if (random.nextInt(scenario.faultEvery()) == 0) {
                    misbehave(frame, random, books.violations());
                }
                books.ledger().finished(frame);
            }
        } finally {
            books.retirements().frameEnding(frame);
            books.calls().leave(worker);
        }
    }

    /** The ledger checks the order from one worker to its replacement. */
    private void checkOrder(Frame frame) {
        int stream = Message.producer(frame) * STREAMS + Message.key(frame);
        boolean skipped = scenario.isOrdered()
                && !scenario.hasTasks()
                && lastSequence >= 0
                && frame.sequence() != lastSequence + 1;
        if (skipped || Message.serial(frame) < lastSerials[stream]) {
            books.violations().add(frame + " came out of order, after frame " + lastSequence);
        }
        lastSerials[stream] = Message.serial(frame);
        lastSequence = frame.sequence();
    }

    /** Checks that what an error handler got is the result of a planned fault. */
    static void expectPlanned(Throwable error, Violations violations) {
        if (!(error instanceof PlannedException
                || error instanceof PlannedError
                || error instanceof InterruptedException
                || error instanceof OutcomeUnknownException)) {
            violations.threw("the handler", error);
        }
    }

    static void misbehave(Frame frame, SplittableRandom random, Violations violations) throws InterruptedException {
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
        hook(2 * scenario.faultEvery());
    }

    @Override
    public void onTick(long nowNanos) {
        books.calls().enter(worker);
        books.calls().leave(worker);
    }

    @Override
    public void onKeyRetired(Key key) {
        books.retirements().hookCalled(key, worker);
        hook(Math.max(4, 2 * scenario.faultEvery() / scenario.retireEvery()));
    }

    @Override
    public void onStart(WorkerContext context) {
        books.calls().started();
        hook(32);
    }

    @Override
    public void onStop(WorkerContext context) {
        hook(32);
        books.calls().stopped();
    }

    private void hook(int stallEvery) {
        books.calls().enter(worker);
        if (random.nextInt(stallEvery) == 0) {
            stall(random);
        }
        books.calls().leave(worker);
    }
}
