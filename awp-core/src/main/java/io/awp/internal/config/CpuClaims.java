package io.awp.internal.config;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which CPUs the pools of this JVM have pinned threads to, so that automatic pinning can take the free ones first. */
public final class CpuClaims {
    /** For each CPU, the pool of each thread that is pinned there. */
    private static final Map<Integer, List<String>> POOLS = new HashMap<>();

    private CpuClaims() {}

    /** Records a pinned thread. Returns the name of another pool that has one there too, or null. */
    public static synchronized @Nullable String take(int cpu, String pool) {
        List<String> pools = POOLS.computeIfAbsent(cpu, unused -> new ArrayList<>());
        String other =
                pools.stream().filter(name -> !name.equals(pool)).findFirst().orElse(null);
        pools.add(pool);
        return other;
    }

    public static synchronized void release(int cpu, String pool) {
        List<String> pools = POOLS.get(cpu);
        if (pools != null) {
            pools.remove(pool);
        }
    }

    /** Returns the CPUs with the least used first, and otherwise in the order given. */
    public static synchronized List<Integer> freeFirst(List<Integer> cpus) {
        return cpus.stream()
                .sorted(Comparator.comparingInt(
                        cpu -> POOLS.getOrDefault(cpu, List.of()).size()))
                .toList();
    }
}
