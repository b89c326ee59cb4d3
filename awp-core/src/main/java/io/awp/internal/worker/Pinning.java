package io.awp.internal.worker;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Which CPU each worker gets, if any, and whether a pin may fail.
 *
 * @param unavailable why automatic, best-effort pinning found no CPUs
 */
public record Pinning(
        List<Integer> cpus, boolean bestEffort, @Nullable Throwable unavailable) {
    public static final int UNPINNED = -1;

    /** Pins the calling thread, and returns its CPU. A failure is thrown, or under best effort passed on. */
    int pin(int worker, Consumer<Throwable> tolerated) {
        if (unavailable != null) {
            tolerated.accept(unavailable);
        }
        if (cpus.isEmpty()) {
            return UNPINNED;
        }
        int cpu = cpus.get(worker % cpus.size());
        try {
            CpuAffinity.pin(cpu);
            return cpu;
        } catch (IllegalStateException e) {
            if (!bestEffort) {
                throw e;
            }
            tolerated.accept(e);
            return UNPINNED;
        }
    }
}
