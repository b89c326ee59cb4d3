package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Payloads;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded runs of a threadless pool against a map that keeps each key's newest frame, in the order of becoming pending. */
class ConflationModelTest {
    private static final int STEPS = 600;
    private static final int SYMBOLS = 12;

    private record Seen(Key key, long id, long sequence, int flags) {}

    private final Map<Key, Seen> pending = new LinkedHashMap<>();
    private final Map<Key, Long> accepted = new HashMap<>();
    private final List<Key> retiring = new ArrayList<>();
    private long replaced;
    private long handled;
    private long ringSent;
    private long ringHandled;

    private final FrameHandler checker = new FrameHandler() {
        @Override
        public void onFrame(Frame frame) {
            handled++;
            if (frame.key().feed().equals("trades")) {
                assertThat(Payloads.idOf(frame)).isEqualTo(ringHandled++);
                return;
            }
            assertThat(new Seen(frame.key(), Payloads.idOf(frame), frame.sequence(), frame.flags()))
                    .isEqualTo(pending.values().iterator().next());
            pending.remove(frame.key());
        }

        @Override
        public void onKeyRetired(Key key) {
            assertThat(pending).doesNotContainKey(key);
            assertThat(retiring.remove(key)).isTrue();
        }
    };

    private void accept(Key key, long id, int flags) {
        long sequence = accepted.merge(key, 1L, Long::sum) - 1;
        replaced += pending.put(key, new Seen(key, id, sequence, flags)) == null ? 0 : 1;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 6})
    void thePoolDoesWhatTheModelDoes(long seed) {
        var random = new Random(seed);
        // The larger limit spreads the keys over several slabs.
        ThreadlessPool pool = tiny(checker)
                .ringBytes(1 << 16)
                .conflatedFeeds(seed % 3 == 0 ? 10_000 : 215, "quotes")
                .timestamps(seed % 2 == 0)
                .startThreadless();
        Producer producer = pool.newProducer();
        for (int id = 0; id < STEPS; id++) {
            step(pool, producer, random, id);
            PoolMetrics metrics = pool.metrics();
            assertThat(metrics.conflated()).isEqualTo(replaced);
            assertThat(metrics.processed()).isEqualTo(handled);
            assertThat(metrics.submitted()).isEqualTo(handled + pending.size() + ringSent - ringHandled);
        }
        ShutdownReport report = pool.shutdown(PATIENCE);
        assertCounts(report, handled, 0, 0);
        assertThat(pending).isEmpty();
        assertThat(retiring).isEmpty();
        assertThat(ringHandled).isEqualTo(ringSent);
        assertThat(replaced).isPositive();
    }

    private void step(ThreadlessPool pool, Producer producer, Random random, long id) {
        Key key = pool.key("quotes", "S" + random.nextInt(SYMBOLS));
        byte[] payload = Payloads.of(id);
        int flags = random.nextInt();
        switch (random.nextInt(16)) {
            case 0 -> pool.poll();
            case 1 -> {
                pool.drain();
                assertThat(pending).isEmpty();
                assertThat(retiring).isEmpty();
            }
            case 2 -> {
                retiring.add(key);
                assertThat(pool.retire(key)).isTrue();
                assertThatThrownBy(() -> pool.submit(key, payload)).isInstanceOf(RetiredKeyException.class);
                pool.drain();
            }
            case 3 ->
                Payloads.write(producer.claim(key, payload.length), id)
                        .flags(flags)
                        .abort();
            case 4, 5 -> pool.submit("trades", "S", Payloads.of(ringSent++));
            case 6, 7 -> {
                Payloads.write(producer.claim(key, payload.length), id)
                        .flags(flags)
                        .commit();
                accept(key, id, flags);
            }
            case 8 -> {
                Claim claim = producer.claim(key, 215).putBytes(0, payload, 0, payload.length);
                pool.poll();
                claim.commit(payload.length);
                accept(key, id, 0);
            }
            case 9 -> {
                assertThat(pool.trySubmit(key, ByteBuffer.wrap(payload))).isTrue();
                accept(key, id, 0);
            }
            default -> {
                pool.submit(key, payload, 0, payload.length, flags);
                accept(key, id, flags);
            }
        }
    }
}
