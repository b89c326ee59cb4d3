package io.awp.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.awp.bench.contenders.Contender;
import io.awp.bench.contenders.Setup;
import io.awp.bench.turn.Turn;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import net.openhft.affinity.Affinity;
import org.HdrHistogram.HistogramLogReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the suite in turns far too short to measure anything. Each turn checks the sum that its contender read. */
class BenchTest {
    private final StringWriter printed = new StringWriter();

    @TempDir
    Path folder;

    @BeforeEach
    void needsTwoCpus() {
        assumeTrue(Affinity.getAffinity().cardinality() >= 2, "the benchmarks need two CPUs to pin to");
    }

    @Test
    void writesTablesJsonHistogramsAndCharts() throws IOException {
        Path capture = Files.writeString(
                folder.resolve("feed"),
                "1700000000.1 {\"a\":1}\nwss://x\n1700000000.2 {\"a\":\"" + "b".repeat(200) + "\"}\n");

        assertThat(run("--only=bursts,fan-in", "--capture=" + capture))
                .as(printed::toString)
                .isZero();

        assertThat(Files.readString(folder.resolve("results.md")))
                .contains("| Disruptor | multi-producer", "| ForkJoinPool |", "| Floor |", "p99.99");
        JsonNode json =
                new ObjectMapper().readTree(folder.resolve("results.json").toFile());
        assertThat(json.at("/fan-in/contenders/0/ratio/median").asDouble()).isEqualTo(1);
        assertThat(json.at("/fan-in/contenders/3/framesPerSecond")).hasSize(2);
        try (var log = new HistogramLogReader(folder.resolve("bursts.hlog").toFile())) {
            assertThat(log.nextIntervalHistogram().getTag()).isEqualTo("AWP");
        }
        if (!printed.toString().contains("No charts")) {
            assertThat(ImageIO.read(folder.resolve("bursts.png").toFile()).getWidth())
                    .isPositive();
        }
    }

    @Test
    void refusesAnUnknownRowAndAMissingCapture() {
        assertThat(run("--only=mspc")).isEqualTo(2);
        assertThat(run("--capture=absent.gz")).isEqualTo(2);

        assertThat(printed.toString())
                .contains("there is no row mspc", "absent.gz: no such file")
                .doesNotContain("\tat ");
    }

    @Test
    void addsPinnedRowsOnAMachineWithMoreCpus() {
        List<Row> rows = new Suite(IntStream.range(0, 6).boxed().toList()).rest(null);

        assertThat(rows)
                .extracting(Row::id)
                .contains("pinned-workers-4", "pinned-producers-4")
                .doesNotContain("pinned-workers-8");
    }

    @Test
    void failsAContenderThatReadsTheWrongBytes() {
        var work = new Workload(Traffic.of(64), 1, 1, 1, List.of(), 0);
        Setup careless = (workload, sinks) -> new Contender() {
            @Override
            public Sender newSender() {
                return (key, n, words) -> sinks.get(0).accept(n, Words.sum(n == 5 ? 6 : n, words));
            }

            @Override
            public void close() {}
        };

        assertThatThrownBy(() -> new Turn(work, 100, 0).run(careless, false)).hasMessageContaining("with a sum of");
    }

    private int run(String... arguments) {
        var out = new PrintWriter(printed, true);
        String[] all = Stream.concat(
                        Stream.of("--forks=1", "--rounds=2", "--turn-millis=3", "--out=" + folder),
                        Stream.of(arguments))
                .toArray(String[]::new);
        return new Bench().command().setOut(out).setErr(out).execute(all);
    }
}
