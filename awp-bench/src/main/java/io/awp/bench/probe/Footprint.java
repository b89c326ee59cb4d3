package io.awp.bench.probe;

import io.awp.Key;
import io.awp.Producer;
import io.awp.WorkerPool;
import io.awp.bench.contenders.AwpSetup;
import io.awp.bench.report.Figure;
import io.awp.bench.turn.Job;
import io.awp.bench.work.Workload;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;

/**
 * What a pool allocates, on all threads, for a claim and a submit by labels in turn, and what it keeps of the
 * heap and direct memory. A first run of a tenth of the frames warms it.
 */
public record Footprint(int workers, int threads, int frames, int keys, AwpSetup.Tuning tuning)
        implements Job<List<Figure>> {
    @Override
    public List<Figure> run() {
        long[] sums = new long[32 * workers];
        Key[] all = new Key[keys];
        WorkerPool.Builder builder = WorkerPool.builder();
        tuning.apply(builder);
        try (WorkerPool pool = builder.workers(workers)
                        .threads(threads)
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
            return List.of(
                    Figure.of("Bytes allocated a frame", (double) allocated / frames, 4),
                    Figure.of("Growth after the first tenth, bytes", growth).asDetail(),
                    Figure.of("Bytes kept for a key, with its symbol", (double) (withKeys - empty) / keys, 0));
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

    static long allocatedBytes() {
        var bean = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        return Arrays.stream(bean.getThreadAllocatedBytes(bean.getAllThreadIds()))
                .sum();
    }

    static long keptBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
                + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .filter(pool -> pool.getName().equals("direct"))
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum();
    }
}
