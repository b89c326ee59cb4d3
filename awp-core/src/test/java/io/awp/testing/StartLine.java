package io.awp.testing;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Lines up the two actors of one jcstress sample. jcstress aligns them only once per batch, and actors of unequal length
 * soon drift too far apart to collide.
 */
public final class StartLine {
    private static final int MAX_WAIT_SPINS = 4096;
    private static final int MAX_STAGGER_SPINS = 16;

    private final AtomicInteger arrived = new AtomicInteger();

    /** Waits briefly for the other actor, then a random moment more, so that samples sweep across the race. */
    public void await() {
        arrived.incrementAndGet();
        for (int i = 0; i < MAX_WAIT_SPINS && arrived.get() < 2; i++) {
            Thread.onSpinWait();
        }
        stagger();
    }

    /** Spins for a random moment. */
    public static void stagger() {
        for (int i = ThreadLocalRandom.current().nextInt(MAX_STAGGER_SPINS); i > 0; i--) {
            Thread.onSpinWait();
        }
    }
}
