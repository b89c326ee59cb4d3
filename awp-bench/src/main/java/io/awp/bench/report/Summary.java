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
            A ratio is AWP's figure over the other's in the same round: the median, and the quartiles. The other's own median
            follows it, so two figures need not divide to their ratio. A paced peer has its best pause behind a saturating
            producer, which may be none, and a peer as shipped has none. Where threads wait, the brackets after a figure give
            the idle CPU and, after a rate, the p90 at 50,000/s.

            """;

    private static final Finder SUBJECT = outcome -> Optional.of(outcome.subject());

    /** Finds one contender of a comparison. */
    private interface Finder {
        Optional<Standing> find(Outcome outcome);
    }

    private final List<Result> results;
    private final List<Integer> jdks;

    Summary(List<Result> results) {
        this.results = results;
        this.jdks = results.stream().map(Result::jdk).distinct().sorted().toList();
    }

    String markdown() {
        Table rates = comparisons("Best paced peer", "Best peer as shipped");
        Table medians = comparisons("p50 against the best peer");
        Table tails = comparisons("p99 against the best peer");
        Table features = comparisons("Against");
        Table figures = new Table(head("Measure", jdk -> Stream.of("JDK " + jdk)));
        for (List<Result> row : group(Result::id).values()) {
            Outcome outcome = row.get(0).outcome();
            if (outcome == null) {
                addFigures(figures, row);
            } else if (outcome.bestPeer().isEmpty()) {
                addFeature(features, row, outcome);
            } else if (outcome.timesLatency()) {
                addAgainstPeers(outcome.timesTail() ? tails : medians, row, List.of(Outcome::bestPeer));
            } else {
                addAgainstPeers(rates, row, List.of(Outcome::bestPeer, Outcome::bestShippedPeer));
            }
        }
        return conditions()
                + LEGEND
                + rates.under("## Throughput\n\nIn million frames a second.")
                + medians.under(
                        "## Latency\n\nAs p50 / p90, in µs from the scheduled send, so a lower ratio is better.")
                + tails.under(
                        "## Tail latency\n\nAs p50 / p90 / p99, in µs from the scheduled send, so a lower ratio is better.")
                + features.under(
                        "## What a feature costs\n\nIn million frames a second, or as p50 / p90 in µs with the ratio of the p50s.")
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

    /** Adds a line for AWP, and one for each of its variants that any JDK has run. */
    private void addAgainstPeers(Table table, List<Result> row, List<Finder> peers) {
        table.add(line(row, row.get(0).title(), SUBJECT, peers));
        row.stream()
                .flatMap(result -> Stream.ofNullable(result.outcome()))
                .flatMap(outcome -> outcome.standings().stream())
                .filter(standing -> standing.role() == Standing.Role.VARIANT)
                .map(Standing::name)
                .distinct()
                .forEach(name -> table.add(line(row, "The same, for " + name, named(name), peers)));
    }

    private void addFeature(Table table, List<Result> row, Outcome first) {
        for (Standing other : first.standings().subList(1, first.standings().size())) {
            table.add(line(row, row.get(0).title(), SUBJECT, List.of(named(other.name()))));
        }
    }

    private static Finder named(String name) {
        return outcome -> outcome.standings().stream()
                .filter(standing -> standing.name().equals(name))
                .findFirst();
    }

    private List<String> line(List<Result> row, String load, Finder subject, List<Finder> rivals) {
        List<String> cells = new ArrayList<>(List.of("`" + row.get(0).id() + "`", load));
        for (int jdk : jdks) {
            cells.addAll(on(jdk, row)
                    .map(Result::outcome)
                    .flatMap(outcome -> subject.find(outcome).map(found -> compare(outcome, found, rivals)))
                    .orElse(Collections.nCopies(1 + rivals.size(), "")));
        }
        return cells;
    }

    private static List<String> compare(Outcome outcome, Standing subject, List<Finder> rivals) {
        List<String> cells = new ArrayList<>(List.of(cell(outcome, subject)));
        for (Finder rival : rivals) {
            cells.add(rival.find(outcome)
                    .map(other -> Cells.ratio(outcome.ratio(subject, other)) + " of " + other.name() + " "
                            + cell(outcome, other))
                    .orElse(""));
        }
        return cells;
    }

    private static String cell(Outcome outcome, Standing standing) {
        String figure = outcome.timesLatency()
                ? Stream.of(50.0, 90.0, 99.0)
                        .limit(outcome.timesTail() ? 3 : 2)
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

    private Table comparisons(String... rivals) {
        return new Table(head("Load", jdk -> Stream.concat(Stream.of("AWP, JDK " + jdk), Stream.of(rivals))));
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
