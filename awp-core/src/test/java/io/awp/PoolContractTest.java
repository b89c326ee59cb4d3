package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Payloads.SMALL;
import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Failures;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Recorder.Delivery;
import io.awp.testing.Threading;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** What a pool promises in every ring mode. */
@ParameterizedClass
@CsvSource({
    "SPSC, OWN_THREADS",
    "MPSC, OWN_THREADS",
    "SPMC, OWN_THREADS",
    "MPMC, OWN_THREADS",
    "SPSC, IDLE_NEIGHBOURS",
    "MPSC, IDLE_NEIGHBOURS",
    "SPMC, POLLED_NEIGHBOURS",
    "MPMC, POLLED_NEIGHBOURS"
})
class PoolContractTest {
    private final RingMode mode;
    private final Threading threading;
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);

    PoolContractTest(RingMode mode, Threading threading) {
        this.mode = mode;
        this.threading = threading;
    }

    private WorkerPool start(FrameHandler handler) {
        return threading.tiny(handler).ringMode(mode).start();
    }

    @Test
    void aSlowHandlerOnAFullRingGetsEveryFrameIntactAndInOrder() {
        int frames = 1_000;
        Thread producer = Thread.currentThread();
        var submitted = new AtomicBoolean();
        // Reads only once the producer is blocked, so it has had every chance to overwrite the frame.
        FrameHandler slow = frame -> {
            Await.until("the producer blocks", () -> submitted.get() || Await.isParked(producer));
            recorder.onFrame(frame);
        };
        try (WorkerPool pool = start(slow)) {
            submitIds(pool, anyKey(pool), frames);
            submitted.set(true);
        }
        Ids.assertInOrder(recorder.ids(), frames);
    }

    @Test
    void eachKeyKeepsItsOrderAndItsWorker() {
        int keys = 16;
        int producers = mode.isMultiProducer() ? 4 : 1;
        int frames = 20_000;
        WorkerPool.Builder builder = Pools.tiny(recorder).ringMode(mode).workers(3);
        if (threading != Threading.OWN_THREADS) {
            // A crowded machine can hold a call long enough for a rescue, which would change the thread.
            builder.threads(1).supervised(false);
        }
        try (WorkerPool pool = builder.start()) {
            Background.runMany("feed", producers, first -> {
                        for (int id = first; id < frames; id += producers) {
                            pool.submit("trades", "S" + id % keys, Payloads.of(id));
                        }
                    })
                    .forEach(Background::join);
        }
        Ids.assertEachOnce(recorder.ids(), frames);
        Ids.assertEachSourceInOrder(recorder.ids(), keys);
        Map<Integer, Thread> workers = new HashMap<>();
        for (Delivery delivery : recorder.deliveries()) {
            assertThat(delivery.key().symbol()).isEqualTo("S" + delivery.id() % keys);
            assertThat(workers.computeIfAbsent(delivery.key().shard(), shard -> delivery.thread()))
                    .isSameAs(delivery.thread());
        }
        assertThat(workers.values()).hasSize(3);
        assertThat(Set.copyOf(workers.values())).hasSize(threading.threadsFor(3));
    }

    @Test
    void aFullRingRefusesTryAndTimedFormsAndWritesNothing() {
        int accepted;
        try (WorkerPool pool = start(gate);
                Producer producer = pool.newProducer();
                gate) {
            Key key = anyKey(pool);
            accepted = fill(pool, key, gate);
            byte[] refused = Payloads.of(9_999, SMALL);

            assertThat(pool.trySubmit(key, refused)).isFalse();
            assertThat(pool.trySubmit(key, refused, 0, SMALL)).isFalse();
            assertThat(pool.trySubmit(key, ByteBuffer.wrap(refused))).isFalse();
            assertThat(pool.trySubmit(key, new UnsafeBuffer(refused), 0, SMALL)).isFalse();
            assertThat(pool.trySubmit(key, refused, Duration.ZERO)).isFalse();
            assertThat(pool.trySubmit(key, refused, Duration.ofMillis(2))).isFalse();
            assertThat(producer.tryClaim(key, SMALL)).isNull();
            assertThat(producer.tryClaim(key, SMALL, Duration.ofMillis(2))).isNull();
            assertThat(pool.metrics().submitted()).isEqualTo(accepted);

            gate.open();
            pool.submit(key, Payloads.of(accepted));
        }
        Ids.assertInOrder(recorder.ids(), accepted + 1);
    }

    @Test
    void everySizeUpToTheLargestPassesAndOneMoreIsRefused() {
        List<byte[]> received = new ArrayList<>();
        try (WorkerPool pool = start(frame -> received.add(frame.toByteArray()))) {
            Key key = anyKey(pool);
            for (int length = 0; length <= LARGEST; length++) {
                pool.submit(key, Payloads.of(length, length));
            }
            assertThatIllegalArgumentException().isThrownBy(() -> pool.submit(key, new byte[LARGEST + 1]));
        }
        assertThat(received).hasSize(LARGEST + 1);
        for (int length = 0; length <= LARGEST; length++) {
            assertThat(received.get(length)).isEqualTo(Payloads.of(length, length));
        }
    }

    @Test
    @Tag("large")
    void overFourGibibytesPassThroughOneShard() {
        int longest = 200_000;
        int shifts = 4_093;
        int frames = 22_500;
        byte[] noise = new byte[longest + shifts];
        new Random(1).nextBytes(noise);
        var seen = new AtomicInteger();
        var bytes = new AtomicLong();
        var failures = new Failures();
        FrameHandler compare = frame -> {
            int shift = seen.getAndIncrement() % shifts;
            bytes.addAndGet(frame.length());
            assertThat(frame.asByteBuffer().mismatch(ByteBuffer.wrap(noise, shift, longest - shift)))
                    .isEqualTo(-1);
        };
        try (WorkerPool pool = threading
                .tiny(compare)
                .ringMode(mode)
                .ringBytes(1 << 20)
                .errorHandler(failures)
                .start()) {
            Key key = anyKey(pool);
            for (int i = 0; i < frames; i++) {
                pool.submit(key, noise, i % shifts, longest - i % shifts);
            }
        }
        failures.assertNone();
        assertThat(seen).hasValue(frames);
        assertThat(bytes).hasValueGreaterThan(1L << 32);
    }

    @Test
    void abortedAndShortenedClaimsLeaveNoTraceOverManyLaps() {
        int frames = 2_000;
        byte[] junk = new byte[LARGEST];
        Arrays.fill(junk, (byte) 0x81);
        try (WorkerPool pool = start(recorder);
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            for (int id = 0; id < frames; id++) {
                int abortedLength = id * 13 % LARGEST;
                producer.claim(key, abortedLength)
                        .putBytes(0, junk, 0, abortedLength)
                        .flags(-1)
                        .abort();
                byte[] payload = Payloads.of(id);
                producer.claim(key, 600)
                        .putBytes(0, junk, 0, 600)
                        .putBytes(0, payload, 0, payload.length)
                        .commit(payload.length);
            }
            assertThat(pool.metrics().submitted()).isEqualTo(frames);
        }
        Ids.assertInOrder(recorder.ids(), frames);
        Ids.assertInOrder(recorder.deliveries().stream().map(Delivery::sequence).toList(), frames);
        assertThat(recorder.deliveries()).extracting(Delivery::flags).containsOnly(0);
    }

    @Test
    void aClaimHalfWrittenBeforeAThrowIsNeverDelivered() {
        try (WorkerPool pool = start(recorder);
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            assertThatIndexOutOfBoundsException().isThrownBy(() -> {
                try (Claim claim = producer.claim(key, 64)) {
                    claim.putLong(0, 99).putLong(64, 99).commit();
                }
            });
            Payloads.write(producer.claim(key, 64), 0).commit();
        }
        assertThat(recorder.ids()).containsExactly(0L);
    }

    @Test
    void framesBehindAnOpenClaimWaitWhileTheWorkerParks() {
        try (WorkerPool pool = start(recorder);
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            pool.submit(key, Payloads.of(0));
            Claim open = producer.claim(key, 64);
            pool.submit(key, Payloads.of(2));
            pool.submit(key, Payloads.of(3));

            recorder.awaitCount(1);
            Await.parked(recorder.deliveries().get(0).thread());
            assertThat(recorder.ids()).containsExactly(0L);

            Payloads.write(open, 1).commit();
            recorder.awaitCount(4);
        }
        Ids.assertInOrder(recorder.ids(), 4);
    }

    @Test
    void anAbortWakesTheWorkerForTheFramesBehindIt() {
        try (WorkerPool pool = start(recorder);
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            pool.submit(key, Payloads.of(0));
            Claim open = producer.claim(key, 64);
            pool.submit(key, Payloads.of(1));
            recorder.awaitCount(1);
            Await.parked(recorder.deliveries().get(0).thread());

            open.abort();
            recorder.awaitCount(2);
        }
        Ids.assertInOrder(recorder.ids(), 2);
    }

    @Test
    void spaceComesBackDuringABatch() {
        int backlog;
        try (WorkerPool pool = start(gate);
                gate) {
            Key key = anyKey(pool);
            backlog = fill(pool, key, gate);
            for (int step = 0; step < 10; step++) {
                gate.allow(1);
                assertThat(pool.trySubmit(key, Payloads.of(backlog + step, SMALL), PATIENCE))
                        .isTrue();
            }
        }
        Ids.assertInOrder(recorder.ids(), backlog + 10);
    }
}
