package io.awp.bench.probe;

import io.awp.WorkerPool;
import io.awp.bench.report.Figure;
import io.awp.bench.report.Spread;
import io.awp.bench.turn.Job;
import io.awp.examples.exchange.Exchange;
import java.io.File;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.HdrHistogram.Histogram;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs the example's exchange with or without {@code resumeFrom}, first saturated and then at a fixed rate. One thread
 * sends for both gateways. The pool's two threads park and are not pinned, as in the example. An order's latency runs from
 * when it was due to be sent until its account has the answer, which is three calls later.
 *
 * @param directory where the exchange may make a directory to resume from, or null if it is to have none
 * @param window the length of one measurement. The whole takes about 12 of them
 */
public record ExchangeLoad(@Nullable String directory, int ordersPerSecond, Duration window)
        implements Job<List<Figure>> {
    private static final int WARM_UP_WINDOWS = 4;
    private static final int SATURATED_WINDOWS = 3;
    private static final int PACED_WINDOWS = 4;
    private static final int ORDERS_BETWEEN_CLOCK_READS = 256;

    @Override
    public List<Figure> run() {
        if (directory == null) {
            return measure("Without resumeFrom", Exchange.settings());
        }
        File run = new File(directory, UUID.randomUUID().toString());
        try {
            return measure("With resumeFrom", Exchange.settings().resumeFrom(run.toPath()));
        } finally {
            FileUtils.deleteQuietly(run);
        }
    }

    private List<Figure> measure(String name, WorkerPool.Builder settings) {
        Clients clients = new Clients();
        try (Exchange exchange = new Exchange(settings, clients::onDone)) {
            for (int i = 0; i < WARM_UP_WINDOWS; i++) {
                clients.flood(exchange);
            }
            double[] rates = new double[SATURATED_WINDOWS];
            Arrays.setAll(rates, i -> clients.flood(exchange));
            // The first window at a fixed rate warms the paths of a pool that sleeps.
            clients.pace(exchange, 1);
            Histogram latencies = clients.pace(exchange, PACED_WINDOWS);
            String paced = String.format(Locale.ROOT, " at %,d orders a second, µs", ordersPerSecond);
            return List.of(
                    Figure.of(name + ": orders a second, saturated", Spread.of(Arrays.stream(rates)), 0),
                    Figure.of(name + ": p50" + paced, latencies.getValueAtPercentile(50) / 1e3, 1),
                    Figure.of(name + ": p99" + paced, latencies.getValueAtPercentile(99) / 1e3, 1),
                    Figure.of(name + ": orders over a limit, %", 100.0 * exchange.refused() / clients.nextId, 1));
        }
    }

    /** Sends the orders. It changes what the workers read only while the exchange is quiet. */
    private final class Clients {
        private long nextId;
        private volatile long firstTimedId = Long.MAX_VALUE;
        private long[] doneAt = {};

        void onDone(long id) {
            long first = firstTimedId;
            if (id >= first) {
                doneAt[(int) (id - first)] = System.nanoTime();
            }
        }

        /** Returns the rate of one window, which lasts until its last order is done. */
        double flood(Exchange exchange) {
            long firstId = nextId;
            long id = firstId;
            long began = System.nanoTime();
            while (System.nanoTime() - began < window.toNanos()) {
                for (int i = 0; i < ORDERS_BETWEEN_CLOCK_READS; i++) {
                    exchange.send(id++);
                }
            }
            exchange.awaitQuiet();
            nextId = id;
            return (id - firstId) * 1e9 / (System.nanoTime() - began);
        }

        Histogram pace(Exchange exchange, int windows) {
            double gapNanos = 1e9 / ordersPerSecond;
            int orders = (int) (windows * window.toNanos() / gapNanos);
            doneAt = new long[orders];
            firstTimedId = nextId;
            long began = System.nanoTime();
            for (int i = 0; i < orders; i++) {
                waitUntil(began + (long) (i * gapNanos));
                exchange.send(nextId + i);
            }
            exchange.awaitQuiet();
            nextId += orders;
            Histogram latencies = new Histogram(3);
            for (int i = 0; i < orders; i++) {
                if (doneAt[i] == 0) {
                    throw new IllegalStateException("order " + (firstTimedId + i) + " was never done");
                }
                latencies.recordValue(doneAt[i] - began - (long) (i * gapNanos));
            }
            return latencies;
        }
    }

    /** It yields, so that a worker that wakes on this CPU can run. */
    private static void waitUntil(long due) {
        while (due - System.nanoTime() > 0) {
            Thread.yield();
        }
    }
}
