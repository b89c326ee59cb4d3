package io.awp.internal.supervision;

/** Adds up, over the supervisor's rounds, how long one thing has stayed the same. */
final class Stopwatch {
    /** Stands for "nothing to time". */
    static final long NOTHING = -1;

    private long subject = NOTHING;
    private long nanos;

    /** Returns how long the subject is known to have lasted: zero on first sight. */
    long observe(long seen, long elapsedNanos) {
        nanos = seen == subject && seen != NOTHING ? nanos + elapsedNanos : 0;
        subject = seen;
        return nanos;
    }
}
