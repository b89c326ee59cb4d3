package io.awp.bench.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** All results as Markdown, with a line for each row and the JDKs side by side. */
final class Summary {
    private static final String LEGEND = """
            A ratio is AWP's figure over the other's in the same round: the median, and the quartiles. The other is the best
            peer, or in a row with no peers each variant. Where threads wait, the brackets after a figure give the idle CPU
            and, after a rate, the p90 at 50,000/s. `details.md` has every contender and its set-up.

            """;

    private final List<Result> results;
    private final List<Integer> jdks;

    Summary(List<Result> results) {
        this.results = results;
        this.jdks = results.stream().map(Result::jdk).distinct().sorted().toList();
    }

    String markdown() {
        Table rates = new Table(comparisonHead());
        Table latencies = new Table(comparisonHead());
        Table figures = new Table(head("Measure", jdk -> Stream.of("JDK " + jdk)));
        for (List<Result> row : group(Result::id).values()) {
            Outcome outcome = row.get(0).outcome();
            if (outcome == null) {
                addFigures(figures, row);
            } else {
                addComparison(outcome.timesLatency() ? latencies : rates, row, outcome);
            }
        }
        return conditions()
                + LEGEND
                + rates.under("## Throughput, in million frames a second")
                + latencies.under("## Latency as p50 / p90 / p99, in µs; a lower ratio is better")
                + figures.under("## Other measurements");
    }

    /** Rows from separate runs may differ in their conditions. Then each line names its rows. */
    private String conditions() {
        Map<String, List<Result>> groups = group(Result::conditions);
        StringBuilder text = new StringBuilder();
        groups.forEach((conditions, rows) -> text.append("- ")
                .append(conditions)
                .append(
                        groups.size() == jdks.size()
                                ? ""
                                : rows.stream().map(Result::id).collect(joining(", ", ": ", "")))
                .append(".\n"));
        return text + "\n";
    }

    private void addComparison(Table table, List<Result> row, Outcome first) {
        if (first.bestPeer().isPresent()) {
            table.add(line(row, Outcome::bestPeer));
            return;
        }
        for (Standing variant : first.standings().subList(1, first.standings().size())) {
            table.add(line(
                    row,
                    outcome -> outcome.standings().stream()
                            .filter(standing -> standing.name().equals(variant.name()))
                            .findFirst()));
        }
    }

    private List<String> line(List<Result> row, Function<Outcome, Optional<Standing>> rival) {
        List<String> cells =
                new ArrayList<>(List.of("`" + row.get(0).id() + "`", row.get(0).title()));
        for (int jdk : jdks) {
            cells.addAll(on(jdk, row)
                    .map(Result::outcome)
                    .flatMap(outcome -> rival.apply(outcome).map(other -> compare(outcome, other)))
                    .orElse(Collections.nCopies(3, "")));
        }
        return cells;
    }

    private static List<String> compare(Outcome outcome, Standing other) {
        Double judged = outcome.percentile();
        return List.of(
                cell(outcome, outcome.subject()),
                other.name() + " " + cell(outcome, other),
                (judged == null ? "" : Cells.percentile(judged) + " ") + Cells.ratio(outcome.ratio(other)));
    }

    private static String cell(Outcome outcome, Standing standing) {
        String figure = outcome.timesLatency()
                ? Stream.of(50.0, 90.0, 99.0)
                        .map(at -> Cells.micros(standing.latencyAt(at)))
                        .collect(joining(" / "))
                : Cells.millions(standing);
        Double idle = standing.idleShare();
        Long light = standing.lightP90Nanos();
        if (idle == null) {
            return figure;
        }
        return figure + " [" + Cells.percent(idle)
                + (light == null ? "" : ", " + Cells.micros(light.doubleValue()) + " µs") + "]";
    }

    private void addFigures(Table table, List<Result> row) {
        List<String> names = row.stream()
                .flatMap(result -> result.figures().stream())
                .map(Figure::name)
                .distinct()
                .toList();
        for (String name : names) {
            boolean first = name.equals(names.get(0));
            List<String> cells = new ArrayList<>(
                    List.of(first ? "`" + row.get(0).id() + "`: " + row.get(0).title() : "", name));
            for (int jdk : jdks) {
                cells.add(on(jdk, row).stream()
                        .flatMap(result -> result.figures().stream())
                        .filter(figure -> figure.name().equals(name))
                        .map(Cells::figure)
                        .collect(joining()));
            }
            table.add(cells);
        }
    }

    private List<String> comparisonHead() {
        return head("Load", jdk -> Stream.of("AWP, JDK " + jdk, "Against", "Ratio"));
    }

    private List<String> head(String second, Function<Integer, Stream<String>> forJdk) {
        return Stream.concat(Stream.of("Row", second), jdks.stream().flatMap(forJdk))
                .toList();
    }

    private Map<String, List<Result>> group(Function<Result, String> key) {
        return results.stream().collect(groupingBy(key, LinkedHashMap::new, toList()));
    }

    private static Optional<Result> on(int jdk, Collection<Result> row) {
        return row.stream().filter(result -> result.jdk() == jdk).findFirst();
    }
}
