package io.awp.examples.demo;

import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.HdrHistogram.Histogram;

/** Prints a run's outcome. */
final class Report {
    private static final int MAX_FAULTS = 10;

    private final PrintWriter out;
    private final Outcome outcome;

    Report(PrintWriter out, Outcome outcome) {
        this.out = out;
        this.outcome = outcome;
    }

    void print(Source source, Pacer pacer, PoolOptions options, List<String> warnings) {
        Ledger sent = outcome.sent();
        row("Input", source.name());
        row("Pool", pool() + ", " + options.describe());
        row("Frames", Units.count(sent.frames()));
        row("Keys", Units.count(sent.tallies().size()));
        row("Payload", Units.count(sent.bytes(), "byte") + ", largest " + Units.count(sent.largest()));
        row("Skipped", skipped(source.skipped()));
        row("Rate", rate() + ", " + pacer.describe());
        latency(pacer.isPaced(), options.warmupFrames());
        warnings.forEach(warning -> row("Note", warning));
        noteSharedCpus();
        noteAbsentFeeds(options.broadcastFeeds());
        out.println();
        WorkerTable.lines(outcome).forEach(out::println);
        out.println();
        verdict(options.keepsOrder());
        out.flush();
    }

    private String pool() {
        return Units.count(outcome.workers().size(), "worker") + ", "
                + Units.count(outcome.shards().size(), "ring") + " of "
                + Units.size(outcome.shards().get(0).ringBytes());
    }

    private static String skipped(SkippedLines skipped) {
        return Units.count(skipped.total(), "line") + (skipped.total() == 0 ? "" : ": " + skipped.breakdown());
    }

    private String rate() {
        double seconds = outcome.elapsedNanos() / 1e9;
        return Units.count(Math.round(outcome.sent().frames() / seconds)) + " frames/s, "
                + Units.oneDecimal(outcome.sent().bytes() / seconds / 1e6) + " MB/s over "
                + Units.time(outcome.elapsedNanos());
    }

    private void latency(boolean paced, long warmupFrames) {
        Histogram all = Latencies.newHistogram();
        outcome.workers().forEach(worker -> all.add(worker.latency()));
        if (all.getTotalCount() == 0) {
            row("Latency", "not measured: --warmup-frames covers every frame");
            return;
        }
        row("Latency", percentiles(all));
        row(
                "",
                "from the " + (paced ? "scheduled send time" : "submit") + " to the handler"
                        + (warmupFrames == 0 ? "" : ", without the first " + Units.count(warmupFrames, "frame")));
        if (paced) {
            row("Sent late", percentiles(outcome.lateness()));
        }
    }

    private static String percentiles(Histogram all) {
        StringBuilder text = new StringBuilder();
        for (String percentile : List.of("50", "90", "99", "99.9")) {
            long nanos = all.getValueAtPercentile(Double.parseDouble(percentile));
            text.append("p" + percentile + " " + Units.time(nanos) + ", ");
        }
        return text + "max " + Units.time(all.getMaxValue());
    }

    private void noteSharedCpus() {
        int workers = outcome.workers().size();
        long pinnedTo = outcome.workers().stream()
                .flatMapToInt(worker -> worker.metrics().cpu().stream())
                .distinct()
                .count();
        long cpus = pinnedTo > 0 ? pinnedTo : Runtime.getRuntime().availableProcessors();
        if (workers > cpus) {
            row(
                    "Note",
                    workers + " workers share " + Units.count(cpus, "CPU") + ", so latency includes waiting for one");
        }
    }

    private void noteAbsentFeeds(List<String> broadcastFeeds) {
        Set<Labels> keys = outcome.sent().tallies().keySet();
        for (String feed : broadcastFeeds) {
            if (keys.stream().noneMatch(labels -> labels.feed().equals(feed))) {
                row("Note", "no frame had the broadcast feed '" + feed + "'");
            }
        }
    }

    private void verdict(boolean ordered) {
        List<String> faults = outcome.faults();
        if (!faults.isEmpty()) {
            row("FAILED", Units.count(faults.size(), "fault") + (faults.size() > MAX_FAULTS ? ", starting with" : ""));
            faults.stream().limit(MAX_FAULTS).forEach(fault -> row("", fault));
        } else if (ordered) {
            row("Verified", "each key's frames arrived once, in order, with the bytes sent");
        } else {
            row("Verified", "each key's frames arrived once, with the bytes sent");
            row("", "order was not checked: several workers on a shard give it up");
        }
    }

    private void row(String label, String value) {
        out.println(String.format(Locale.ROOT, "%-10s%s", label, value));
    }
}
