package io.awp.bench.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.awp.bench.report.Standing.Role;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** All results in one compact table, with a column for each JDK. */
final class Overview {
    private static final String LEGEND = """
            Each cell has AWP's figure, and then its ratio to the other's in the same round: the median, and the quartiles. M/s is
            million frames a second. For a latency, a lower ratio is better. The best peer has its best pause, which may be none,
            and a peer as shipped has none.""";

    private Overview() {}

    static String markdown(List<Result> results) {
        List<Integer> jdks =
                results.stream().map(Result::jdk).distinct().sorted().toList();
        Table table = new Table(
                Stream.concat(Stream.of("Row", "Measure"), jdks.stream().map(jdk -> "JDK " + jdk))
                        .toList());
        results.stream()
                .collect(groupingBy(Result::id, LinkedHashMap::new, toList()))
                .values()
                .forEach(row -> add(table, row, jdks));
        return table.under(LEGEND);
    }

    private static void add(Table table, List<Result> row, List<Integer> jdks) {
        Map<String, Map<Integer, String>> lines = new LinkedHashMap<>();
        for (Result result : row) {
            cells(result)
                    .forEach((measure, cell) -> lines.computeIfAbsent(measure, name -> new LinkedHashMap<>())
                            .put(result.jdk(), cell));
        }
        boolean first = true;
        for (var line : lines.entrySet()) {
            List<String> cells = new ArrayList<>();
            cells.add(first ? "`" + row.get(0).id() + "`" : "");
            cells.add(line.getKey());
            jdks.forEach(jdk -> cells.add(line.getValue().getOrDefault(jdk, "")));
            table.add(cells);
            first = false;
        }
    }

    /** Returns one JDK's cells, by the measure that each shows. */
    private static Map<String, String> cells(Result result) {
        Map<String, String> cells = new LinkedHashMap<>();
        Outcome outcome = result.outcome();
        if (outcome == null) {
            result.figures().stream()
                    .filter(figure -> !figure.detail())
                    .forEach(figure -> cells.put(
                            cells.isEmpty() ? result.title() + ". " + figure.name() : figure.name(),
                            Cells.figure(figure)));
            return cells;
        }
        Standing subject = outcome.subject();
        outcome.bestPeer().ifPresent(peer -> cells.put(result.title(), againstPeers(outcome, subject, peer)));
        for (Standing other : outcome.standings().subList(1, outcome.standings().size())) {
            if (other.role() == Role.VARIANT) {
                outcome.bestPeer()
                        .ifPresent(peer -> cells.put("The same, for " + other.name(), against(outcome, other, peer)));
            } else if (other.role() == Role.OTHER && (outcome.bestPeer().isEmpty() || !outcome.timesLatency())) {
                cells.put(
                        cells.isEmpty() ? result.title() : "The same, against " + other.name(),
                        against(outcome, subject, other));
            }
        }
        return cells;
    }

    private static String againstPeers(Outcome outcome, Standing subject, Standing best) {
        return against(outcome, subject, best)
                + outcome.bestShippedPeer()
                        .filter(shipped -> !shipped.equals(best))
                        .map(shipped -> "; "
                                + Cells.number(outcome.ratio(subject, shipped).median(), 2) + "x as shipped")
                        .orElse("");
    }

    private static String against(Outcome outcome, Standing subject, Standing other) {
        Double percentile = outcome.percentile();
        String figure = percentile == null
                ? Cells.millions(subject) + " M/s"
                : Cells.percentile(percentile) + " " + Cells.micros(subject.latencyAt(percentile)) + " µs";
        return figure + ", " + Cells.ratio(outcome.ratio(subject, other)) + " of " + other.name();
    }
}
