package io.awp.bench;

import io.awp.bench.report.Spread;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import net.openhft.affinity.Affinity;

/** Times a cache line between two CPUs. A host that moves virtual CPUs about changes this, and every ratio with it. */
record HandOff(int from, int to) {
    private static final int LINE = 16;
    private static final int TRIPS = 500;
    private static final int BATCHES = 9;
    private static final int WARM_UP_RUNS = 20;

    /** Has the loop compiled. */
    void warmUp() throws InterruptedException {
        for (int i = 0; i < WARM_UP_RUNS; i++) {
            measure();
        }
    }

    double measure() throws InterruptedException {
        AtomicLongArray line = new AtomicLongArray(2 * LINE);
        double[] nanos = new double[BATCHES];
        Thread echo = new Thread(() -> {
            Affinity.setAffinity(to);
            for (int batch = 0; batch < BATCHES; batch++) {
                volley(line, 2L * batch * TRIPS + 1);
            }
        });
        Thread server = new Thread(() -> {
            Affinity.setAffinity(from);
            for (int batch = 0; batch < BATCHES; batch++) {
                long began = System.nanoTime();
                volley(line, 2L * batch * TRIPS);
                nanos[batch] = (System.nanoTime() - began) / (2.0 * TRIPS);
            }
        });
        echo.start();
        server.start();
        echo.join();
        server.join();
        return Spread.of(Arrays.stream(nanos)).median();
    }

    private static void volley(AtomicLongArray line, long first) {
        for (long turn = first; turn < first + 2 * TRIPS; turn += 2) {
            while (line.get(LINE) != turn) {
                // No pause here: it would be most of the time measured.
            }
            line.setRelease(LINE, turn + 1);
        }
    }
}
