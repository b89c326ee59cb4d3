package io.awp.sweep;

import io.awp.Claim;
import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import io.awp.ThreadlessPool;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.testing.Await;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A pool under a sweep, and the test's own books of what it accepted and handled. Each frame and task has an id. Keeping
 * the books allocates nothing. AssertJ is left out, as its classes would make each collection of the heap slower.
 */
final class Subject implements FrameHandler {
    static final String FEED = "trades";
    static final int LENGTH = 8;

    /** The next key after this many makes the key table grow. */
    private static final int FIRST_KEYS = 64;

    final WorkerPool pool;
    final Producer producer;
    final Key key;
    final byte[] payload = new byte[LENGTH];
    final StringBuilder label = new StringBuilder(16);
    final boolean[] accepted;
    final boolean[] poison;
    final AtomicInteger starts = new AtomicInteger();
    final OutOfMemoryError notYet = new OutOfMemoryError("the worker has not been replaced yet");

    int id;
    Task task;
    Claim claim;
    Key fresh;
    int retirements;
    int poisons;
    boolean shutdownTried;

    /** Whether the sweep has given back all that it took. */
    boolean hasRoom;

    private final Scenario scenario;
    private final ByteBuffer writer = ByteBuffer.wrap(payload).order(ByteOrder.LITTLE_ENDIAN);
    private final Poison error = new Poison();
    private final byte[] handled;

    /** Reused in turn. There are more than the ring can hold. */
    private final Task[] tasks = new Task[520];

    private int attempts;
    private volatile int keysHeardOf;
    private volatile boolean wrongKey;

    /** What the handler throws for a poisoned frame. */
    static final class Poison extends Error {
        private static final long serialVersionUID = 1;
    }

    final class Task implements Runnable {
        int id;

        @Override
        public void run() {
            handled[id]++;
        }
    }

    Subject(Scenario scenario, int maxIds) {
        this.scenario = scenario;
        accepted = new boolean[maxIds];
        poison = new boolean[maxIds];
        handled = new byte[maxIds];
        for (int i = 0; i < tasks.length; i++) {
            tasks[i] = new Task();
        }
        WorkerPool.Builder builder = WorkerPool.builder()
                .workers(1)
                .ringBytes(32 << 10)
                .ringMode(scenario.mode())
                .handler(this)
                .errorHandler((frame, failure) -> {})
                .listener(event -> {});
        pool = scenario.threadless()
                ? builder.startThreadless()
                : builder.supervisorInterval(Duration.ofMillis(2))
                        .stallThreshold(Duration.ofHours(1))
                        .restartBudget(1_000, Duration.ofMillis(100))
                        .start();
        producer = pool.newProducer();
        key = pool.key(FEED, "first");
        fresh = key;
        // From now on, this producer's claims take the fast path.
        producer.claim(key, 0).abort();
        for (int i = 1; i < (scenario.step() == Step.SHUTDOWN ? 1 : FIRST_KEYS); i++) {
            fresh = pool.key("early", Integer.toString(i));
        }
        Await.until("the worker starts", () -> starts.get() == 1);
    }

    @Override
    public void onStart(WorkerContext worker) {
        starts.incrementAndGet();
    }

