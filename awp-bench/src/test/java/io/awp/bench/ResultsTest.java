package io.awp.bench;

import static org.assertj.core.api.Assertions.assertThat;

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
                standing("AWP", false, 10, 20, 40),
                standing("Slow", true, 1, 2, 4),
                standing("Fast", true, 5, 40, 10),
                standing("Variant", false, 90, 90, 90));

        assertThat(tables).contains("| 20.0 | Fast 10.0 | 2.00x (1.25 to 3.00) |");
    }

    @Test
    void holdsLatencyAgainstThePeerWithTheLeast() throws IOException {
        String tables = save(
                17,
                90.0,
                standing("AWP", false, 20, 20, 20),
                standing("Late", true, 80, 80, 80),
                standing("Prompt", true, 10, 10, 10));

        assertThat(tables).contains("| Prompt 0.01 / 0.01 / 0.01 | p90 2.00x (2.00 to 2.00) |");
    }

    @Test
    void aRerunReplacesItsOwnJdkAndStandsBesideTheOther() throws IOException {
        Standing peer = standing("Peer", true, 10, 10, 10);
        save(25, null, standing("AWP", false, 30, 30, 30), peer);
        save(17, null, standing("AWP", false, 10, 10, 10), peer);

        assertThat(save(17, null, standing("AWP", false, 20, 20, 20), peer))
                .contains("| AWP, JDK 17 | Against | Ratio | AWP, JDK 25 |")
                .contains("| 20.0 | Peer 10.0 | 2.00x (2.00 to 2.00) | 30.0 | Peer 10.0 | 3.00x (3.00 to 3.00) |");
    }

    private String save(int jdk, @Nullable Double percentile, Standing... standings) throws IOException {
        Results results = new Results(folder, List.of("row"));
        Outcome outcome = new Outcome(percentile, List.of(standings), List.of(30.0, 30.0, 100.0));
        results.save(new Result("row", "A row", jdk, "JDK " + jdk, outcome, List.of()));
        return results.writeTables();
    }

    /** Each value is a turn's rate in millions, and its one latency in nanoseconds. */
    private static Standing standing(String name, boolean peer, int... values) {
        List<Standing.Turn> turns = Arrays.stream(values)
                .mapToObj(value -> {
                    Histogram latencies = new Histogram(3);
                    latencies.recordValue(value);
                    return Standing.Turn.of(value * 1e6, latencies);
                })
                .toList();
        return new Standing(name, peer, "default", null, null, turns);
    }
}
