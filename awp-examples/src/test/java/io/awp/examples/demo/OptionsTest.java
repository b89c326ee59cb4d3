package io.awp.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.Key;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the generated feed under each of the pool's options. */
class OptionsTest {

    private static Set<Key> keysSeen(String options) {
        Set<Key> keys = ConcurrentHashMap.newKeySet();
        DemoResult.run(
                        handler -> frame -> {
                            keys.add(frame.key());
                            handler.onFrame(frame);
                        },
                        "--frames 20000 " + options)
                .assertVerified();
        return keys;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"--mode spsc", "--mode SPMC --wait yielding", "--mode mpmc --wait busy-spin --router mixed"})
    void verifiesOnTheSmallestRing(String options) {
        DemoResult result = DemoResult.run("--frames 2000 --workers 1 --ring-bytes 4k " + options)
                .assertVerified();

        assertThat(result.row("Pool")).startsWith("1 worker, 1 ring of 4 KiB");
        assertThat(result.row("Verified")).contains("in order");
        assertThat(result.column("Frames")).containsExactly("2,000");
    }

    @Test
    void saysThatSeveralWorkersOnAShardGiveUpOrder() {
        DemoResult result = DemoResult.run("--frames 20000 --mode spmc --workers-per-shard 2 --ring-bytes 4k")
                .assertVerified();

        assertThat(result.column("Shard")).containsExactly("0", "0", "1", "1");
        assertThat(result.out()).contains("order was not checked").doesNotContain("in order");
    }

    @Test
    void theFeedIsSkewed() {
        DemoResult result = DemoResult.run("--frames 100000 --workers 1");

        assertThat(result.row("Keys")).isEqualTo("60");
        assertThat(result.column("Busiest key").get(0)).matches("book/BTCUSDT 3\\d\\.\\d%");
    }

    @Test
    void broadcastFeedsGetTheFirstWorkers() {
        assertThat(keysSeen("--broadcast markPrice,trades --broadcast-workers 2"))
                .allMatch(key -> key.feed().equals("book") == (key.shard() >= 2));
        assertThat(DemoResult.run("--frames 10 --broadcast funding").out())
                .contains("no frame had the broadcast feed 'funding'");
    }

    @Test
    void routesBySymbol() {
        Set<Key> keys = keysSeen("--router by-symbol");

        assertThat(keys.stream().map(key -> key.symbol() + key.shard()).distinct())
                .hasSize(20);
    }

    @Test
    void givesEachFeedItsRangeOfShards() {
        List<String> feeds = List.of("trades", "book", "markPrice");

        assertThat(keysSeen("--workers 6 --threads 2 --router per-feed --router-feeds " + String.join(",", feeds)))
                .allMatch(key -> key.shard() / 2 == feeds.indexOf(key.feed()));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void pinsUnlessToldNotTo() {
        String cpu = DemoResult.run("--frames 1").column("CPU").get(0);

        assertThat(cpu).containsOnlyDigits();
        assertThat(DemoResult.run("--frames 1 --cpus " + cpu).column("CPU")).containsOnly(cpu);
        assertThat(DemoResult.run("--frames 1 --cpus " + cpu).row("Note")).startsWith("4 workers share 1 CPU,");
        assertThat(DemoResult.run("--frames 1 --cpus none").column("CPU")).containsOnly("-");
    }

    @ParameterizedTest
    @CsvSource({
        "--frames 0, --frames",
        "--rate 0, above 0",
        "--workers 0, workers",
        "--threads 0, --threads is 0",
        "--workers 2 --threads 3, --threads",
        "--threads 2 --mode mpmc --workers-per-shard 2, --workers-per-shard",
        "--workers 2 --no-balancing, needs --threads",
        "--router per-feed, needs --router-feeds",
        "--router-feeds book, needs --router per-feed",
        "'--workers 1 --router per-feed --router-feeds book,trades', --router-feeds names 2 feeds",
        "'--router per-feed --router-feeds book,markPrice', 'trades'' is not one of --router-feeds'",
        "--ring-bytes 1k, --ring-bytes",
        "--ring-bytes 8g, from 4k to 1g",
        "--workers-per-shard 2, --workers-per-shard",
        "--wait sleeping, busy-spin",
        "--cpus 3-1, CPU numbers",
        "--cpus 1000, 1000",
        "--work-nanos -1, 0 or more",
        "--broadcast-workers 1, needs --broadcast",
        "--workers 1 --broadcast markPrice, broadcast",
        "replay file --feed data.e --symbol /s, starts with a slash",
        "replay file --feed /e, give either --symbol",
        "replay file --feed e --fixed-feed f --symbol s, give either --feed",
        "replay file --feed /e --symbol /s --time t, starts with a slash",
        "replay file --feed e --symbol s --format fix, FIX tag",
        "replay file --feed 0 --symbol s, number from 1",
        "replay file --feed e --symbol s --encoding none, an encoding",
        "--workers 2 replay file --feed /e --symbol /s, --workers has no effect before 'replay'"
    })
    void refusesABadOption(String arguments, String cause) {
        DemoResult.run(arguments).assertRefused(cause);
    }
}