    @Override
    public void onFrame(Frame frame) {
        int frameId = frame.getInt(0);
        if (frame.getInt(4) != (int) frame.key().hash()) {
            wrongKey = true;
        }
        if (poison[frameId]) {
            throw error;
        }
        handled[frameId]++;
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // There is one worker.
    public void onKeyRetired(Key retired) {
        keysHeardOf++;
    }

    /** Gets ready for an attempt at the step. */
    void prepare() {
        label.setLength(0);
        label.append(++attempts);
        nextId(key);
        task = tasks[attempts % tasks.length];
        task.id = id;
        scenario.step().prepare(this);
    }

    /** Follows an attempt, given what it threw. */
    void follow(Throwable thrown) {
        if (thrown != null && !isExhaustion(thrown)) {
            throw new AssertionError("the call threw something else", thrown);
        }
        scenario.step().follow(this, thrown != null);
    }

    /** A class whose initializer has failed stays broken, so that does not count, whatever its cause. */
    static boolean isExhaustion(Throwable thrown) {
        return thrown != null
                && !(thrown instanceof NoClassDefFoundError)
                && (thrown instanceof StackOverflowError
                        || thrown instanceof OutOfMemoryError
                        || isExhaustion(thrown.getCause()));
    }

    private void nextId(Key under) {
        writer.putInt(0, ++id).putInt(4, (int) under.hash());
    }

    void send(Key under) {
        nextId(under);
        pool.submit(under, payload);
        accepted[id] = true;
    }

    void sendPoison() {
        poison[id + 1] = true;
        send(key);
    }

    void openClaim() {
        claim = producer.claim(key, LENGTH).putBytes(0, payload, 0, LENGTH);
    }

    @SuppressWarnings("ReferenceEquality") // Keys are interned.
    void useFreshKey() {
        check(pool.findKey(FEED, label) == fresh, "a new key cannot be found");
        send(fresh);
    }

    /** Returns whether the pool still takes frames. */
    boolean isOpen() {
        try {
            send(key);
            return true;
        } catch (RejectedException e) {
            check(shutdownTried && e.reason() == RejectedException.Reason.CLOSED, e.toString());
            return false;
        }
    }

    /** Checks that a new frame gets through, behind all that is queued. */
    void requireFlow() {
        send(key);
        if (pool instanceof ThreadlessPool threadless) {
            while (true) {
                try {
                    threadless.drain();
                    break;
                } catch (Poison expected) {
                    // The next drain goes on with the next frame.
                }
            }
        } else if (!pool.awaitHandled(Await.PATIENCE)) {
            throw new AssertionError("the shard is blocked or has failed: " + pool.dump());
        }
        check(handled[id] == 1, "a later frame was not handled");
    }

    /** Uses the pool in every way if it is still open, shuts it down, and checks its report against the books. */
    void audit() {
        boolean open = isOpen();
        if (open) {
            requireFlow();
            nextId(key);
            Step.CLAIM.perform(this);
            Key last = pool.key(FEED, "last");
            send(last);
            pool.retire(last);
            retirements++;
            requireFlow();
        }
        ShutdownReport report = pool.shutdown(Await.PATIENCE);
        check(!open || report.isClean(), "the shutdown was not clean");
        check(!wrongKey, "a frame came under another's key");
        check(keysHeardOf == retirements, "the handler did not hear of each retirement once");
        compare(report);
    }

    private void compare(ShutdownReport report) {
        ShardReport shard = report.shards().get(0);
        boolean[] listed = new boolean[id + 1];
        for (Frame frame : shard.unprocessedFrames()) {
            listed[frame.getInt(0)] = true;
        }
        long processed = 0;
        long failed = 0;
        long unprocessed = 0;
        for (int i = 0; i <= id; i++) {
            if (!accepted[i]) {
                check(handled[i] == 0 && !listed[i], "a frame was accepted, though its call threw or aborted it");
            } else if (listed[i]) {
                check(handled[i] == 0 || !report.runningCalls().isEmpty(), "a handled frame is listed as unprocessed");
                unprocessed++;
            } else if (handled[i] == 0) {
                check(poison[i] || runsHandlersInTheStep(), "an accepted frame was lost");
                failed++;
            } else {
                check(handled[i] == 1, "a frame was handled twice");
                processed++;
            }
        }
        if (report.processed() != processed
                || report.errors() != failed
                || report.unprocessed() != unprocessed
                || report.submitted() != processed + failed + unprocessed) {
            throw new AssertionError("the books have " + processed + " processed, " + failed + " errors and "
                    + unprocessed + " unprocessed, against a " + report);
        }
    }

    /** If so, the error may strike the handler itself, which fails its frame. */
    private boolean runsHandlersInTheStep() {
        Step step = scenario.step();
        return step == Step.POLL || step == Step.FAILING_POLL || (step == Step.SHUTDOWN && scenario.threadless());
    }

    static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}
