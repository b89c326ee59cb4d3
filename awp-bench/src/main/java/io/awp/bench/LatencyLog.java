package io.awp.bench;

import io.awp.bench.turn.Score;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;

/** An HdrHistogram log with one interval for each turn, tagged with its contender. */
final class LatencyLog implements AutoCloseable {
    private final PrintStream stream;
    private final HistogramLogWriter log;

    LatencyLog(Path file) throws IOException {
        stream = new PrintStream(file.toFile(), StandardCharsets.UTF_8);
        log = new HistogramLogWriter(stream);
        log.outputLogFormatVersion();
        log.outputLegend();
    }

    void add(String contender, List<Score> scores) {
        for (int round = 0; round < scores.size(); round++) {
            Histogram turn = Objects.requireNonNull(scores.get(round).latencies());
            // The format allows neither commas nor blanks in a tag.
            turn.setTag(contender.replaceAll("[, ]+", "-"));
            log.outputIntervalHistogram(round, round + 1.0, turn);
        }
    }

    @Override
    public void close() {
        stream.close();
    }
}
