package io.awp.internal.metrics;

import io.awp.Latencies;
import io.awp.PoolMetrics;
import io.awp.RejectedException;
import io.awp.ShardMetrics;
import io.awp.WorkerMetrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Metrics for people to read. The layout is not part of the API. */
final class MetricsText {
    private static final List<String> HEAD = List.of(
            "worker",
            "shard",
            "thread",
            "state",
            "cpu",
            "processed",
            "errors",
            "restarts",
            "depth",
            "max fill",
            "blocks",
            "blocked",
            "parks",
            "wake-ups",
            "quiet for",
            "delay p50",
            "p99",
            "max",
            "handler p50",
            "p99",
            "max",
            "hottest key");

    private MetricsText() {}

    static String table(PoolMetrics pool) {
        List<List<String>> rows = new ArrayList<>(List.of(HEAD));
        pool.workers().forEach(worker -> rows.add(row(worker, pool.shards().get(worker.shard()))));
        int[] widths = IntStream.range(0, HEAD.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        return summary(pool)
                + rows.stream()
                        .map(row -> IntStream.range(0, widths.length)
                                .mapToObj(i -> " ".repeat(widths[i] - row.get(i).length()) + row.get(i))
                                .collect(Collectors.joining("  ", "\n", "")))
                        .collect(Collectors.joining());
    }

    private static String summary(PoolMetrics pool) {
        String rejections = Arrays.stream(RejectedException.Reason.values())
                .filter(reason -> pool.rejections(reason) > 0)
                .map(reason -> ", " + count(pool.rejections(reason)) + " " + reason)
                .collect(Collectors.joining());
        return String.format(
                Locale.ROOT,
                "pool %s: %,d submitted, %,d processed, %,d errors, %,d callback errors, %,d stalls, %,d over budget\nkeys %,d of %,d; skew %.2f; refused: %,d full%s%s",
                pool.name(),
                pool.submitted(),
                pool.processed(),
                pool.errors(),
                pool.callbackErrors(),
                pool.stalls(),
                pool.budgetViolations(),
                pool.keyCount(),
                pool.maxKeys(),
                pool.skew(),
                pool.fullRejections(),
                rejections,
                threads(pool));
    }

    private static String threads(PoolMetrics pool) {
        if (pool.threads().isEmpty() || (pool.threads().size() == pool.workers().size() && pool.moves() == 0)) {
            return "";
        }
        return pool.threads().stream()
                .map(thread -> Math.round(100 * thread.busyShare()) + "%")
                .collect(Collectors.joining(" ", "; threads busy: ", "; " + count(pool.moves()) + " moves"));
    }

    private static List<String> row(WorkerMetrics worker, ShardMetrics shard) {
        List<String> cells = new ArrayList<>(List.of(
                count(worker.index()),
                count(shard.index()) + (shard.state() == ShardMetrics.State.OPEN ? "" : " " + shard.state()),
                count(worker.thread()),
                worker.state().toString(),
                worker.cpu().isPresent() ? count(worker.cpu().getAsInt()) : "-",
                count(worker.processed()),
                count(worker.errors()),
                count(worker.restarts()),
                count(shard.depth()),
                100 * shard.maxDepthBytes() / shard.ringBytes() + "%",
                count(shard.producerBlocks()),
                time(shard.blockedTime()),
                count(worker.parks()),
                count(worker.wakeups()),
                time(worker.sinceProgress())));
        for (Latencies times : List.of(worker.queueDelay(), worker.handlerTime())) {
            Stream.of(times.percentile(50), times.percentile(99), times.max())
                    .forEach(time -> cells.add(times.count() == 0 ? "-" : time(time)));
        }
        cells.add(shard.hotKeys().isEmpty() ? "-" : shard.hotKeys().get(0).toString());
        return cells;
    }

    private static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    private static String time(Duration time) {
        long nanos = time.toNanos();
        if (nanos < 10_000) {
            return nanos + " ns";
        }
        if (nanos < 10_000_000) {
            return nanos / 1_000 + " us";
        }
        return time.toSeconds() < 10 ? time.toMillis() + " ms" : time.toSeconds() + " s";
    }
}
