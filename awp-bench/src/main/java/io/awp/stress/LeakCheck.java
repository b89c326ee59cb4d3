package io.awp.stress;

import io.awp.WorkerPool;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

/** Compares the JVM between rounds with how it was at the start. */
final class LeakCheck {
    /** Room for the classes, lambdas and logging that load as the run goes on. */
    private static final long HEAP_SLACK = 4 << 20;

    private static final int ATTEMPTS = 50;

    private final long heap;
    private final long direct;

    LeakCheck() throws InterruptedException {
        // The first pool of a JVM makes a little direct memory that all pools share, and that is no leak.
        WorkerPool.builder()
                .workers(1)
                .ringBytes(4096)
                .handler(frame -> {})
                .start()
                .close();
        collect();
        heap = heapBytes();
        direct = directBytes();
    }

    /** Threads take a moment to end, and direct memory is freed some time after a collection. */
    void check(Violations violations) throws InterruptedException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            collect();
            if (poolThreads().isEmpty() && directBytes() <= direct && heapBytes() <= heap + HEAP_SLACK) {
                return;
            }
        }
        violations.add("a leak: " + this + ", and threads " + poolThreads());
    }

    private static void collect() throws InterruptedException {
        System.gc();
        Thread.sleep(50);
    }

    private static List<String> poolThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("awp-") || name.startsWith("stress-"))
                .toList();
    }

    private static long heapBytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getCollectionUsage() != null)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    private static long directBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }

    @Override
    public String toString() {
        return String.format("heap %+,d bytes, direct memory %+,d bytes", heapBytes() - heap, directBytes() - direct);
    }
}
