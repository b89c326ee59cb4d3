package io.awp.bench;

import static io.awp.bench.report.Standing.Role.OTHER;
import static io.awp.bench.report.Standing.Role.PACED_PEER;
import static io.awp.bench.report.Standing.Role.SHIPPED_PEER;
import static io.awp.bench.report.Standing.Role.VARIANT;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.bench.report.Figure;
import io.awp.bench.report.Outcome;
import io.awp.bench.report.Result;
import io.awp.bench.report.Results;
import io.awp.bench.report.Standing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {
    @TempDir
    Path folder;

    @Test
    void takesRatiosRoundByRoundAgainstTheFastestPeer() throws IOException {
        String tables = save(
                17,
                null,
                standing("AWP", OTHER, 10, 20, 40),
                standing("Slow", SHIPPED_PEER, 1, 2, 4),
                standing("Fast", SHIPPED_PEER, 5, 40, 10),
                standing("Variant", OTHER, 90, 90, 90));

        assertThat(tables).contains("| 20.0 | 2.00x (1.25 to 3.00) of Fast 10.0 |");
    }

    @Test
    void showsThePacedAndTheShippedPeerApartAndLeavesOutOneThatDroppedOut() throws IOException {
        String tables = save(
                17,
                null,
                standing("AWP", OTHER, 20, 20, 20),
                standing("Shipped", SHIPPED_PEER, 10, 10, 10),
                standing("Paced", PACED_PEER, 40, 40, 40),
                standing("Dropped", PACED_PEER, 50));

        assertThat(tables)
                .contains("| 20.0 | 0.50x (0.50 to 0.50) of Paced 40.0 | 2.00x (2.00 to 2.00) of Shipped 10.0 |");
    }

    @Test
    void aVariantThatOnlyOneJdkRunsHasALineOfItsOwn() throws IOException {
        Standing awp = standing("AWP", OTHER, 20, 20, 20);
        Standing peer = standing("Peer", SHIPPED_PEER, 10, 10, 10);
        save(17, null, awp, peer);

        assertThat(save(25, null, awp, peer, standing("plain AWP", VARIANT, 5, 5, 5)))
                .contains("| The same, for plain AWP |  |  |  | 5.0 | 0.50x (0.50 to 0.50) of Peer 10.0 |");
    }

    @Test
    void holdsLatencyAgainstThePeerWithTheLeast() throws IOException {
        String tables = save(
                17,
                99.0,
                standing("AWP", OTHER, 20, 20, 20),
                standing("Late", SHIPPED_PEER, 80, 80, 80),
                standing("Prompt", SHIPPED_PEER, 10, 10, 10));

        assertThat(tables).contains("## Tail latency", "| 2.00x (2.00 to 2.00) of Prompt 0.01 / 0.01 / 0.01 |");
    }

    @Test
    void aRerunReplacesItsOwnJdkAndStandsBesideTheOther() throws IOException {
        Standing peer = standing("Peer", SHIPPED_PEER, 10, 10, 10);
        save(25, null, standing("AWP", OTHER, 30, 30, 30), peer);
        save(17, null, standing("AWP", OTHER, 10, 10, 10), peer);

        assertThat(save(17, null, standing("AWP", OTHER, 20, 20, 20), peer))
                .contains("| AWP, JDK 17 | Best paced peer | Best peer as shipped | AWP, JDK 25 |")
                .contains("| 2.00x (2.00 to 2.00) of Peer 10.0 | 30.0 | 3.00x (3.00 to 3.00) of Peer 10.0 |");
    }

    @Test
    void theSummaryIsOneTableWithAColumnForEachJdk() throws IOException {
        Standing shipped = standing("Peer", SHIPPED_PEER, 10, 10, 10);
        save(17, null, standing("AWP", OTHER, 20, 20, 20), shipped, standing("Peer", PACED_PEER, 40, 40, 40));
        save(25, null, standing("AWP", OTHER, 30, 30, 30), shipped, standing("plain AWP", OTHER, 60, 60, 60));
        Results results = new Results(folder, List.of("row"));
        List<Figure> figures = List.of(Figure.of("Hidden", 1).asDetail(), Figure.of("Bytes", 7));
        results.save(new Result("probe", "A probe", 25, "JDK 25", null, figures));

        assertThat(results.writeOverview()).contains("""
                | Row | Measure | JDK 17 | JDK 25 |
                |---|---|---|---|
                | `row` | A row | 20.0 M/s, 0.50x (0.50 to 0.50) of Peer; 2.00x as shipped | 30.0 M/s, 3.00x (3.00 to 3.00) of Peer |
                |  | The same, against plain AWP |  | 30.0 M/s, 0.50x (0.50 to 0.50) of plain AWP |
                | `probe` | A probe. Bytes |  | 7 |
                """);
    }

    private String save(int jdk, @Nullable Double percentile, Standing... standings) throws IOException {
        Results results = new Results(folder, List.of("row"));
        Outcome outcome = new Outcome(percentile, List.of(standings), List.of(30.0, 30.0, 100.0));
        results.save(new Result("row", "A row", jdk, "JDK " + jdk, outcome, List.of()));
        return results.writeTables();
    }

    /** Each value is a turn's rate in millions, and its one latency in nanoseconds. */
    private static Standing standing(String name, Standing.Role role, int... values) {
        List<Standing.Turn> turns = Arrays.stream(values)
                .mapToObj(value -> {
                    Histogram latencies = new Histogram(3);
                    latencies.recordValue(value);
                    return Standing.Turn.of(value * 1e6, latencies);
                })
                .toList();
        return new Standing(name, role, "default", null, null, turns);
    }
}
