package io.awp.examples.demo;

import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Prints a run's outcome. */
final class Report {
    private static final int MAX_FAULTS = 10;
    private static final long HELD_UP_NANOS = 500_000;

    private final PrintWriter out;
    private final Outcome outcome;

    Report(PrintWriter out, Outcome outcome) {
        this.out = out;
        this.outcome = outcome;
    }

    void print(Source source, Pacer pacer, PoolOptions options, List<String> warnings) {
        Ledger sent = outcome.sent();
        Layout layout = options.layout();
        row("Input", source.name());
        row("Pool", pool(layout) + ", " + options.describe());
        row("Frames", Units.count(sent.frames()));
        row("Keys", Units.count(sent.tallies().size()));
        row("Payload", Units.count(sent.bytes(), "byte") + ", largest " + Units.count(sent.largest()));
        row("Skipped", skipped(source.skipped()));
        row("Rate", rate(outcome) + ", " + pacer.describe());
        latency(pacer.isPaced(), options.warmupFrames());
        if (layout.sharesThreads()) {
            moves(options.balances());
        }
        notes(options, Stream.concat(outcome.events().warnings().stream(), warnings.stream()));
        out.println();
        if (layout.sharesThreads()) {
            table(ThreadTable.lines(outcome));
        }
        table(WorkerTable.lines(outcome, options.listsAllWorkers()));
        verdict(outcome.faults(), options.keepsOrder());
        out.flush();
    }

    /** Prints a tour, whose steady run is this report's outcome. */
    void print(Tour.Result tour, PoolOptions options, List<String> warnings) {
        row("Input", tour.input());
        row("Pool", pool(options.layout()) + ", " + options.describe());
        row("Frames", Units.count(tour.frames()) + " in all, with the warm-up");
        out.println();
        row("Rate", "when saturated: " + rate(tour.saturated()));
        row("", "one thread sends as fast as it can, and the handlers checksum every frame");
        row("Latency", "at " + Units.count(tour.steadyRate()) + " frames/s: " + percentiles(latencies()));
        row("", "from the scheduled send time to the handler");
        row("Sent late", percentiles(outcome.lateness()));
        out.println();
        if (outcome.lateness().getValueAtPercentile(99) > HELD_UP_NANOS) {
            row("Note", "the sender was held up, so the figures include waiting for a CPU; try an idle machine");
        }
        notes(
                options,
                Stream.of(tour.saturated().events().warnings(), outcome.events().warnings(), warnings)
                        .flatMap(List::stream)
                        .distinct());
        verdict(tour.faults(), options.keepsOrder());
        out.flush();
    }

    private void notes(PoolOptions options, Stream<String> warnings) {
        warnings.forEach(warning -> row("Note", warning));
        noteSharedCpus(options.layout());
        noteAbsentFeeds(options.broadcastFeeds());
        noteLookAlikeKeys();
    }

    private String pool(Layout layout) {
        return Units.count(outcome.workers().size(), "worker")
                + (layout.sharesThreads()
                        ? " on " + Units.count(outcome.threads().size(), "thread")
                        : "") + ", "
                + Units.count(outcome.shards().size(), "ring") + " of "
                + Units.size(outcome.shards().get(0).ringBytes());
    }

    private static String skipped(SkippedLines skipped) {
        return Units.count(skipped.total(), "line") + (skipped.total() == 0 ? "" : ": " + skipped.breakdown());
    }

    private static String rate(Outcome run) {
        return Units.count(Math.round(run.framesPerSecond())) + " frames/s, "
                + Units.oneDecimal(run.sent().bytes() * 1e3 / run.elapsedNanos()) + " MB/s over "
                + Units.time(run.elapsedNanos());
    }

    private Histogram latencies() {
        Histogram all = Latencies.newHistogram();
        outcome.workers().forEach(worker -> all.add(worker.latency()));
        return all;
    }

    private void latency(boolean paced, long warmupFrames) {
        Histogram all = latencies();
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

    private void moves(boolean balancing) {
        List<String> first = outcome.events().firstMoves();
        row(
                "Moves",
                Units.count(outcome.moves())
                        + (balancing ? "" : ", with balancing off")
                        + (!first.isEmpty() && outcome.moves() > first.size() ? ", starting with" : ""));
        first.forEach(move -> row("", move));
    }

    private void noteSharedCpus(Layout layout) {
        int threads = layout.threads();
        int available = Runtime.getRuntime().availableProcessors();
        long pinnedTo = outcome.workers().stream()
                .flatMapToInt(worker -> worker.metrics().cpu().stream())
                .distinct()
                .count();
        long cpus = pinnedTo > 0 ? pinnedTo : available;
        if (threads > cpus) {
            row(
                    "Note",
                    Units.count(threads, layout.sharesThreads() ? "thread" : "worker") + " share "
                            + Units.count(cpus, "CPU") + ", so latency includes waiting for one");
        } else if (layout.waiting().spins() && threads == available) {
            row("Note", "there are as many spinning threads as CPUs, so the sender may have none to itself");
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

    /** Venues do have labels that differ only in letter case, so they are not merged. */
    private void noteLookAlikeKeys() {
        Map<Labels, Labels> byLook = new HashMap<>();
        for (Labels key : outcome.sent().tallies().keySet()) {
            Labels twin = byLook.putIfAbsent(key.folded(), key);
            if (twin != null) {
                row("Note", "'" + twin + "' and '" + key + "' are two keys, since labels must match exactly");
                return;
            }
        }
    }

    private void verdict(List<String> faults, boolean ordered) {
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

    private void table(List<String> lines) {
        lines.forEach(out::println);
        out.println();
    }

    private void row(String label, String value) {
        out.println(String.format(Locale.ROOT, "%-10s%s", label, Text.escape(value)));
    }
}
