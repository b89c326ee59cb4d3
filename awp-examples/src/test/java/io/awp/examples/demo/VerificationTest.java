package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.FrameHandler;
import io.awp.WorkerPool;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plants faults between the producer's record and the workers', and sees each one found. */
class VerificationTest {

    /** Records frames, written as {@code symbol=payload}, as the producer does. */
    private static Ledger sent(String frames) {
        Ledger ledger = new Ledger();
        for (String frame : frames.split(" ", -1)) {
            byte[] payload = frame.substring(2).getBytes(UTF_8);
            ledger.of(new Labels("t", frame.substring(0, 1))).add(payload, 0, payload.length);
        }
        return ledger;
    }

    /** Records frames as a worker does, from a real ring. */
    private static Ledger received(String frames) {
        RecordingHandler handler = new RecordingHandler(0);
        try (WorkerPool pool = WorkerPool.builder()
                .workers(1)
                .timestamps(true)
                .handler(handler)
                .start()) {
            for (String frame : frames.split(" ", -1)) {
                pool.submit("t", frame.substring(0, 1), frame.substring(2).getBytes(UTF_8));
            }
        }
        return handler.ledger();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "A=22 A=11 A=33 B=44      | t/A: its frames arrived out of order",
                "A=11 A=23 A=33 B=44      | t/A: the bytes received are not those sent",
                "A=11 A=2 A=233 B=44      | t/A: the bytes received are not those sent",
                "A=11 A=11 A=33 B=44      | t/A: the bytes received are not those sent",
                "A=11 A=33 B=44           | t/A: sent 3 frames, received 2",
                "A=11 A=22 A=33           | t/B: sent 1 frame, received 0",
                "A=11 A=22 A=33 B=44 C=44 | t/C: sent 0 frames, received 1"
            })
    void findsTheFault(String arrived, String fault) {
        assertThat(Verifier.faults(sent("A=11 A=22 A=33 B=44"), List.of(received(arrived)), true))
                .containsExactly(fault);
    }

    @Test
    void keysMayInterleave() {
        assertThat(Verifier.faults(sent("A=1 A=2 B=3"), List.of(received("B=3 A=1 A=2")), true))
                .isEmpty();
    }

    @Test
    void severalWorkersOnAShardGiveUpOrderAndNothingElse() {
        Ledger sent = sent("A=1 A=2 A=3");
        List<Ledger> spread = List.of(received("A=3 A=1"), received("A=2"));
        List<Ledger> duplicated = List.of(received("A=3 A=1"), received("A=1"));

        assertThat(Verifier.faults(sent, spread, false)).isEmpty();
        assertThat(Verifier.faults(sent, spread, true)).containsExactly("t/A: its frames went to 2 workers");
        assertThat(Verifier.faults(sent, duplicated, false))
                .containsExactly("t/A: the bytes received are not those sent");
    }

    @ParameterizedTest
    @CsvSource({"0, mpsc", "2, mpsc", "0, mpmc --workers-per-shard 2", "2, mpmc --workers-per-shard 2"})
    void aLostOrRepeatedFrameFailsTheCommand(int deliveries, String mode) {
        AtomicInteger seen = new AtomicInteger();
        UnaryOperator<FrameHandler> faulty = handler -> frame -> {
            for (int left = seen.incrementAndGet() == 500 ? deliveries : 1; left > 0; left--) {
                handler.onFrame(frame);
            }
        };

        DemoResult result = DemoResult.run(faulty, "--frames 1000 --mode " + mode);

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.row("FAILED")).isEqualTo("1 fault");
        assertThat(result.out())
                .containsPattern("USDT: sent \\d+ frames?, received")
                .doesNotContain("Verified");
    }

    @Test
    void aHandlerThatThrowsFailsTheCommand() {
        DemoResult result = DemoResult.run(
                handler -> frame -> {
                    throw new IllegalStateException("planted");
                },
                "--frames 3");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.out()).contains("the handler failed on 3 frames", "planted");
    }
}
