package io.awp.examples.demo;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import org.HdrHistogram.Histogram;

/** The report's table, with a row for each worker. */
final class WorkerTable {
    private static final List<String> HEADINGS =
            List.of("Worker", "Shard", "CPU", "Keys", "Frames", "Share", "Ring full", "p50", "p99", "Busiest key");
    private static final String NONE = "-";

    private WorkerTable() {}

    static List<String> lines(Outcome outcome) {
        long allFrames = outcome.sent().frames();
        List<List<String>> rows = new ArrayList<>();
        rows.add(HEADINGS);
        outcome.workers().forEach(worker -> rows.add(cells(worker, allFrames)));
        int[] widths = new int[HEADINGS.size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        return rows.stream().map(row -> line(row, widths)).toList();
    }

    private static List<String> cells(Outcome.Worker worker, long allFrames) {
        Ledger received = worker.received();
        OptionalInt cpu = worker.metrics().cpu();
        return List.of(
                String.valueOf(worker.metrics().index()),
                String.valueOf(worker.metrics().shard()),
                cpu.isPresent() ? String.valueOf(cpu.getAsInt()) : NONE,
                Units.count(received.tallies().size()),
                Units.count(received.frames()),
                Units.percent((double) received.frames() / allFrames),
                Units.count(worker.foundFull()),
                percentile(worker.latency(), 50),
                percentile(worker.latency(), 99),
                busiestKey(received, allFrames));
    }

    private static String percentile(Histogram latency, double percentile) {
        return latency.getTotalCount() == 0 ? NONE : Units.time(latency.getValueAtPercentile(percentile));
    }

    private static String busiestKey(Ledger received, long allFrames) {
        return received.tallies().entrySet().stream()
                .max(Comparator.comparingLong(key -> key.getValue().frames()))
                .map(key -> key.getKey() + " "
                        + Units.percent((double) key.getValue().frames() / allFrames))
                .orElse(NONE);
    }

    /** Numbers go to the right of their column; the last column is text. */
    private static String line(List<String> cells, int[] widths) {
        StringBuilder line = new StringBuilder();
        int last = cells.size() - 1;
        for (int column = 0; column < last; column++) {
            String cell = cells.get(column);
            line.append(" ".repeat(widths[column] - cell.length())).append(cell).append("  ");
        }
        return line + cells.get(last);
    }
}
