package io.awp.internal.worker;

import java.util.List;

/** Which CPU each worker gets, if any, and whether a pin may fail. */
public record Pinning(List<Integer> cpus, boolean bestEffort) {
    public static final int UNPINNED = -1;

    int cpuOf(int worker) {
        return cpus.isEmpty() ? UNPINNED : cpus.get(worker % cpus.size());
    }
}
