package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The least that a hand-off can cost: one producer stores a frame's stamp in an array, and one worker spins on that
 * slot. It needs an open loop, whose stamps only rise, so that a slot from an earlier lap is known by its value.
 */
public record FloorSetup() implements Setup {
    private static final int SLOTS = 4096;

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        AtomicLongArray slots = new AtomicLongArray(SLOTS);
        for (int slot = 0; slot < SLOTS; slot++) {
            slots.set(slot, Long.MIN_VALUE);
        }
        Sink sink = sinks.get(0);
        int words = work.traffic().words();
        long[] checksums = work.traffic().checksums();
        WorkerThreads threads = new WorkerThreads();
        threads.startPolling(work, Idling.BUSY_SPIN, Pause.NONE, worker -> {
            long[] lastStamp = {Long.MIN_VALUE};
            return () -> {
                long next = sink.count();
                long stamp = slots.getAcquire((int) (next % SLOTS));
                if (stamp <= lastStamp[0]) {
                    return 0;
                }
                lastStamp[0] = stamp;
                sink.accept(
                        stamp,
                        words > 0 ? Words.sum(stamp, words) : stamp + checksums[(int) (next % checksums.length)]);
                return 1;
            };
        });
        return new Contender() {
            @Override
            public Sender newSender() {
                return new Sender() {
                    private long sent;
                    private long limit;

                    @Override
                    public void send(int key, long stamp) {
                        while (sent == limit) {
                            limit = sink.count() + SLOTS;
                        }
                        slots.setRelease((int) (sent++ % SLOTS), stamp);
                    }

                    @Override
                    public void send(int key, byte[] message) {
                        send(key, Words.get(message, 0));
                    }
                };
            }

            @Override
            public void close() {
                threads.stop();
            }
        };
    }

    @Override
    public String toString() {
        return "one word through an array, no payload";
    }
}
