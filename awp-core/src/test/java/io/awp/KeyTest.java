package io.awp;

import static io.awp.testing.Payloads.SMALL;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Recorder.Delivery;
import java.nio.CharBuffer;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Interning and retirement. */
class KeyTest {
    @Test
    void labelsAreCopiedAndComparedByContent() {
        try (WorkerPool pool = tiny(frame -> {}).start()) {
            var symbol = new StringBuilder("BTC");
            assertThat(pool.findKey("trades", symbol)).isNull();
            assertThat(pool.metrics().keyCount()).isZero();

            Key key = pool.key("trades", symbol);
            symbol.append("USDT");

            assertThat(key.symbol()).isEqualTo("BTC");
            assertThat(pool.key(CharBuffer.wrap("trades"), "BTC")).isSameAs(key);
            assertThat(pool.key("trades", symbol)).isNotSameAs(key);
        }
    }

    @Test
    void threadsThatRaceToMakeKeysGetTheSameOnesWithDenseIds() {
        int keys = 20_000;
        Queue<List<Key>> results = new ConcurrentLinkedQueue<>();
        try (WorkerPool pool = tiny(frame -> {}).start()) {
            Background.runMany(
                            "maker",
                            4,
                            thread -> results.add(IntStream.range(0, keys)
                                    .mapToObj(i -> pool.key("options", "S" + i))
                                    .toList()))
                    .forEach(Background::join);
            assertThat(pool.metrics().keyCount()).isEqualTo(keys);
        }
        assertThat(results.stream().distinct().count()).isEqualTo(1);
        assertThat(results.element().stream()
                        .map(Key::id)
                        .filter(id -> id >= 0 && id <= keys)
                        .distinct()
                        .count())
                .isEqualTo(keys);
    }

