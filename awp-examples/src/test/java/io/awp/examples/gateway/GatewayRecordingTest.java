package io.awp.examples.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.WorkerPool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records the gateway, and replays it. */
class GatewayRecordingTest {
    private static final List<String> SYMBOLS = List.of("BTCUSDT", "ETHUSDT", "SOLUSDT", "XRPUSDT");

    private final List<String> err = new ArrayList<>();

    @TempDir
    Path directory;

    @Test
    void aLiveRunReplaysToTheSameBooksAndBars() throws InterruptedException {
        List<String> live = new CopyOnWriteArrayList<>();
        CountDownLatch stale = new CountDownLatch(SYMBOLS.size());
        Consumer<String> log = line -> {
            live.add(line);
            if (line.contains(" stale: ")) {
                stale.countDown();
            }
        };
        try (Gateway gateway = new Gateway(log, (symbol, quote) -> {}, true, directory)) {
            send(gateway, 0, 100);
            // Only timers can close the bars now, and they are due before the time-outs.
            assertThat(stale.await(30, TimeUnit.SECONDS)).isTrue();
            send(gateway, 100, 200);
            gateway.finish();
        }

        List<String> replayed = run(0, "--replay", directory.toString());
        assertThat(replayed).hasSameSizeAs(live);
        for (String symbol : SYMBOLS) {
            assertThat(linesOf(symbol, replayed))
                    .isEqualTo(linesOf(symbol, live))
                    .anyMatch(line -> line.contains(symbol + " bar: open"))
                    .anyMatch(line -> line.contains(" live again"))
                    .anyMatch(line -> line.contains(" book: bid 200 at "));
        }
    }

    @Test
    void theCommandReplaysWhatItRecorded() {
        assertThat(run(2, directory.resolve("absent").toString(), "--record", directory.toString()))
                .isEmpty();
        List<String> recorded = run(0, "--record", directory.toString());
        assertThat(run(0, "--replay", directory.toString()))
                .anyMatch(line -> line.contains(" gap: "))
                .isEqualTo(recorded.stream()
                        .takeWhile(line -> !line.startsWith("screen: "))
                        .toList());
        assertThat(run(2, "--record", directory.toString())).isEmpty();
        assertThat(err).hasSize(2).last().asString().contains("earlier run");
    }

    @Test
    void anotherPoolsRecordingOrNoneIsRefused() {
        assertThat(run(2, "--replay", directory.toString())).isEmpty();
        WorkerPool.builder()
                .name("other")
                .workers(1)
                .handler(frame -> {})
                .recordTo(directory)
                .start()
                .close();
        assertThat(run(2, "--replay", directory.toString())).isEmpty();
        assertThat(err).hasSize(2).last().asString().contains("'other', not of the gateway");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--record", "--replay a --record b", "--replay a file", "--replay a --live", "--live file"})
    void optionsThatDoNotGoTogetherAreRefused(String arguments) {
        assertThat(run(2, arguments.split(" "))).isEmpty();
        assertThat(err).singleElement().asString().startsWith("demo: usage: ");
    }

    private static void send(Gateway gateway, int from, int to) {
        for (int id = from + 1; id <= to; id++) {
            for (String symbol : SYMBOLS) {
                int price = 1000 * SYMBOLS.indexOf(symbol) + id;
                send(gateway, "{'e':'trade','s':'" + symbol + "','t':" + id + ",'p':'" + price + "','q':'1'}");
                send(
                        gateway,
                        "{'e':'depthUpdate','s':'" + symbol + "','pu':" + (id - 1) + ",'u':" + id + ",'b':[['" + price
                                + "','" + id + "']]}");
            }
        }
    }

    private static void send(Gateway gateway, String json) {
        gateway.onMessage(json.replace('\'', '"').getBytes(UTF_8), 0);
    }

    private static List<String> linesOf(String symbol, List<String> log) {
        return log.stream().filter(line -> line.contains(symbol)).toList();
    }

    private List<String> run(int exitCode, String... args) {
        List<String> out = new ArrayList<>();
        assertThat(GatewayExample.run(args, out::add, err::add)).as("%s", err).isEqualTo(exitCode);
        return out;
    }
}
