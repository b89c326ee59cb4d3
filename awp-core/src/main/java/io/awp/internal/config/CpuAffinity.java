package io.awp.internal.config;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import net.openhft.affinity.Affinity;

/** The only door to Java-Thread-Affinity, and so to native code. Nothing loads until a method here is called. */
public final class CpuAffinity {
    /** The size of the kernel mask that the library passes. */
    public static final int MAX_CPUS = 1024;

    private static final String SLF4J_VERBOSITY = "slf4j.internal.verbosity";
    private static boolean loaded;

    private CpuAffinity() {}

    /** Returns the CPUs that the calling thread may use, highest first, as the kernel keeps the low ones busiest. */
    public static List<Integer> allowedCpus() {
        BitSet mask = call("read the CPU mask", () -> Affinity.getAffinity());
        if (mask.isEmpty()) {
            throw new IllegalStateException("cannot read the CPU mask: " + unsupported());
        }
        return mask.stream().boxed().sorted(Comparator.reverseOrder()).toList();
    }

    /** Pins the calling thread, and reads the mask back: where the library cannot pin, it silently does nothing. */
    public static void pin(int cpu) {
        BitSet wanted = new BitSet();
        wanted.set(cpu);
        BitSet actual = call("pin to CPU " + cpu, () -> {
            Affinity.setAffinity(wanted);
            return Affinity.getAffinity();
        });
        if (!actual.equals(wanted)) {
            throw new IllegalStateException("cannot pin to CPU " + cpu + ": "
                    + (actual.isEmpty() ? unsupported() : "the thread's mask is " + actual));
        }
    }

    private static String unsupported() {
        return "thread affinity is not available on " + System.getProperty("os.name")
                + ", or JNA has no native access (see --enable-native-access)";
    }

    private static BitSet call(String what, Supplier<BitSet> action) {
        try {
            load();
        } catch (RuntimeException | LinkageError e) {
            throw new IllegalStateException("cannot " + what + ": " + unsupported(), e);
        }
        try {
            return action.get();
        } catch (RuntimeException | LinkageError e) {
            throw new IllegalStateException(
                    "cannot " + what + ": the kernel refused (is the CPU online, and in this cpuset?): "
                            + e.getMessage(),
                    e);
        }
    }

    /** The library logs through SLF4J, which prints a warning as it starts if the application has no provider. */
    private static synchronized void load() {
        if (loaded) {
            return;
        }
        boolean quiet = System.getProperty(SLF4J_VERBOSITY) == null;
        if (quiet) {
            System.setProperty(SLF4J_VERBOSITY, "ERROR");
        }
        try {
            Affinity.getAffinityImpl();
            loaded = true;
        } finally {
            if (quiet) {
                System.clearProperty(SLF4J_VERBOSITY);
            }
        }
    }
}
