package io.awp.bench.turn;

import io.awp.bench.contenders.Contender;
import io.awp.bench.work.LatestFrames;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Words;

/** One producer thread's place in the traffic, with the count and checksum of all that it has sent. */
final class Feed {
    /** The sending loops are entered anew this often, so that they run as ordinary compiled code. It is also a batch. */
    private static final int CHUNK = Traffic.BATCH_FRAMES;

    private final Contender.Sender sender;
    private final int[] order;
    private final int words;
    private final byte[][] messages;
    private final long[] checksums;
    private final long[] orders;
    private final boolean inUnits;
    private final long[] lastStamps;
    private int position;
    private long count;
    private long checksum;

    Feed(Contender.Sender sender, Traffic traffic, int[] order) {
        this.sender = sender;
        this.order = order;
        this.words = traffic.words();
        this.messages = traffic.messages();
        this.checksums = traffic.checksums();
        this.orders = traffic.orders();
        this.inUnits = traffic.isInUnits();
        this.lastStamps = new long[traffic.isLatestOnly() ? traffic.keys().size() : 0];
    }

    /** A closed loop: sends as fast as the contender takes frames. */
    void flood(long untilNanos) {
        do {
            // Two chunks share a reading of the clock, which keeps its cost out of the rate.
            sendChunk();
            sendChunk();
        } while (System.nanoTime() - untilNanos < 0);
    }

    private void sendChunk() {
        sender.beginBatch();
        if (orders.length > 0) {
            sendOrders();
        } else if (inUnits) {
            sendUnits();
        } else if (lastStamps.length > 0) {
            sendLatest();
        } else if (words > 0) {
            sendGenerated();
        } else {
            sendRecorded();
        }
        sender.endBatch();
    }

    private void sendGenerated() {
        Contender.Sender sender = this.sender;
        int[] order = this.order;
        int at = position;
        long first = count;
        for (int i = 0; i < CHUNK; i++) {
            sender.send(order[at], first + i);
            at = at + 1 == order.length ? 0 : at + 1;
        }
        position = at;
        countNumberedChunk();
    }

    private void sendUnits() {
        Contender.Sender sender = this.sender;
        int[] order = this.order;
        int at = position;
        long first = count;
        for (int i = 0; i < CHUNK; i += Traffic.UNIT_FRAMES) {
            sender.sendUnit(order[at], first + i);
            at = at + 1 == order.length ? 0 : at + 1;
        }
        position = at;
        countNumberedChunk();
    }

    private void countNumberedChunk() {
        checksum += CHUNK * Words.sum(count, words) + words * (CHUNK * (CHUNK - 1L) / 2);
        count += CHUNK;
    }

    private void sendLatest() {
        Contender.Sender sender = this.sender;
        int[] order = this.order;
        int at = position;
        long first = count;
        for (int i = 0; i < CHUNK; i++) {
            int key = order[at];
            long stamp = LatestFrames.stamp(key, first + i);
            sender.send(key, stamp);
            lastStamps[key] = stamp;
            at = at + 1 == order.length ? 0 : at + 1;
        }
        position = at;
        count += CHUNK;
    }

    private void sendOrders() {
        Contender.Sender sender = this.sender;
        int at = position;
        long sum = 0;
        for (int i = 0; i < CHUNK; i++) {
            sender.send(order[at], orders[at]);
            sum += Words.sum(orders[at], words);
            at = at + 1 == order.length ? 0 : at + 1;
        }
        position = at;
        count += CHUNK;
        checksum += sum;
    }

    private void sendRecorded() {
        Contender.Sender sender = this.sender;
        int at = position;
        long sum = 0;
        for (int i = 0; i < CHUNK; i++) {
            sender.send(order[at], messages[at]);
            sum += checksums[at];
            at = at + 1 == order.length ? 0 : at + 1;
        }
        position = at;
        count += CHUNK;
        checksum += sum;
    }

    /** An open loop: each frame is stamped with the time at which it was due, however late it is sent. */
    void pace(long[] gapNanos, long fromNanos, long untilNanos) {
        long due = fromNanos;
        while (due - untilNanos < 0) {
            due = sendDue(gapNanos, due, untilNanos);
        }
    }

    private long sendDue(long[] gapNanos, long fromNanos, long untilNanos) {
        int at = position;
        int sent = 0;
        long sum = 0;
        long due = fromNanos;
        for (; sent < CHUNK && due - untilNanos < 0; sent++) {
            int key = order[at];
            if (words > 0) {
                // The rest of a burst follows its first frame at full speed, with no reading of the clock.
                if (gapBefore(at, gapNanos) > 0) {
                    awaitTime(due);
                }
                sender.send(key, due);
                sum += Words.sum(due, words);
            } else {
                Words.put(messages[at], 0, due);
                awaitTime(due);
                sender.send(key, messages[at]);
                sum += checksums[at] + due;
            }
            at = at + 1 == order.length ? 0 : at + 1;
            due += gapBefore(at, gapNanos);
        }
        position = at;
        count += sent;
        checksum += sum;
        return due;
    }

    private static long gapBefore(int frame, long[] gapNanos) {
        return gapNanos[gapNanos.length == 1 ? 0 : frame];
    }

    private static void awaitTime(long nanos) {
        while (System.nanoTime() - nanos < 0) {
            // No pause here: it would add to every latency.
        }
    }

    /** For latest-only traffic, the stamp of each key's last frame. */
    long[] lastStamps() {
        return lastStamps;
    }

    long count() {
        return count;
    }

    long checksum() {
        return checksum;
    }
}
