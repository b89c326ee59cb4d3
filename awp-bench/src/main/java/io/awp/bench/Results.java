package io.awp.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.awp.bench.turn.Footprint;
import io.awp.bench.turn.Score;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;

/** The output folder. It is brought up to date after each row, so that a run which is cut short leaves what it has. */
final class Results {
    private final Path folder;
    private final PrintWriter out;
    private final StringBuilder markdown = new StringBuilder();
    private final Map<String, Object> json = new LinkedHashMap<>();
    private final List<Outcome> outcomes = new ArrayList<>();

    Results(Path folder, String conditions, PrintWriter out) throws IOException {
        this.folder = Files.createDirectories(folder);
        this.out = out;
        add("conditions", conditions, conditions + "\n");
    }

    void add(Outcome outcome) throws IOException {
        String id = outcome.row().id();
        outcomes.add(outcome);
        add(
                id,
                Map.of(
                        "title",
                        outcome.row().title(),
                        "handOffNanos",
                        outcome.handOffNanos(),
                        "contenders",
                        outcome.standings().stream()
                                .map(standing -> json(outcome, standing))
                                .toList()),
                Markdown.of(outcome));
        if (outcome.isLatency()) {
            writeHistograms(outcome, folder.resolve(id + ".hlog"));
        }
    }

    void add(Footprint footprint) throws IOException {
        add("memory", footprint, Markdown.of(footprint));
    }

    void add(List<Micro.Result> results) throws IOException {
        add("micro", results, Markdown.of(results));
    }

    private void add(String id, Object data, String text) throws IOException {
        out.println(text);
        markdown.append(text).append('\n');
        json.put(id, data);
        Files.writeString(folder.resolve("results.md"), markdown);
        new ObjectMapper()
                .writerWithDefaultPrettyPrinter()
                .writeValue(folder.resolve("results.json").toFile(), json);
    }

    /** Comes last, as it needs fonts, which a server may lack. */
    void drawCharts() throws IOException {
        Charts.throughput(outcomes, folder.resolve("throughput.png"));
        for (Outcome outcome : outcomes) {
            if (outcome.isLatency()) {
                Charts.percentiles(outcome, folder.resolve(outcome.row().id() + ".png"));
            }
        }
    }

    private static Map<String, Object> json(Outcome outcome, Outcome.Standing standing) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", standing.entry().name());
        fields.put("setup", standing.setup().toString());
        fields.put("ratio", outcome.ratio(standing));
        fields.put(
                "framesPerSecond",
                standing.scores().stream().map(Score::framesPerSecond).toList());
        if (outcome.isLatency()) {
            fields.put(
                    "p50Nanos",
                    standing.scores().stream().map(score -> score.latencyAt(50)).toList());
            fields.put(
                    "p99Nanos",
                    standing.scores().stream().map(score -> score.latencyAt(99)).toList());
        }
        standing.idleShare().ifPresent(share -> fields.put("idleShare", share));
        return fields;
    }

    /** One interval for each turn, tagged with its contender. */
    private static void writeHistograms(Outcome outcome, Path file) throws IOException {
        try (PrintStream stream = new PrintStream(file.toFile(), StandardCharsets.UTF_8)) {
            HistogramLogWriter log = new HistogramLogWriter(stream);
            log.outputLogFormatVersion();
            log.outputLegend();
            outcome.rounds()
                    .forEach(round -> outcome.standings().forEach(standing -> {
                        Histogram turn = Objects.requireNonNull(
                                standing.scores().get(round).latencies());
                        turn.setTag(standing.entry().name());
                        log.outputIntervalHistogram(round, round + 1.0, turn);
                    }));
        }
    }
}
