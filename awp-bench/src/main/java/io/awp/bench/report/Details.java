package io.awp.bench.report;

import java.util.ArrayList;
import java.util.List;

/** One result in full, as Markdown: a line for each contender or figure. */
public final class Details {
    private Details() {}

    public static String of(Result result) {
        String heading = "### " + result.id() + ", JDK " + result.jdk() + ": " + result.title();
        Outcome outcome = result.outcome();
        if (outcome == null) {
            Table table = new Table(List.of("Measure", "Value"));
            result.figures().forEach(figure -> table.add(List.of(figure.name(), Cells.figure(figure))));
            return table.under(heading);
        }
        Table table = new Table(head(outcome));
        outcome.standings().forEach(standing -> table.add(line(outcome, standing)));
        return table.under(heading);
    }

    private static List<Double> percentiles(Outcome outcome) {
        return outcome.timesTail() ? List.of(50.0, 90.0, 99.0, 99.9, 100.0) : List.of(50.0, 90.0);
    }

    private static String remark(Outcome outcome, Standing standing) {
        if (outcome.bestPeer().filter(standing::equals).isPresent()) {
            return " (best peer)";
        }
        return outcome.playedAll(standing) ? "" : " (first fork only)";
    }

    private static List<String> head(Outcome outcome) {
        List<String> head = new ArrayList<>(List.of("Contender"));
        Double judged = outcome.percentile();
        if (judged == null) {
            head.addAll(List.of("M/s", "Ratio"));
        } else {
            percentiles(outcome).forEach(percentile -> head.add(Cells.percentile(percentile) + ", µs"));
            head.add(Cells.percentile(judged) + " ratio");
        }
        long far = outcome.farRounds().count();
        if (far > 0) {
            head.add("Cores far apart (" + far + " of " + outcome.handOffNanos().size() + " rounds)");
        }
        if (outcome.subject().idleShare() != null) {
            head.add("Idle CPU");
        }
        if (outcome.subject().lightP90Nanos() != null) {
            head.add("p90 at 50,000/s, µs");
        }
        head.add("Set-up");
        return head;
    }

    private static List<String> line(Outcome outcome, Standing standing) {
        boolean subject = standing.equals(outcome.subject());
        List<String> cells = new ArrayList<>(List.of(standing.name() + remark(outcome, standing)));
        if (outcome.timesLatency()) {
            percentiles(outcome).forEach(percentile -> cells.add(Cells.micros(standing.latencyAt(percentile))));
        } else {
            cells.add(Cells.millions(standing));
        }
        cells.add(subject ? "" : Cells.ratio(outcome.ratio(outcome.subject(), standing)));
        if (outcome.farRounds().findAny().isPresent()) {
            cells.add(
                    subject || !outcome.playedAll(standing)
                            ? ""
                            : Cells.number(outcome.farRatio(standing).median(), 2) + "x");
        }
        if (outcome.subject().idleShare() != null) {
            cells.add(standing.idleShare() == null ? "" : Cells.percent(standing.idleShare()));
        }
        if (outcome.subject().lightP90Nanos() != null) {
            cells.add(
                    standing.lightP90Nanos() == null
                            ? ""
                            : Cells.micros(standing.lightP90Nanos().doubleValue()));
        }
        cells.add(standing.setup());
        return cells;
    }
}
