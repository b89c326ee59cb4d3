package io.awp.internal.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which CPU each thread gets, if any, and whether a pin may fail.
 *
 * @param automatic whether the pool chose the CPUs itself
 * @param unavailable why automatic, best-effort pinning found no CPUs
 */
public record Pinning(
        List<Integer> cpus,
        boolean automatic,
        boolean bestEffort,
        @Nullable Throwable unavailable) {

    public static final int UNPINNED = -1;

    public int cpuOf(int thread) {
        return cpus.isEmpty() ? UNPINNED : cpus.get(thread % cpus.size());
    }
}
