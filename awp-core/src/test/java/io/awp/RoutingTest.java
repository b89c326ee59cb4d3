package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest {
    private static WorkerPool.Builder workers(int count) {
        return tiny(frame -> {}).workers(count);
    }

    private static int remainder(long hash, int shards) {
        return (int) Long.remainderUnsigned(hash, shards);
    }

    @ParameterizedTest
    @CsvSource({
        "trades, BTCUSDT,     1f38166d4fad8642, 1, 0, 2",
        "trades, 币安人生USDT, 713d1142462c7ecd, 0, 5, 13",
        "a,      bc,          e8bd15823051e636, 1, 0, 22",
        "'',     '',          af63d24c8601db8e, 0, 3, 14"
    })
    void hashesAndShardsAgreeWithTheCLibrary(String feed, String symbol, String hex, int of3, int of7, int of32) {
        long hash = Long.parseUnsignedLong(hex, 16);
        assertThat(Router.hash(feed, symbol)).isEqualTo(hash);
        Map.of(3, of3, 7, of7, 32, of32).forEach((shards, shard) -> {
            try (WorkerPool pool = workers(shards).start()) {
                assertThat(pool.key(feed, symbol).hash()).isEqualTo(hash);
                assertThat(pool.key(feed, symbol).shard()).isEqualTo(shard);
            }
        });
    }

    @Test
    void broadcastFeedsHaveWorkersOfTheirOwn() {
        try (WorkerPool pool =
                workers(5).broadcastFeeds(2, "markPrice", "funding").start()) {
            for (int i = 0; i < 50; i++) {
                String symbol = "S" + i;
                for (String feed : List.of("markPrice", "funding")) {
                    assertThat(pool.key(feed, symbol).shard()).isEqualTo(remainder(Router.hash(feed, ""), 2));
                }
                assertThat(pool.key("trades", symbol).shard())
                        .isEqualTo(2 + remainder(Router.hash("trades", symbol), 3));
                assertThat(pool.keyForHash(-i).shard()).isEqualTo(2 + remainder(-i, 3));
            }
        }
    }

    @Test
    void aRouterRunsOncePerKeyAndDoesNotSeeBroadcastShards() {
        List<String> calls = new ArrayList<>();
        Router last = (feed, symbol, shards) -> {
            calls.add(feed + "/" + symbol + "/" + shards);
            return shards - 1;
        };
        try (WorkerPool pool =
                workers(4).broadcastFeeds(1, "funding").router(last).start()) {
            pool.submit("trades", "BTC", Payloads.of(0));
            pool.submit("trades", "BTC", Payloads.of(1));
            pool.submit("funding", "BTC", Payloads.of(2));
            pool.submit(pool.keyForHash(7), Payloads.of(3));
            assertThat(pool.key("trades", "BTC").shard()).isEqualTo(3);
        }
        assertThat(calls).containsExactly("trades/BTC/3");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 2})
    void aRoutersAnswerOutOfRangeMakesNoKey(int answer) {
        try (WorkerPool pool =
                workers(2).router((feed, symbol, shards) -> answer).start()) {
            assertThatThrownBy(() -> anyKey(pool)).hasMessageContainingAll("BTCUSDT", Integer.toString(answer));
            assertThat(pool.findKey("trades", "BTCUSDT")).isNull();
            assertThat(pool.metrics().keyCount()).isZero();
        }
    }

    @Test
    void bySymbolKeepsASymbolsFeedsTogether() {
        try (WorkerPool pool = workers(7).router(Router.bySymbol()).start()) {
            for (int i = 0; i < 50; i++) {
                int shard = remainder(Router.hash("", "S" + i), 7);
                assertThat(pool.key("trades", "S" + i).shard()).isEqualTo(shard);
                assertThat(pool.key("depth", "S" + i).shard()).isEqualTo(shard);
            }
        }
    }

    @Test
    void mixingSpreadsLabelsThatCrowdThePlainHash() {
        assertThat(keysPerShard(Router.standard())).hasSize(2);
        assertThat(keysPerShard(Router.mixed()).values())
                .hasSize(8)
                .allSatisfy(keys -> assertThat(keys).isBetween(96L, 160L));
    }

    private static Map<Integer, Long> keysPerShard(Router router) {
        return IntStream.range(10_000, 11_024)
                .mapToObj(i -> Integer.toString(i).substring(1))
                .collect(Collectors.groupingBy(
                        digits -> router.route("F" + digits, "S" + digits, 8), Collectors.counting()));
    }

    @Test
    void placedKeysGoWhereTheyAreToldAndOthersAsBefore() {
        Router router = Router.standard().withPlacement("trades", "BTCUSDT", 5).withPlacement("a", "bc", 6);
        try (WorkerPool pool = workers(7).router(router).start()) {
            assertThat(pool.key("trades", "BTCUSDT").shard()).isEqualTo(5);
            assertThat(pool.key("a", "bc").shard()).isEqualTo(6);
            assertThat(pool.key("", "").shard()).isEqualTo(3);
            assertThat(pool.key("depth", "BTCUSDT").shard()).isEqualTo(remainder(Router.hash("depth", "BTCUSDT"), 7));
        }
    }

    @Test
    void unlabelledKeysReachTheirShardWithoutTakingTableSpace() {
        var recorder = new Recorder();
        try (WorkerPool pool = tiny(recorder).workers(3).maxKeys(1).start()) {
            for (long hash : new long[] {0, 1, 5, -1, Long.MIN_VALUE, Long.MAX_VALUE}) {
                assertThat(pool.keyForHash(hash)).isSameAs(pool.keyForShard(remainder(hash, 3)));
            }
            List<Integer> ids = new ArrayList<>(List.of(anyKey(pool).id()));
            for (int shard = 0; shard < 3; shard++) {
                Key key = pool.keyForShard(shard);
                assertThat(key)
                        .extracting(Key::feed, Key::symbol, Key::shard, Key::hash)
                        .containsExactly("", "", shard, (long) shard);
                ids.add(key.id());
                pool.submit(key, Payloads.of(shard));
                recorder.awaitCount(shard + 1);
                assertThat(recorder.deliveries().get(shard).key()).isSameAs(key);
            }
            assertThat(ids).doesNotHaveDuplicates();
            assertThat(pool.findKey("", "")).isNull();
            assertThatIllegalArgumentException().isThrownBy(() -> pool.keyForShard(3));
            assertThatIllegalArgumentException().isThrownBy(() -> pool.keyForShard(-1));
        }
    }
}
