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

    /** A few times as long as a rare side waits for a store to show. */
    private static final int MAX_LINGER_NANOS = 300_000;

    private static final int SLOW_STORES = 12;

    /** Longs from one slow store to the next: a page and a cache line, so that each has its own page and cache set. */
    private static final int SLOW_STRIDE = (4096 + 64) / Long.BYTES;

    /** Both actors write to it, so a store here has to fetch its cache line from the other's core. */
    private static final long[] CONTENDED = new long[SLOW_STORES * SLOW_STRIDE];

    private final AtomicInteger arrived = new AtomicInteger();

    /** Waits briefly for the other actor, then a random moment more, so that samples sweep across the race. */
    public void await() {
        storeToContendedLines();
        meet();
    }

    /**
     * The same, for the side of a handshake that has no fence. Its next stores queue behind some slow ones, so they stay
     * unseen for longer after its next loads.
     */
    public void awaitWithSlowStores() {
        meet();
        storeToContendedLines();
    }

    /** The same again, but some samples go on much later, to race with what the other actor does after that wait. */
    public void awaitOrLinger() {
        meet();
        ThreadLocalRandom random = ThreadLocalRandom.current();
        if (random.nextBoolean()) {
            long until = System.nanoTime() + random.nextInt(MAX_LINGER_NANOS);
            while (System.nanoTime() - until < 0) {
                Thread.onSpinWait();
            }
        }
        storeToContendedLines();
    }

    private static void storeToContendedLines() {
        for (int i = 0; i < SLOW_STORES; i++) {
            CONTENDED[i * SLOW_STRIDE] = i;
        }
    }

    private void meet() {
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
