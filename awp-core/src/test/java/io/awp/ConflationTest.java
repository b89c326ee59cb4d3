package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.micrometer.PoolMeters;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a conflated feed's submits do, and what its handler sees. */
class ConflationTest {
    private static final int LARGEST = 256;

    private final Recorder recorder = new Recorder();

    private static WorkerPool.Builder conflating(FrameHandler handler) {
        return quiet(handler).conflatedFeeds(LARGEST, "quotes");
    }

    private static WorkerPool.Builder threadless(FrameHandler handler) {
        return tiny(handler).conflatedFeeds(LARGEST, "quotes");
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void severalProducersOnOneKeyNeverGiveATornOlderOrDoubledFrame(RingMode mode) {
        int producers = 4;
        int each = 20_000;
        WorkerPool pool = conflating(recorder).ringMode(mode).start();
        Key key = pool.key("quotes", "A");
        try (pool) {
            Background.runMany("feed", producers, source -> {
                        try (Producer producer = pool.newProducer()) {
                            for (long id = source; id < (long) producers * each; id += producers) {
                                if (source % 2 == 0) {
                                    pool.submit(key, Payloads.of(id));
                                } else {
                                    Payloads.write(producer.claim(key, Payloads.lengthFor(id)), id)
                                            .commit();
                                }
                            }
                        }
                    })
                    .forEach(Background::join);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(pool.metrics().conflated() + recorder.count()).isEqualTo((long) producers * each);
        }
        assertThat(recorder.ids()).doesNotContain(Payloads.CORRUPT).doesNotHaveDuplicates();
        Ids.assertEachSourceInOrder(recorder.ids(), producers);
        assertThat(recorder.deliveries().stream()
                        .map(Recorder.Delivery::sequence)
                        .toList())
                .isSorted()
                .doesNotHaveDuplicates()
                .endsWith((long) producers * each - 1L);
        assertCounts(pool.shutdown(PATIENCE), recorder.count(), 0, 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aSubmitWakesAParkedWorker(int workers) {
        try (WorkerPool pool = conflating(recorder).workers(workers).threads(1).start()) {
            Key key = pool.key("quotes", "A");
            for (int id = 0; id < 20; id++) {
                pool.submit(key, Payloads.of(id));
                recorder.awaitCount(id + 1);
                Await.parked(recorder.deliveries().get(id).thread());
            }
            // The supervisor makes up for a lost wake-up, so only the count shows one.
            assertThat(pool.metrics().workers().get(key.shard()).wakeups()).isPositive();
        }
        Ids.assertInOrder(recorder.ids(), 20);
    }

    @Test
    void itNeverWaitsBesideAFullRingAndAStuckHandler() {
        var gate = new Gate(recorder);
        var registry = new SimpleMeterRegistry();
        try (WorkerPool pool = conflating(gate).start();
                gate) {
            new PoolMeters(pool).bindTo(registry);
            int inRing = Pools.fill(pool, anyKey(pool), gate);
            long refusals = pool.metrics().fullRejections();
            Key key = pool.key("quotes", "A");
            Background.run("feed", () -> {
                        try (Producer producer = pool.newProducer()) {
                            pool.submit(key, Payloads.of(1_000));
                            assertThat(pool.trySubmit(key, Payloads.of(1_001))).isTrue();
                            assertThat(pool.trySubmit(key, Payloads.of(1_002), PATIENCE))
                                    .isTrue();
                            Payloads.write(producer.claim(key, LARGEST), 1_003).commit();
                            Payloads.write(Objects.requireNonNull(producer.tryClaim(key, LARGEST)), 1_004)
                                    .commit();
                        }
                    })
                    .join();
            var room = new CountDownLatch(1);
            pool.onRoom(key, LARGEST, room::countDown);
            Await.until("it is told of room", () -> room.getCount() == 0);

            PoolMetrics metrics = pool.metrics();
            assertThat(metrics.submitted()).isEqualTo(inRing + 1);
            assertThat(metrics.conflated()).isEqualTo(4);
            assertThat(metrics.shards().get(0).conflated()).isEqualTo(4);
            assertThat(metrics.fullRejections()).isEqualTo(refusals);
            Await.until(
                    "the meter shows them",
                    () -> registry.get("awp.conflated").functionCounter().count() == 4);
        }
        assertThat(recorder.ids()).filteredOn(id -> id >= 1_000).containsExactly(1_004L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void neitherAConflatedFeedNorTheRingStarvesTheOther(boolean conflatedFloods) {
        var self = new AtomicReference<WorkerPool>();
        var other = new AtomicBoolean();
        var floods = new AtomicLong();
        String flooding = conflatedFloods ? "quotes" : "trades";
        FrameHandler handler = frame -> {
            if (!frame.key().feed().equals(flooding)) {
                other.set(true);
            } else if (!other.get()) {
                floods.incrementAndGet();
                self.get().submit(frame.key(), frame);
            }
        };
        try (WorkerPool pool = conflating(handler).start()) {
            self.set(pool);
            pool.submit(flooding, "A", Payloads.of(0));
            Await.until("the flood runs", () -> floods.get() > 1_000);
            pool.submit(conflatedFloods ? "trades" : "quotes", "B", Payloads.of(1));
            Await.until("the other frame is handled", other::get);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
        }
    }

    @Test
    void anOversizeFrameIsRefusedByTheSettingsName() {
        try (ThreadlessPool pool = threadless(recorder).startThreadless();
                Producer producer = pool.newProducer()) {
            Key key = pool.key("quotes", "A");
            pool.submit(key, Payloads.of(0, LARGEST));
            assertThatThrownBy(() -> pool.submit(key, Payloads.of(1, LARGEST + 1)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll("conflatedFeeds", "257", "256");
            assertThatThrownBy(() -> producer.claim(key, LARGEST + 1))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll("conflatedFeeds", "257", "256");
            assertThatThrownBy(() -> pool.submit(key, new byte[8], 4, 8)).isInstanceOf(IndexOutOfBoundsException.class);
        }
        assertThat(recorder.ids()).containsExactly(0L);
    }

    @Test
    void aFrameMayBeLargerThanTheRing() {
        int length = 1 << 20;
        try (ThreadlessPool pool = tiny(recorder)
                        .conflatedFeeds(length, "quotes")
                        .timestamps(true)
                        .startThreadless();
                Producer producer = pool.newProducer()) {
            pool.submit("quotes", "A", Payloads.of(0, length));
            Payloads.write(producer.claim(pool.key("quotes", "B"), length), 1).commit();
        }
        assertThat(recorder.ids()).containsExactly(0L, 1L);
    }

    @Test
    void aProducerHasOneOpenClaimOfEitherKind() {
        try (ThreadlessPool pool = threadless(recorder).startThreadless()) {
            Key key = pool.key("quotes", "A");
            Producer producer = pool.newProducer();
            try (Claim claim = producer.claim(key, 16)) {
                assertThatThrownBy(() -> producer.claim(key, 16)).isInstanceOf(IllegalStateException.class);
                assertThatThrownBy(() -> producer.claim(anyKey(pool), 16)).isInstanceOf(IllegalStateException.class);
                Payloads.write(claim, 0).commit();
            }
            try (Claim claim = producer.claim(anyKey(pool), 16)) {
                assertThatThrownBy(() -> producer.claim(key, 16)).isInstanceOf(IllegalStateException.class);
                claim.abort();
            }
            Claim left = Payloads.write(producer.claim(key, 16), 1);
            producer.close();
            assertThatThrownBy(left::commit).isInstanceOf(IllegalStateException.class);
        }
        assertThat(recorder.ids()).containsExactly(0L);
    }

    @Test
    void thePropertyNamesTheLimitAndTheFeeds() {
        var properties = new Properties();
        properties.setProperty("awp.conflatedFeeds", "32, quotes, marks");
        try (ThreadlessPool pool = tiny(recorder).configure(properties, "awp.").startThreadless()) {
            long id = 0;
            for (String feed : List.of("quotes", "quotes", "marks", "marks", "trades", "trades")) {
                pool.submit(feed, "A", Payloads.of(id++, 32));
            }
            assertThatThrownBy(() -> pool.submit("marks", "A", new byte[33])).hasMessageContaining("conflatedFeeds");
        }
        assertThat(recorder.ids()).containsExactlyInAnyOrder(1L, 3L, 4L, 5L);
    }

    @Test
    void aFrameForEveryWorkerIsConflatedOnEach() {
        try (ThreadlessPool pool = threadless(recorder).workers(2).startThreadless()) {
            pool.submitToAll("quotes", "A", Payloads.of(0), 1);
            assertThat(pool.trySubmitToAll("quotes", "A", Payloads.of(1), 2, new BitSet()))
                    .isTrue();
        }
        assertThat(recorder.ids()).containsExactly(1L, 1L);
        assertThat(recorder.deliveries()).allMatch(delivery -> delivery.flags() == 2);
    }

    @Test
    void aFrameCarriesTheTimeAtWhichItsOwnSubmitOrClaimBegan() {
        var stamp = new AtomicLong();
        try (ThreadlessPool pool = threadless(frame -> stamp.set(frame.submitNanos()))
                        .timestamps(true)
                        .startThreadless();
                Producer producer = pool.newProducer()) {
            Key key = pool.key("quotes", "A");
            pool.submit(key, Payloads.of(0));
            long before = System.nanoTime();
            pool.submit(key, Payloads.of(1, LARGEST));
            long after = System.nanoTime();
            pool.drain();
            assertThat(stamp.get() - before).isBetween(0L, after - before);

            before = System.nanoTime();
            Claim claim = producer.claim(key, LARGEST);
            after = System.nanoTime();
            Payloads.write(claim, 2).commit(20);
            pool.drain();
            assertThat(stamp.get() - before).isBetween(0L, after - before);
        }
    }

    @Test
    void viewsShowTheRightBytesWhereverAKeysFramesLie() {
        var checked = new AtomicLong();
        FrameHandler handler = frame -> {
            byte[] expected = Payloads.of(checked.getAndIncrement());
            byte[] direct = new byte[frame.length()];
            frame.asDirectBuffer().getBytes(0, direct);
            var crc = new CRC32C();
            crc.update(expected);
            assertThat(direct).isEqualTo(expected);
            assertThat(frame.asByteBuffer()).isEqualTo(ByteBuffer.wrap(expected));
            assertThat(frame.crc32c()).isEqualTo((int) crc.getValue());
        };
        try (ThreadlessPool pool =
                tiny(handler).conflatedFeeds(20_000, "quotes").startThreadless()) {
            for (int id = 0; id < 40; id++) {
                pool.submit("quotes", "S" + id % 8, Payloads.of(id));
                pool.drain();
            }
        }
        assertThat(checked).hasValue(40);
    }
}
