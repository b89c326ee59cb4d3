package io.awp.bench.contenders;

import io.awp.bench.work.Workload;
import java.io.Serializable;
import java.util.stream.Stream;
import org.agrona.concurrent.IdleStrategy;

/**
 * How long a spinning peer waits when it is close behind its producer, so that it does not contend for the cache lines being
 * written. AWP's workers do the same, and any user of a peer can add it in a few lines.
 */
public record Pause(int micros) implements Serializable {
    public static final Pause NONE = new Pause(0);

    /** A pass that finds fewer frames than this in each ring is close behind the producer. */
    private static final int CLOSE_FRAMES = 32;

    private static final long FULL_RING_NANOS = 1_000;

    /** Reading the clock all the time would slow another thread on the same physical core. */
    private static final int SPINS_PER_READING = 8;

    /** A pause helps only behind a saturating producer. In an open loop it would just add to the latency. */
    static Stream<Pause> choices(Workload work) {
        if (!work.isSpinning() || work.traffic().isPaced()) {
            return Stream.of(NONE);
        }
        // Order books keep a worker far behind its producer, so the length of the pause hardly matters.
        return (work.traffic().isOrders() ? Stream.of(0, 15) : Stream.of(0, 4, 15, 30)).map(Pause::new);
    }

    boolean isOn() {
        return micros > 0;
    }

    /** Is called by a consumer after each pass over its rings. */
    void afterPass(int frames, int rings) {
        if (isOn() && frames > 0 && frames < CLOSE_FRAMES * rings) {
            spin(micros * 1_000L);
        }
    }

    /** Is called by a producer whose ring is full. It then keeps off the consumer's cache lines in the same way. */
    void awaitRoom(IdleStrategy idle) {
        if (isOn()) {
            spin(FULL_RING_NANOS);
        } else {
            idle.idle();
        }
    }

    private static void spin(long nanos) {
        long until = System.nanoTime() + nanos;
        do {
            for (int i = 0; i < SPINS_PER_READING; i++) {
                Thread.onSpinWait();
            }
        } while (System.nanoTime() - until < 0);
    }

    /** Returns the end of a set-up's description. */
    String words() {
        return isOn() ? ", pauses of " + micros + " µs" : "";
    }
}
