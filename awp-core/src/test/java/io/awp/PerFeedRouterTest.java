package io.awp;

import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Workers.sharing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Router#perFeed}. */
class PerFeedRouterTest {
    private static final List<String> FEEDS = List.of("trades", "books", "quotes");

    private final Router router = Router.perFeed("trades", "books", "quotes");
    private final Recorder recorder = new Recorder();

    private static Set<Integer> shardsOf(WorkerPool pool, String feed) {
        return IntStream.range(0, 200)
                .mapToObj(i -> pool.key(feed, "S" + i).shard())
                .collect(Collectors.toSet());
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 8, 64, 4_096})
    void aSymbolsHashPicksAShardInItsFeedsRange(int shards) {
        for (int index = 0; index < 3; index++) {
            String feed = FEEDS.get(index);
            int from = index * shards / 3;
            int width = (index + 1) * shards / 3 - from;
            for (int i = 0; i < 100; i++) {
                assertThat(router.route(feed, "S" + i, shards))
                        .isEqualTo(from + (int) Long.remainderUnsigned(Router.hash(feed, "S" + i), width));
            }
        }
    }

    @Test
    void anotherFeedIsRefusedUnlessItIsBroadcastOrPlaced() {
        try (WorkerPool pool = sharing(7, 2, recorder)
                .broadcastFeeds(1, "funding")
                .router(router.withPlacement("news", "FED", 5))
                .start()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> pool.submit("news", "ECB", Payloads.of(0)))
                    .withMessageContainingAll("news", "trades");
            assertThat(pool.metrics().keyCount()).isZero();

            assertThat(pool.key("news", "FED").shard()).isEqualTo(6);
            assertThat(shardsOf(pool, "funding")).containsOnly(0);
            assertThat(shardsOf(pool, "trades")).containsOnly(1, 2);
        }
    }

    @Test
    void badFeedListsAndTooFewShardsAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(Router::perFeed);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Router.perFeed("a", "b", "a"))
                .withMessageContaining("twice");
        assertThatIllegalArgumentException()
                .isThrownBy(tiny(recorder).workers(2).router(router)::start)
                .withMessageContainingAll("3 feeds", "2 shards");
    }

    @Test
    void aThreadForEachFeedFitsSingleProducerRings() {
        int frames = 6_000;
        var allHaveWritten = new CountDownLatch(3);
        try (WorkerPool pool =
                sharing(8, 2, recorder).ringMode(RingMode.SPSC).router(router).start()) {
            Background.runMany("feed", 3, feed -> {
                        try {
                            for (int id = feed; id < frames; id += 3) {
                                pool.submit(FEEDS.get(feed), "S" + id % 30, Payloads.of(id));
                            }
                        } finally {
                            allHaveWritten.countDown();
                        }
                        // A thread that ended would free its shards.
                        Await.until("all feeds have written", () -> allHaveWritten.getCount() == 0);
                    })
                    .forEach(Background::join);
        }
        Ids.assertEachOnce(recorder.ids(), frames);
        Ids.assertEachSourceInOrder(recorder.ids(), 30);
    }

    @Test
    void aPropertyNamesTheFeeds() {
        var properties = new Properties();
        properties.setProperty("router", "perFeed, a, b");
        try (WorkerPool pool = sharing(5, 1, recorder).configure(properties, "").start()) {
            assertThat(shardsOf(pool, "a")).containsOnly(0, 1);
            assertThat(shardsOf(pool, "b")).containsOnly(2, 3, 4);
        }

        properties.setProperty("router", "perFeed");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tiny(recorder).configure(properties, ""))
                .withMessageContainingAll("router", "feeds");
    }
}
