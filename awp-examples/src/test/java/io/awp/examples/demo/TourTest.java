package io.awp.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.FrameHandler;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class TourTest {
    @Test
    void showsTheSaturatedRateAndTheLatencyAtAStatedRate() {
        DemoResult result = DemoResult.run("--workers 1 --ring-bytes 64k").assertVerified();

        assertThat(result.row("Rate")).matches("when saturated: [\\d,]+ frames/s.*");
        assertThat(result.row("Latency")).matches("at [\\d,]+ frames/s: p50 .*");
    }

    @Test
    void aSaturatedRunNoticesOneLostFrame() {
        PoolOptions pool = CommandLine.populateCommand(new PoolOptions(), "--workers", "1");
        UnaryOperator<FrameHandler> lossy = handler -> frame -> {
            if (frame.sequence() != 100) {
                handler.onFrame(frame);
            }
        };
        Tape tape = new Tape();

        Outcome outcome = new Run(tape, Pacer.none(), pool, lossy)
                .saturate(tape, Duration.ofMillis(10), new PrintWriter(Writer.nullWriter()));

        assertThat(outcome.faults()).singleElement().asString().contains("received");
    }
}
