package io.awp.bench.contenders;

import io.awp.bench.work.Traffic;
import io.awp.bench.work.Workload;
import java.util.stream.Stream;

/** Sorts a batch's frames by ring, so that a peer can make one reservation for each ring, as AWP's batch does. */
abstract class GroupingSender implements Contender.Sender {
    private final int[] routes;
    private final int[] counts;
    private final boolean recorded;
    private final long[][] stamps;
    private final byte[][][] messages;

    GroupingSender(Workload work) {
        routes = work.routes();
        counts = new int[work.workers()];
        recorded = work.traffic().isRecorded();
        stamps = new long[work.workers()][Traffic.BATCH_FRAMES];
        messages = new byte[work.workers()][Traffic.BATCH_FRAMES][];
    }

    /** Returns whether to group. Grouping has a cost, so a peer that is given batches also tries a frame at a time. */
    static Stream<Boolean> choices(Workload work) {
        return work.traffic().isInBatches() ? Stream.of(false, true) : Stream.of(false);
    }

    static String words(boolean grouped) {
        return grouped ? ", a reservation for each ring's part of a batch" : "";
    }

    /** Publishes the first {@code count} frames that are held for a ring. */
    abstract void publish(int ring, int count);

    final long stamp(int ring, int index) {
        return stamps[ring][index];
    }

    /** Writes a frame that is held for a ring into an event. */
    final Event write(int ring, int index, Event event) {
        if (recorded) {
            event.write(messages[ring][index]);
        } else {
            event.write(stamps[ring][index]);
        }
        return event;
    }

    @Override
    public final void send(int key, long stamp) {
        int ring = routes[key];
        stamps[ring][counts[ring]++] = stamp;
    }

    @Override
    public final void send(int key, byte[] message) {
        int ring = routes[key];
        messages[ring][counts[ring]++] = message;
    }

    @Override
    public final void endBatch() {
        for (int ring = 0; ring < counts.length; ring++) {
            if (counts[ring] > 0) {
                publish(ring, counts[ring]);
                counts[ring] = 0;
            }
        }
    }
}
