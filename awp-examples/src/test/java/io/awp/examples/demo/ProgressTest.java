package io.awp.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class ProgressTest {

    @Test
    void printsFramesAndTheShareRead() throws InterruptedException {
        BlockingQueue<String> lines = new LinkedBlockingQueue<>();
        PrintWriter out = new PrintWriter(Writer.nullWriter()) {
            @Override
            public void println(String line) {
                lines.add(line);
            }
        };
        Source source = new GeneratedSource(4);
        source.next();

        try (Progress progress = new Progress(out, Duration.ofMillis(1), () -> 1234, source)) {
            assertThat(lines.take()).matches("\\d+ s: 1,234 frames, 25.0% read");
        }
    }
}