    @Test
    void theLimitRefusesNewKeysButNotOldOnes() {
        try (WorkerPool pool = tiny(frame -> {}).maxKeys(2).start()) {
            Key first = pool.key("f", "a");
            pool.submit("f", "b", Payloads.of(0));

            assertThatIllegalStateException()
                    .isThrownBy(() -> pool.submit("f", "c", Payloads.of(1)))
                    .withMessageContainingAll("maxKeys", "2");
            assertThat(pool.key("f", "a")).isSameAs(first);
            assertThat(pool.metrics().submitted()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void retirementFollowsTheKeysFramesAndOnlyThenFreesItsId(RingMode mode) {
        var recorder = new Recorder();
        var gate = new Gate(recorder);
        Map<Key, Integer> framesBeforeHook = new ConcurrentHashMap<>();
        var handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) throws Exception {
                gate.onFrame(frame);
            }

            @Override
            public void onKeyRetired(Key key) {
                framesBeforeHook.put(key, recorder.count());
            }
        };
        try (WorkerPool pool = tiny(handler).ringMode(mode).start();
                gate) {
            Key old = anyKey(pool);
            int backlog = fill(pool, old, gate);

            assertThat(pool.retire(old))
                    .as("does not wait, even on a full ring")
                    .isTrue();
            assertThat(pool.retire(old)).isFalse();
            assertThat(old.isRetired()).isTrue();
            assertThat(pool.findKey(old.feed(), old.symbol())).isNull();
            Key successor = anyKey(pool);
            assertThat(successor.id()).isNotEqualTo(old.id());
            assertThat(pool.metrics().keyCount()).isEqualTo(2);

            gate.open();
            Await.until("the id is free", () -> pool.metrics().keyCount() == 1);

            assertThat(framesBeforeHook).isEqualTo(Map.of(old, backlog));
            assertThat(recorder.deliveries()).extracting(Delivery::key).containsOnly(old);
            assertThat(pool.key("depth", "ETHUSDT").id()).isEqualTo(old.id());
            assertThat(pool.metrics().submitted()).isEqualTo(backlog);
        }
    }

    @Test
    void aRetiredKeyThrowsATypeOfItsOwnWhileItsLabelsMakeANewKey() {
        var recorder = new Recorder();
        try (WorkerPool pool = tiny(recorder).start()) {
            Key old = anyKey(pool);
            pool.retire(old);

            assertThatThrownBy(() -> pool.trySubmit(old, Payloads.of(0))).isInstanceOf(RetiredKeyException.class);
            assertThat(pool.trySubmit(old.feed(), old.symbol(), Payloads.of(1))).isTrue();

            recorder.awaitCount(1);
            assertThat(recorder.deliveries())
                    .extracting(Delivery::id, Delivery::key)
                    .containsExactly(tuple(1L, anyKey(pool)));
        }
    }

    @Test
    void aTryByLabelsIsRefusedByAFullRing() {
        var gate = new Gate(new Recorder());
        try (WorkerPool pool = tiny(gate).start();
                gate) {
            int accepted = fill(pool, anyKey(pool), gate);

            assertThat(pool.trySubmit("depth", "ETHUSDT", Payloads.of(accepted)))
                    .isFalse();
            assertThat(pool.metrics().submitted()).isEqualTo(accepted);
        }
    }

    @Test
    void emptyLabelsAreStillLabels() {
        try (WorkerPool pool = tiny(frame -> {}).start()) {
            assertThat(pool.key("", "").isLabelled()).isTrue();
            assertThat(pool.keyForShard(0).isLabelled()).isFalse();
        }
    }

    @Test
    void aClaimOpenedBeforeRetirementIsDeliveredUnderItsOwnKey() {
        var recorder = new Recorder();
        try (WorkerPool pool = tiny(recorder).start();
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            Claim claim = producer.claim(key, 64);
            pool.retire(key);
            assertThat(pool.key("depth", "ETHUSDT").id()).isNotEqualTo(key.id());

            Payloads.write(claim, 0).commit();
            Await.until("the id is free", () -> pool.metrics().keyCount() == 1);
            assertThat(recorder.deliveries())
                    .extracting(Delivery::id, Delivery::key)
                    .containsExactly(tuple(0L, key));
        }
    }

    @Test
    void aSubmitRacingRetirementIsRefusedOrDeliveredUnderItsOwnKey() {
        var recorder = new Recorder();
        var accepted = new AtomicInteger();
        var done = new AtomicBoolean();
        try (WorkerPool pool = tiny(recorder).workers(2).start()) {
            var current = new AtomicReference<>(pool.key("options", "0"));
            var feeds = Background.runMany("feed", 2, thread -> {
                while (!done.get()) {
                    Key key = current.get();
                    try {
                        pool.submit(key, Payloads.of(Long.parseLong(key.symbol())));
                        accepted.incrementAndGet();
                    } catch (IllegalArgumentException refused) {
                        assertThat(key.isRetired()).isTrue();
                    }
                }
            });
            try {
                for (int generation = 1; generation <= 1_000; generation++) {
                    recorder.awaitCount(recorder.count() + 1);
                    pool.retire(current.get());
                    current.set(pool.key("options", Integer.toString(generation)));
                }
            } finally {
                done.set(true);
            }
            feeds.forEach(Background::join);
        }
        assertThat(recorder.count()).isEqualTo(accepted.get());
        assertThat(recorder.deliveries().stream()
                        .filter(delivery -> Long.parseLong(delivery.key().symbol()) != delivery.id())
                        .findFirst())
                .as("a frame under a wrong key")
                .isEmpty();
    }

    @Test
    void submitsByLabelsOutliveTheRetirementOfTheirKey() {
        int frames = 50_000;
        var recorder = new Recorder();
        try (WorkerPool pool = tiny(recorder).start()) {
            var feed = Background.run("feed", () -> {
                for (int id = 0; id < frames; id++) {
                    pool.submit("trades", "BTCUSDT", Payloads.of(id, SMALL));
                }
            });
            while (!feed.isDone()) {
                pool.retire(anyKey(pool));
                LockSupport.parkNanos(10_000);
            }
            feed.join();
        }
        Ids.assertInOrder(recorder.ids(), frames);
    }

    @Test
    void aHandlerMayRetireItsFramesKey() {
        var self = new AtomicReference<WorkerPool>();
        try (WorkerPool pool = tiny(frame -> self.get().retire(frame.key())).start()) {
            self.set(pool);
            pool.submit(anyKey(pool), Payloads.of(0));
            Await.until("the id is free", () -> pool.metrics().keyCount() == 0);
            assertThat(pool.metrics().errors()).isZero();
        }
    }
}
