package io.awp.examples.demo;

import java.math.BigDecimal;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds each message back until it is due. The schedule is fixed by the first message and never slips, so time lost to
 * a full ring shows as lateness in the messages behind it.
 */
final class Pacer {
    /** A park overshoots by tens of microseconds, so the end of a wait is spun. */
    private static final long SPIN_NANOS = 200_000;

    private enum Kind {
        NONE,
        RATE,
        SPEED
    }

    private final Kind kind;
    private final double factor;
    private long sent;
    private long startNanos;
    private long firstReceivedNanos;
    private long dueNanos;

    private Pacer(Kind kind, double factor) {
        this.kind = kind;
        this.factor = factor;
    }

    static Pacer none() {
        return new Pacer(Kind.NONE, 0);
    }

    static Pacer atRate(double framesPerSecond) {
        return new Pacer(Kind.RATE, framesPerSecond);
    }

    static Pacer atSpeed(double timesRecorded) {
        return new Pacer(Kind.SPEED, timesRecorded);
    }

    boolean isPaced() {
        return kind != Kind.NONE;
    }

    /** Waits until the source's latest message is due, and returns how many nanoseconds past that it is. */
    long await(Message message, Source source) {
        if (kind == Kind.NONE) {
            return 0;
        }
        if (kind == Kind.SPEED && message.receivedNanos() == Message.NO_TIME) {
            throw new BadInputException(source.position()
                    + ": --speed needs a receive time before each message, and this line has none;"
                    + " give its place with --time, or leave --speed out to replay as fast as possible");
        }
        if (sent == 0) {
            startNanos = System.nanoTime();
            firstReceivedNanos = message.receivedNanos();
        }
        double offset = kind == Kind.RATE ? sent * 1e9 : (double) (message.receivedNanos() - firstReceivedNanos);
        sent++;
        // A recorded clock that steps back must not make a message late before it was read.
        dueNanos = Math.max(dueNanos, (long) (offset / factor));
        return waitUntilDue();
    }

    private long waitUntilDue() {
        while (true) {
            long early = dueNanos - (System.nanoTime() - startNanos);
            if (early <= 0) {
                return -early;
            }
            if (early > SPIN_NANOS) {
                LockSupport.parkNanos(early - SPIN_NANOS);
            } else {
                Thread.onSpinWait();
            }
        }
    }

    String describe() {
        return switch (kind) {
            case NONE -> "as fast as possible";
            case RATE -> "paced at " + plainFactor() + " a second";
            case SPEED ->
                "at " + plainFactor() + "x the recorded pace"
                        + (firstReceivedNanos <= Times.DAY_NANOS ? ", taking the times as seconds after midnight" : "");
        };
    }

    private String plainFactor() {
        return BigDecimal.valueOf(factor).stripTrailingZeros().toPlainString();
    }
}
