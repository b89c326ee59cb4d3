package io.awp.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.awp.bench.report.Result;
import io.awp.bench.report.Results;
import io.awp.bench.report.Standing;
import io.awp.bench.report.Standing.Role;
import io.awp.bench.turn.Fork;
import io.awp.bench.work.RecordingPlace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import net.openhft.affinity.Affinity;
import org.HdrHistogram.HistogramLogReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the suite in turns far too short to measure anything. Each turn checks the sum that its contender read. */
class BenchTest {
    /** Most of a short row's time would go to waiting for the optimizing compiler. */
    private static final String QUICK_COMPILER = "--jvm-flag=-XX:TieredStopAtLevel=1";

    private final StringWriter printed = new StringWriter();

    @TempDir
    Path folder;

    @BeforeEach
    void needsTwoCpus() {
        assumeTrue(Affinity.getAffinity().cardinality() >= 2, "the benchmarks need two CPUs to pin to");
    }

    @Test
    @Tag("large")
    void writesTablesJsonHistogramsAndChartsAndKeepsEarlierRows() throws IOException {
        Path capture = Files.writeString(
                folder.resolve("feed"),
                "1700000000.1 {\"a\":1}\nwss://x\n1700000000.2 {\"a\":\"" + "b".repeat(200) + "\"}\n");

        assertThat(run("--only=bursts-recorded,workers-4-tail", "--capture=" + capture))
                .as(printed::toString)
                .isZero();
        assertThat(run("--only=workers-2")).as(printed::toString).isZero();

        assertThat(Files.readString(folder.resolve("results.md")))
                .contains("| `bursts-recorded` |", "## Tail latency", "| `workers-2` |");
        assertThat(Files.readString(folder.resolve("details.md")))
                .contains("multi-producer", "(best peer)", "| Floor |", "p99.9", "Idle CPU", "p90 at 50,000/s");
        Path raw = folder.resolve("jdk-" + Runtime.version().feature());
        JsonNode json =
                new ObjectMapper().readTree(raw.resolve("workers-2.json").toFile());
        assertThat(json.at("/outcome/standings/1/turns")).hasSize(2);
        try (var log =
                new HistogramLogReader(raw.resolve("bursts-recorded.hlog").toFile())) {
            assertThat(log.nextIntervalHistogram().getTag()).isEqualTo("AWP");
        }
        if (!printed.toString().contains("No charts")) {
            for (String chart : List.of("latency.png", "throughput.png")) {
                assertThat(ImageIO.read(folder.resolve(chart).toFile()).getWidth())
                        .isPositive();
            }
        }
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    @Tag("large")
    void onlyTheBestPeersPlayTheSecondFork() throws IOException {
        assertThat(run("--only=spsc", "--forks=2")).as(printed::toString).isZero();

        Result result = new Results(folder, List.of()).load().get(0);
        List<Standing> standings = Objects.requireNonNull(result.outcome()).standings();
        assertThat(standings).extracting(Standing::role).contains(Role.PACED_PEER, Role.SHIPPED_PEER);
        assertThat(standings)
                .filteredOn(
                        standing -> standing.role().isPeer() && standing.turns().size() == 4)
                .hasSize(2)
                .anyMatch(standing -> standing.role() == Role.SHIPPED_PEER);
        assertThat(standings.stream().anyMatch(standing -> standing.role() == Role.VARIANT))
                .isEqualTo(Runtime.version().feature() >= 24);
    }

    @Test
    @Tag("large")
    void aJournalRowRunsChronicleQueueAndLeavesNoRunBehind() throws IOException {
        Path capture = Files.writeString(folder.resolve("feed"), "1700000000.1 {\"a\":1}\n");

        assertThat(run("--only=journal-growing", "--capture=" + capture))
                .as(printed::toString)
                .isZero();

        assertThat(Files.readString(folder.resolve("details.md"))).contains("recordTo in memory", "a tailer in memory");
        printed.getBuffer().setLength(0);
        assertThat(run("--report")).isZero();
        assertThat(printed.toString()).containsOnlyOnce("| Row |").contains("of Chronicle Queue");
        assertThat(RecordingPlace.all(folder))
                .noneMatch(place -> place.directory().exists());
    }

    @Test
    void skipsRecordedTrafficWithoutACapture() {
        assertThat(run("--only=rings-8-recorded")).isZero();

        assertThat(printed.toString()).contains("rings-8-recorded is skipped", "--capture");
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
    void neverHasChroniclesAnalytics() {
        assertThat(getClass().getResource("/net/openhft/chronicle/analytics/Analytics.class"))
                .isNull();
        assertThat(Fork.FLAGS).contains("-Dchronicle.analytics.disable=true");
    }

    @Test
    void addsPinnedRowsOnAMachineWithMoreCpus() {
        RecordingPlace unused = new RecordingPlace("nowhere", Path.of("unused").toFile());
        List<Row> rows = new Suite(IntStream.range(0, 6).boxed().toList(), null, unused, unused).all();

        assertThat(rows)
                .extracting(Row::id)
                .doesNotHaveDuplicates()
                .contains("pinned-workers-4", "pinned-producers-4")
                .doesNotContain("pinned-workers-8");
    }

    private int run(String... arguments) {
        var out = new PrintWriter(printed, true);
        String[] all = Stream.concat(
                        Stream.of("--forks=1", "--rounds=2", "--turn-millis=2", QUICK_COMPILER, "--out=" + folder),
                        Stream.of(arguments))
                .toArray(String[]::new);
        return new Bench()
                .command()
                .setOverwrittenOptionsAllowed(true)
                .setOut(out)
                .setErr(out)
                .execute(all);
    }
}
