package io.awp.stress;

import io.awp.Frame;
import io.awp.Key;
import io.awp.KeyContext.StartReason;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** What one key of a {@link Gateway} has been through: the order of its frames, and why it got each of its handlers. */
@SuppressWarnings("EnumOrdinal") // Ordinals never leave this class.
final class KeyBook {
    private final Key key;
    private final Violations violations;
    private final AtomicLongArray newestOfProducer;
    private final AtomicLong newestSequence = new AtomicLong(-1);
    private final AtomicLong accepted = new AtomicLong();
    private final AtomicLong accountedFor = new AtomicLong();
    private final AtomicIntegerArray causes = new AtomicIntegerArray(StartReason.values().length);
    private final AtomicIntegerArray handlers = new AtomicIntegerArray(StartReason.values().length);
    private volatile boolean retired;

    KeyBook(Key key, int producers, Violations violations) {
        this.key = key;
        this.violations = violations;
        this.newestOfProducer = new AtomicLongArray(producers);
        cause(StartReason.FIRST_FRAME);
    }

    static boolean isConflated(Key key) {
        return key.feed().equals(Gateway.CONFLATED_FEED);
    }

    void frameAccepted() {
        accepted.incrementAndGet();
    }

    /** An abandoned call may get here after later ones, so it is excused. */
    void checkOrder(Frame frame, int producer, int id) {
        boolean late = newestOfProducer.getAndAccumulate(producer, id, Math::max) > id;
        late |= newestSequence.getAndAccumulate(frame.sequence(), Math::max) >= frame.sequence();
        if ((late || retired) && !frame.isAbandoned()) {
            violations.add(frame + " came after " + (late ? "a newer frame" : "its key's retirement"));
        }
    }

    /** Notes a frame that was handled, failed or was reported. */
    void frameSeen(Frame frame) {
        accountedFor.accumulateAndGet(frame.sequence() + 1, Math::max);
    }

    void retired() {
        if (retired) {
            violations.add(key + " was retired twice");
        }
        retired = true;
    }

    /** Notes something that entitles the key to one more handler. */
    void cause(StartReason reason) {
        causes.incrementAndGet(reason.ordinal());
    }

    void handlerMade(StartReason reason) {
        handlers.incrementAndGet(reason.ordinal());
    }

    void audit(boolean allStallsAreKnown) {
        // A conflated frame's sequence counts all of its key's, so the last one accepted is the only one that gives
        // this.
        if (isConflated(key)) {
            violations.expect("the place of the last frame seen of " + key, accountedFor.get(), accepted.get());
        }
        for (StartReason reason : StartReason.values()) {
            int made = handlers.get(reason.ordinal());
            int due = causes.get(reason.ordinal());
            if (made > due && (allStallsAreKnown || reason != StartReason.AFTER_STALL)) {
                violations.add(key + " got " + made + " handlers " + reason + ", but gave cause for " + due);
            }
        }
    }
}
