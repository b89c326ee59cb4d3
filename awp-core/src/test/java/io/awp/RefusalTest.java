package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Failures;
import io.awp.testing.Failures.Failure;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.agrona.concurrent.UnsafeBuffer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a caller gets when a write cannot be accepted. */
class RefusalTest {
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);

    /** Returns a call of each form of submit and claim. */
    private static List<ThrowingCallable> everyWrite(WorkerPool pool, Producer producer, Key key, int length) {
        byte[] bytes = new byte[length];
        return List.of(
                () -> pool.submit(key, bytes),
                () -> pool.submit(key, bytes, 0, length),
                () -> pool.submit(key, ByteBuffer.wrap(bytes)),
                () -> pool.submit(key, new UnsafeBuffer(bytes), 0, length),
                () -> pool.trySubmit(key, bytes),
                () -> pool.trySubmit(key, bytes, PATIENCE),
                () -> pool.trySubmit(key, bytes, 0, length),
                () -> pool.trySubmit(key, ByteBuffer.wrap(bytes)),
                () -> pool.trySubmit(key, new UnsafeBuffer(bytes), 0, length),
                () -> producer.claim(key, length),
                () -> producer.tryClaim(key, length),
                () -> producer.tryClaim(key, length, PATIENCE));
    }

    private static void assertAllIllegal(WorkerPool pool, Key key, int length, String... words) {
        try (Producer producer = pool.newProducer()) {
            for (ThrowingCallable write : everyWrite(pool, producer, key, length)) {
                assertThatIllegalArgumentException().isThrownBy(write).withMessageContainingAll(words);
            }
        }
    }

    @Test
    void anOversizedPayloadIsRefusedAtOnceEvenOnAFullRing() {
        try (WorkerPool pool = tiny(gate).start();
                gate) {
            fill(pool, anyKey(pool), gate);
            assertThat(pool.maxPayloadBytes()).isEqualTo(1024);
            assertAllIllegal(pool, anyKey(pool), 1025, "1025", "1024", "ringBytes");
        }
    }

    @ParameterizedTest
    @CsvSource({"a,256", "é,128", "币,85", "🚀,64"})
    void aLabelIsLimitedInUtf8Bytes(String character, int most) {
        String longest = character.repeat(most);
        String tooLong = longest + character;
        String bytes = Integer.toString(tooLong.getBytes(UTF_8).length);
        try (WorkerPool pool = tiny(recorder).start()) {
            assertThat(pool.key(longest, longest).symbol()).isEqualTo(longest);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> pool.key(tooLong, "BTC"))
                    .withMessageContainingAll("feed", bytes, "256");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> pool.submit("trades", tooLong, new byte[1]))
                    .withMessageContainingAll("symbol", bytes, "256");
        }
    }

    @Test
    void aRetiredKeyIsRefused() {
        try (WorkerPool pool = tiny(recorder).start()) {
            Key key = anyKey(pool);
            pool.retire(key);
            assertAllIllegal(pool, key, 8, "BTCUSDT", "retired");
            assertThat(pool.metrics().submitted()).isZero();
        }
    }

    @Test
    void aKeyOfAnotherPoolIsRefused() {
        try (WorkerPool pool = tiny(recorder).start();
                WorkerPool other = tiny(recorder).workers(3).start()) {
            assertThat(anyKey(pool)).isNotSameAs(anyKey(other));
            assertAllIllegal(pool, anyKey(other), 8, "BTCUSDT", "pool");
            assertAllIllegal(pool, other.keyForShard(0), 8, "pool");
            assertThatIllegalArgumentException().isThrownBy(() -> pool.retire(anyKey(other)));
        }
        assertThat(recorder.ids()).isEmpty();
    }

    @Test
    void anUnlabelledKeyCannotBeRetired() {
        try (WorkerPool pool = tiny(recorder).start()) {
            assertThatIllegalArgumentException().isThrownBy(() -> pool.retire(pool.keyForShard(0)));
        }
    }

    @Test
    void aBadSliceOrLengthLeavesNoHoleInTheRing() {
        try (WorkerPool pool = tiny(recorder).start();
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            byte[] bytes = new byte[8];
            assertThatIndexOutOfBoundsException().isThrownBy(() -> pool.submit(key, bytes, 4, 8));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> pool.trySubmit(key, bytes, -1, 4));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> pool.submit(key, new UnsafeBuffer(bytes), 4, 8));
            assertThatIllegalArgumentException().isThrownBy(() -> producer.claim(key, -1));
            assertThatIllegalArgumentException().isThrownBy(() -> producer.claim(key, Integer.MAX_VALUE));
            pool.submit(key, Payloads.of(0));
        }
        assertThat(recorder.ids()).containsExactly(0L);
    }

    @Test
    void aClosedPoolRefusesEverything() {
        WorkerPool pool = tiny(recorder).start();
        Producer producer = pool.newProducer();
        Key key = anyKey(pool);
        pool.close();

        everyWrite(pool, producer, key, 8).forEach(write -> assertRejected(Reason.CLOSED, write));
        assertRejected(Reason.CLOSED, () -> pool.retire(key));
        assertThatThrownBy(() -> pool.submit("trades", "ETHUSDT", new byte[8]))
                .isInstanceOf(RejectedExecutionException.class);
        assertThat(pool.metrics().submitted()).isZero();
    }

    @Test
    void aFailedShardRefusesEverythingWhileOthersWork() {
        var fatal = new LinkageError("every frame ends its worker");
        FrameHandler handler = frame -> {
            if (frame.key().shard() == 0) {
                throw fatal;
            }
            recorder.onFrame(frame);
        };
        var failures = new Failures();
        WorkerPool pool = tiny(handler)
                .workers(2)
                .errorPolicy(ErrorPolicy.RESTART)
                .errorHandler(failures)
                .listener(event -> {})
                .start();
        try (Producer producer = pool.newProducer()) {
            Key doomed = pool.keyForShard(0);
            assertRejected(Reason.SHARD_FAILED, () -> submitIds(pool, doomed, 1_000));

            everyWrite(pool, producer, doomed, 8).forEach(write -> assertRejected(Reason.SHARD_FAILED, write));
            assertThatThrownBy(() -> pool.submit(doomed, new byte[8])).hasRootCause(fatal);
            assertThat(failures.all()).first().isEqualTo(new Failure(0, fatal));
            assertThat(pool.metrics().shards())
                    .extracting(ShardMetrics::state)
                    .containsExactly(ShardMetrics.State.FAILED, ShardMetrics.State.OPEN);
            submitIds(pool, pool.keyForShard(1), 100);
        } finally {
            pool.shutdown(PATIENCE);
        }
        Ids.assertInOrder(recorder.ids(), 100);
    }

    @Test
    void aWorkerMayNotWaitOnItsOwnRing() {
        var failures = new Failures();
        var self = new AtomicReference<WorkerPool>();
        FrameHandler flood = frame -> {
            if (frame.sequence() == 0) {
                assertRejected(Reason.SELF_WAIT, () -> submitIds(self.get(), frame.key(), 1_000));
            }
        };
        try (WorkerPool pool = tiny(flood).errorHandler(failures).start()) {
            self.set(pool);
            pool.submit(anyKey(pool), Payloads.of(0));
            Await.until(
                    "the flood ends",
                    () -> pool.metrics().processed() + pool.metrics().errors() > 0);
            failures.assertNone();
            assertThat(pool.metrics().submitted()).isGreaterThan(1);
        }
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aProducerMayNotWaitBehindItsOwnClaim(RingMode mode) {
        WorkerPool pool = tiny(recorder).ringMode(mode).start();
        try (pool) {
            Background.run("feed", () -> {
                        try (Producer producer = pool.newProducer();
                                Claim open = producer.claim(anyKey(pool), 64)) {
                            assertRejected(Reason.SELF_WAIT, () -> submitIds(pool, anyKey(pool), 1_000));
                        }
                    })
                    .join();
        }
        assertThat(recorder.ids()).isNotEmpty();
        Ids.assertInOrder(recorder.ids(), pool.metrics().submitted());
    }

    @Test
    void aHandlerMayBlockOnAnotherPool() {
        try (WorkerPool second = tiny(gate).start();
                WorkerPool first = tiny(frame -> second.submit(anyKey(second), frame.asByteBuffer()))
                        .start();
                gate) {
            var feed = Background.run("feed", () -> submitIds(first, anyKey(first), 1_000));
            Await.until("the second pool backs up", () -> second.metrics().submitted() > 10);
            feed.awaitParked();
            gate.open();
            feed.join();
        }
        Ids.assertInOrder(recorder.ids(), 1_000);
    }
}
