package io.awp.examples.demo;

import io.awp.ThreadMetrics;
import java.util.List;

/** The report's table of threads. A worker counts for the thread that it ended on. */
final class ThreadTable {
    private static final List<String> HEADINGS = List.of("Thread", "CPU", "Workers", "Busy", "Busy time");

    private ThreadTable() {}

    static List<String> lines(Outcome outcome) {
        Table table = new Table(HEADINGS, HEADINGS.size());
        for (Outcome.ThreadLoad load : outcome.threads()) {
            ThreadMetrics thread = load.metrics();
            table.add(List.of(
                    String.valueOf(thread.index()),
                    cpuOf(thread, outcome),
                    Units.count(thread.workerCount()),
                    Units.percent(outcome.shareOfRun(load.busyTime())),
                    Units.time(load.busyTime().toNanos())));
        }
        return table.lines();
    }

    /** The metrics give the pin for each worker, and not for each thread. */
    private static String cpuOf(ThreadMetrics thread, Outcome outcome) {
        return outcome.workers().stream()
                .map(Outcome.Worker::metrics)
                .filter(worker -> worker.thread() == thread.index())
                .flatMapToInt(worker -> worker.cpu().stream())
                .mapToObj(String::valueOf)
                .findFirst()
                .orElse(Table.NONE);
    }
}
