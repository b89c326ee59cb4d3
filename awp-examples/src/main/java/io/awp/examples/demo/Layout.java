package io.awp.examples.demo;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How many workers a run has, how many threads run them, and how those wait. */
record Layout(int workers, int threads, Wait waiting) {
    private static final int DEFAULT_WORKERS = 4;
    private static final int WORKERS_PER_THREAD = 8;
    private static final int MAX_WORKERS = 4096;

    /** One sender cannot keep more threads than this busy. */
    private static final int MAX_FITTED_THREADS = 4;

    /** Fills in the options that were left out. Each worker has its own thread unless a number of threads is given. */
    static Layout of(@Nullable Integer workers, @Nullable Integer threads, @Nullable Wait waiting) {
        int count = workers != null ? workers : threads != null ? workersFor(threads) : DEFAULT_WORKERS;
        return new Layout(
                count, Objects.requireNonNullElse(threads, count), Objects.requireNonNullElse(waiting, Wait.PARKING));
    }

    /** Leaves the sender a CPU and spins on the others. If there is no other, one thread parks. */
    static Layout fittedTo(int cpus) {
        int spare = cpus - 1;
        return spare == 0 ? of(null, 1, Wait.PARKING) : of(null, Math.min(spare, MAX_FITTED_THREADS), Wait.BUSY_SPIN);
    }

    private static int workersFor(int threads) {
        return (int) Math.min((long) threads * WORKERS_PER_THREAD, MAX_WORKERS);
    }

    boolean sharesThreads() {
        return threads < workers;
    }
}
