package io.awp.examples.demo;

import io.awp.WorkerMetrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/** The report's table of workers. In a large pool, those with the most frames have rows and the others share one. */
final class WorkerTable {
    private static final List<String> HEADINGS = List.of(
            "Worker",
            "Shard",
            "Thread",
            "CPU",
            "Keys",
            "Frames",
            "Share",
            "Busy",
            "Ring full",
            "p50",
            "p99",
            "Busiest key");
    private static final int MAX_ROWS = 16;
    private static final int BUSIEST_ROWS = 10;

    private final Outcome outcome;
    private final Table table = new Table(HEADINGS, HEADINGS.size() - 1);

    private WorkerTable(Outcome outcome) {
        this.outcome = outcome;
    }

    static List<String> lines(Outcome outcome, boolean everyWorker) {
        WorkerTable table = new WorkerTable(outcome);
        return everyWorker || outcome.workers().size() <= MAX_ROWS ? table.inFull() : table.busiestFirst();
    }

    private List<String> inFull() {
        outcome.workers().forEach(this::addRow);
        return table.lines();
    }

    private List<String> busiestFirst() {
        List<Outcome.Worker> ranked = outcome.workers().stream()
                .sorted(Comparator.comparingLong(worker -> -worker.received().frames()))
                .toList();
        ranked.subList(0, BUSIEST_ROWS).forEach(this::addRow);
        List<Outcome.Worker> others = ranked.subList(BUSIEST_ROWS, ranked.size());
        addRow(List.of(others.size() + " more", Table.NONE, Table.NONE, Table.NONE), others);
        return table.lines();
    }

    private void addRow(Outcome.Worker worker) {
        WorkerMetrics metrics = worker.metrics();
        OptionalInt cpu = metrics.cpu();
        addRow(
                List.of(
                        String.valueOf(metrics.index()),
                        String.valueOf(metrics.shard()),
                        String.valueOf(metrics.thread()),
                        cpu.isPresent() ? String.valueOf(cpu.getAsInt()) : Table.NONE),
                List.of(worker));
    }

    /** Adds a row that starts with these cells, and goes on with the figures of these workers together. */
    private void addRow(List<String> firstCells, List<Outcome.Worker> workers) {
        long frames = 0;
        Duration busy = Duration.ZERO;
        Histogram latency = Latencies.newHistogram();
        for (Outcome.Worker worker : workers) {
            frames += worker.received().frames();
            busy = busy.plus(worker.busyTime());
            latency.add(worker.latency());
        }
        List<String> cells = new ArrayList<>(firstCells);
        cells.addAll(List.of(
                Units.count(keys(workers)),
                Units.count(frames),
                share(frames),
                Units.percent(outcome.shareOfRun(busy)),
                Units.count(foundFull(workers)),
                percentile(latency, 50),
                percentile(latency, 99),
                busiestKey(workers)));
        table.add(cells);
    }

    private static long keys(List<Outcome.Worker> workers) {
        return workers.stream()
                .flatMap(worker -> worker.received().tallies().keySet().stream())
                .distinct()
                .count();
    }

    /** Counts each ring once, though several workers may share it. */
    private static long foundFull(List<Outcome.Worker> workers) {
        return workers.stream()
                .collect(Collectors.toMap(worker -> worker.metrics().shard(), Outcome.Worker::foundFull, Math::max))
                .values()
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private static String percentile(Histogram latency, double percentile) {
        return latency.getTotalCount() == 0 ? Table.NONE : Units.time(latency.getValueAtPercentile(percentile));
    }

    private String busiestKey(List<Outcome.Worker> workers) {
        return workers.stream()
                .flatMap(worker -> worker.received().tallies().entrySet().stream())
                .max(Comparator.comparingLong(key -> key.getValue().frames()))
                .map(key -> key.getKey() + " " + share(key.getValue().frames()))
                .orElse(Table.NONE);
    }

    private String share(long frames) {
        return Units.percent((double) frames / outcome.sent().frames());
    }
}
