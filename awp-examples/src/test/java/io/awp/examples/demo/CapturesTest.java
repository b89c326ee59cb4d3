package io.awp.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.awp.FrameHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replays recorded exchange traffic, which is kept beside the repository. */
class CapturesTest {
    private static final Path CAPTURES =
            Path.of("../../shared/captures").toAbsolutePath().normalize();
    private static final String BINANCE = "--feed /data/e --symbol /data/s";
    private static final String KRAKEN = "--feed /feed --symbol /product_id";

    @BeforeEach
    void needsTheCaptures() {
        assumeTrue(Files.isDirectory(CAPTURES), "the exchange captures are not at " + CAPTURES);
    }

    private static DemoResult replay(UnaryOperator<FrameHandler> aroundHandler, String file, String options) {
        String pointers = file.startsWith("KRAKEN") ? KRAKEN : BINANCE;
        return DemoResult.replay(aroundHandler, CAPTURES.resolve(file), pointers + " " + options);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "BINANCE_DELIVERY.ws.7.0 | 9,642  | 28 | 2,542,257 bytes, largest 5,094",
                "KRAKEN_FUTURES.ws.1.0   | 7,144  | 43 | 1,123,170 bytes, largest 19,830",
                "btcusdt_20230405.dat.gz | 60,381 | 4  | 15,975,827 bytes, largest 8,333"
            })
    void replaysWithTheKnownCounts(String file, String frames, String keys, String payload) {
        DemoResult result = replay(UnaryOperator.identity(), file, "").assertVerified();

        assertThat(result.row("Frames")).isEqualTo(frames);
        assertThat(result.row("Keys")).isEqualTo(keys);
        assertThat(result.row("Payload")).isEqualTo(payload);
    }

    /** Each ring is the smallest that takes its file's largest payload. A key's first message has no check. */
    @ParameterizedTest
    @CsvSource({
        "BINANCE_DELIVERY.ws.7.0, 32k, 9614",
        "KRAKEN_FUTURES.ws.1.0, 128k, 7004",
        "btcusdt_20230405.dat.gz, 64k, 59963"
    })
    @Tag("large")
    void keepsTheExchangesSequenceRulesOnASmallRing(String file, String ringBytes, int checks) {
        for (String mode : new String[] {"spsc", "mpsc", "spmc", "mpmc"}) {
            SequenceRules rules = new SequenceRules();

            replay(rules::before, file, "--workers 3 --ring-bytes " + ringBytes + " --mode " + mode)
                    .assertVerified();

            assertThat(rules.breaches).as(mode).isEmpty();
            assertThat(rules.checks).hasValue(checks);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "BINANCE_DELIVERY.ws.7.0, 2, 32k, 9614",
        "KRAKEN_FUTURES.ws.1.0, 1, 128k, 7004",
        "btcusdt_20230405.dat.gz, 2, 64k, 59963"
    })
    void keepsTheSequenceRulesWith64WorkersOnPinnedThreads(String file, int threads, String ringBytes, int checks) {
        SequenceRules rules = new SequenceRules();

        DemoResult result = replay(
                        rules::before, file, "--workers 64 --threads " + threads + " --ring-bytes " + ringBytes)
                .assertVerified();

        assertThat(rules.breaches).isEmpty();
        assertThat(rules.checks).hasValue(checks);
        assertThat(result.row("Pool")).startsWith("64 workers on " + threads + " thread");
        assertThat(result.column("Thread", "CPU")).hasSize(threads);
        if (OS.LINUX.isCurrentOs()) {
            assertThat(result.column("Thread", "CPU")).allMatch(cpu -> cpu.matches("\\d+"));
        }
    }

    @Test
    void theSequenceRulesNoticeOneLostFrame() {
        SequenceRules rules = new SequenceRules();
        AtomicInteger updates = new AtomicInteger();
        UnaryOperator<FrameHandler> lossy = handler -> {
            FrameHandler checked = rules.before(handler);
            return frame -> {
                if (!frame.key().feed().equals("depthUpdate") || updates.incrementAndGet() != 100) {
                    checked.onFrame(frame);
                }
            };
        };

        replay(lossy, "btcusdt_20230405.dat.gz", "--workers 3 --ring-bytes 64k");

        assertThat(rules.breaches).hasSize(1);
    }

    @Test
    void givesMarkPriceAWorkerOfItsOwn() {
        DemoResult result = replay(
                        UnaryOperator.identity(), "btcusdt_20230405.dat.gz", "--workers 3 --broadcast markPriceUpdate")
                .assertVerified();

        assertThat(result.column("Keys").get(0)).isEqualTo("1");
        assertThat(result.column("Busiest key").get(0)).startsWith("markPriceUpdate/BTCUSDT");
    }
}
