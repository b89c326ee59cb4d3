package io.awp.internal.worker;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which CPU each worker gets, if any, and whether a pin may fail.
 *
 * @param unavailable why automatic, best-effort pinning found no CPUs
 */
public record Pinning(
        List<Integer> cpus, boolean bestEffort, @Nullable Throwable unavailable) {
    public static final int UNPINNED = -1;

    int cpuOf(int worker) {
        return cpus.isEmpty() ? UNPINNED : cpus.get(worker % cpus.size());
    }
}
