package io.awp.bench.turn;

import io.awp.Key;
import io.awp.Producer;
import io.awp.WorkerPool;
import io.awp.bench.work.Workload;
import java.io.Serializable;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.Arrays;

/**
 * What a pool allocates and keeps.
 *
 * @param allocatedPerFrame bytes, on all threads, for a claim and a submit by labels in turn
 * @param growthBytes the heap and direct memory kept after the run of ten times the frames, less that kept before it
 * @param bytesPerKey the heap kept for each key, its symbol included
 */
public record Footprint(int frames, double allocatedPerFrame, long growthBytes, int keys, double bytesPerKey)
        implements Serializable {

    /** Measures a default pool with two workers, over a tenth of the frames and then over all. */
    public record Measure(int frames, int keys) implements Job<Footprint> {
        @Override
        public Footprint run() {
            long[] sums = new long[64];
            Key[] all = new Key[keys];
            try (WorkerPool pool = WorkerPool.builder()
                            .workers(2)
                            .handler(frame -> sums[32 * frame.key().shard()] += frame.getLong(0))
                            .start();
                    Producer producer = pool.newProducer()) {
                long empty = keptBytes();
                Arrays.setAll(all, key -> pool.key(Workload.FEED, Workload.symbol(key)));
                long withKeys = keptBytes();
                send(pool, producer, all, frames / 10);
                long afterTenth = keptBytes();
                long before = allocatedBytes();
                send(pool, producer, all, frames);
                long allocated = allocatedBytes() - before;
                long growth = keptBytes() - afterTenth;
                return new Footprint(
                        frames, (double) allocated / frames, growth, all.length, (double) (withKeys - empty) / keys);
            } finally {
                Reference.reachabilityFence(all);
            }
        }

        private static void send(WorkerPool pool, Producer producer, Key[] keys, int frames) {
            byte[] bytes = new byte[64];
            for (int n = 0; n < frames; n += 2) {
                Key key = keys[n / 2 % keys.length];
                pool.submit(key.feed(), key.symbol(), bytes);
                producer.claim(key, bytes.length).putLong(0, n).commit();
            }
        }

        private static long allocatedBytes() {
            var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
            return Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds()))
                    .sum();
        }

        private static long keptBytes() {
            System.gc();
            return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
                    + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                            .mapToLong(BufferPoolMXBean::getMemoryUsed)
                            .sum();
        }
    }
}
