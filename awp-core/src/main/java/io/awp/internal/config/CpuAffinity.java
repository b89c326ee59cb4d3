package io.awp.internal.config;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import net.openhft.affinity.Affinity;
import org.jspecify.annotations.Nullable;

/** The only door to Java-Thread-Affinity, and so to native code. Nothing loads until a method here is called. */
public final class CpuAffinity {
    /** The size of the kernel mask that the library passes. */
    public static final int MAX_CPUS = 1024;

    private static boolean loaded;

    /** Why JNA could not load. Only the first attempt tells. */
    private static @Nullable Throwable loadFailure;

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
        return "thread affinity is not available on " + System.getProperty("os.name");
    }

    private static BitSet call(String what, Supplier<BitSet> action) {
        Throwable failure = load();
        if (failure != null) {
            Throwable root = failure;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            throw new IllegalStateException(
                    "cannot " + what + ": the pinning library or JNA could not load: " + root, failure);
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

    /** Returns why it failed, or null. JNA comes first, as the library would swallow its failure and then do nothing. */
    @SuppressWarnings("StaticAssignmentOfThrowable")
    private static synchronized @Nullable Throwable load() {
        if (!loaded) {
            try {
                // A named module does not read the class path unless it asks, and until then a class literal fails.
                Class<?> library =
                        Class.forName("net.openhft.affinity.Affinity", false, CpuAffinity.class.getClassLoader());
                CpuAffinity.class.getModule().addReads(library.getModule());
                Class.forName("com.sun.jna.Native", true, library.getClassLoader());
                Affinity.getAffinityImpl();
            } catch (ClassNotFoundException | RuntimeException | LinkageError e) {
                loadFailure = e;
            }
            loaded = true;
        }
        return loadFailure;
    }
}
