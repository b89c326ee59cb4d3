package io.awp.bench;

import io.awp.bench.turn.Footprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Puts results into Markdown tables. */
final class Markdown {
    private static final double[] PERCENTILES = {50, 90, 99, 99.9, 99.99, 100};

    /** Hand-off times that tell two threads of one core, cores with a common cache, and cores without one apart. */
    private static final int[] PLACEMENT_NANOS = {0, 25, 80, Integer.MAX_VALUE};

    private static final List<String> PLACEMENTS = List.of("under 25 ns", "25 to 80 ns", "over 80 ns");

    private Markdown() {}

    static String of(Outcome outcome) {
        List<Integer> placements = IntStream.range(0, PLACEMENTS.size())
                .filter(placement -> roundsIn(outcome, placement).findAny().isPresent())
                .boxed()
                .toList();
        List<String> head = new ArrayList<>(List.of("Contender", "Set-up"));
        head.addAll(
                outcome.isLatency()
                        ? List.of("p50, ns", "p90", "p99", "p99.9", "p99.99", "Max", "p99 ratio", "p50 ratio")
                        : List.of("M frames/s", "Ratio"));
        placements.forEach(placement -> head.add("Hand-off " + PLACEMENTS.get(placement) + " ("
                + roundsIn(outcome, placement).count() + " rounds)"));
        boolean targets = outcome.row().entries().stream().anyMatch(entry -> entry.target() != null);
        if (targets) {
            head.add("Target");
        }
        if (!outcome.row().work().isSpinning()) {
            head.add("Idle, % of a core");
        }
        List<List<String>> lines = new ArrayList<>();
        for (Outcome.Standing standing : outcome.standings()) {
            boolean first = lines.isEmpty();
            List<String> cells = new ArrayList<>(
                    List.of(standing.entry().name(), standing.setup().toString()));
            if (outcome.isLatency()) {
                Arrays.stream(PERCENTILES).forEach(p -> cells.add(format("%,.0f", standing.latencyAt(p))));
                cells.add(first ? "" : ratio(outcome.p99Ratio(standing)));
            } else {
                cells.add(format("%.1f", standing.rate().median() / 1e6));
            }
            cells.add(first ? "" : ratio(outcome.ratio(standing)));
            placements.forEach(placement -> cells.add(
                    first
                            ? ""
                            : format(
                                    "%.2fx",
                                    Spread.of(roundsIn(outcome, placement)
                                                    .mapToDouble(round -> outcome.ratioIn(round, standing)))
                                            .median())));
            if (targets) {
                cells.add(verdict(outcome, standing));
            }
            standing.idleShare().ifPresent(share -> cells.add(format("%.1f", 100 * share)));
            lines.add(cells);
        }
        return section(outcome.row().id(), outcome.row().title(), head, lines);
    }

    static String of(Footprint footprint) {
        return section(
                "memory",
                format("%,d frames over %,d keys", footprint.frames(), footprint.keys()),
                List.of("Allocated per frame", "Growth since a tenth of the frames", "Kept per key"),
                List.of(List.of(
                        format("%.4f bytes", footprint.allocatedPerFrame()),
                        format("%,d bytes", footprint.growthBytes()),
                        format("%.0f bytes", footprint.bytesPerKey()))));
    }

    static String of(List<Micro.Result> results) {
        return section(
                "micro",
                "JMH, one thread",
                List.of("Benchmark", "ns per operation", "Bytes allocated"),
                results.stream()
                        .map(result -> List.of(
                                result.name(),
                                format("%.1f +/- %.1f", result.nanos(), result.error()),
                                format("%.2f", result.allocatedBytes())))
                        .toList());
    }

    private static IntStream roundsIn(Outcome outcome, int placement) {
        return outcome.rounds()
                .filter(round -> outcome.handOffNanos().get(round) >= PLACEMENT_NANOS[placement]
                        && outcome.handOffNanos().get(round) < PLACEMENT_NANOS[placement + 1]);
    }

    private static String verdict(Outcome outcome, Outcome.Standing standing) {
        Double target = standing.entry().target();
        if (target == null) {
            return "";
        }
        double ratio = outcome.ratio(standing).median();
        return target + "x: " + ((outcome.isLatency() ? ratio <= target : ratio >= target) ? "met" : "missed");
    }

    private static String ratio(Spread spread) {
        return format("%.2fx (%.2f to %.2f)", spread.median(), spread.low(), spread.high());
    }

    private static String section(String id, String title, List<String> head, List<List<String>> lines) {
        return "### " + id + ": " + title + "\n\n" + line(head) + "|---".repeat(head.size()) + "|\n"
                + lines.stream().map(Markdown::line).collect(Collectors.joining());
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
