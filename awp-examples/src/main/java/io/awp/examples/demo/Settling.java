package io.awp.examples.demo;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** Tells when the JIT compiler has gone quiet. Until then, on a machine with few CPUs, it takes one from the threads that are timed. */
final class Settling {
    private static final long QUIET_NANOS = Duration.ofMillis(500).toNanos();
    private static final long NEXT_TO_NOTHING_MILLIS = 10;

    private final CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    private final long giveUpAt;
    private long quietSince = System.nanoTime();
    private long compiledMillis;

    Settling(Duration limit) {
        giveUpAt = quietSince + limit.toNanos();
    }

    boolean isOver() {
        long now = System.nanoTime();
        long millis = compiler == null ? 0 : compiler.getTotalCompilationTime();
        if (millis - compiledMillis > NEXT_TO_NOTHING_MILLIS) {
            compiledMillis = millis;
            quietSince = now;
        }
        return now - quietSince >= QUIET_NANOS || now - giveUpAt >= 0;
    }
}
