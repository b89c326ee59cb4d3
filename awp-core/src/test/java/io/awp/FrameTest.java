package io.awp;

import static io.awp.testing.Payloads.SMALL;
import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.onOneFrame;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What reaches a handler from each kind of submit. */
class FrameTest {
    private final Recorder recorder = new Recorder();

    /** Returns a 40-byte payload at offset 3 of a longer array. */
    private static byte[] padded(long id) {
        return ByteBuffer.allocate(50).put(3, Payloads.of(id, 40)).array();
    }

    private static ByteBuffer slice(long id, ByteBuffer buffer) {
        return buffer.put(padded(id)).position(3).limit(43);
    }

    @Test
    void everySourceIsCopiedExactly() {
        ByteBuffer heap = slice(3, ByteBuffer.allocate(50));
        ByteBuffer direct = slice(4, ByteBuffer.allocateDirect(50)).asReadOnlyBuffer();
        ByteBuffer tried = slice(10, ByteBuffer.allocateDirect(50));
        var expandable = new ExpandableArrayBuffer();
        expandable.putBytes(0, padded(6));
        try (WorkerPool pool = tiny(recorder).start();
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            pool.submit(key.feed(), key.symbol(), Payloads.of(0));
            pool.submit(key, Payloads.of(1));
            pool.submit(key, padded(2), 3, 40);
            pool.submit(key, heap);
            pool.submit(key, direct);
            pool.submit(key, new UnsafeBuffer(padded(5), 1, 45), 2, 40);
            pool.submit(key, expandable, 3, 40);
            assertThat(pool.trySubmit(key, Payloads.of(7))).isTrue();
            assertThat(pool.trySubmit(key, Payloads.of(8), Duration.ZERO)).isTrue();
            assertThat(pool.trySubmit(key, padded(9), 3, 40)).isTrue();
            assertThat(pool.trySubmit(key, tried)).isTrue();
            assertThat(pool.trySubmit(key, new UnsafeBuffer(slice(11, ByteBuffer.allocateDirect(50))), 3, 40))
                    .isTrue();
            Payloads.write(producer.tryClaim(key, 40), 12).commit();
            Payloads.write(producer.tryClaim(key, 40, Duration.ZERO), 13).commit();
        }
        Ids.assertInOrder(recorder.ids(), 14);
        assertThat(List.of(heap, direct, tried))
                .extracting(ByteBuffer::position)
                .containsOnly(3);
    }

    @Test
    void flagsCarryAllBitsAndNeverLeakIntoLaterFrames() {
        try (WorkerPool pool = tiny(recorder).start();
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            for (int id = 0; id < 600; id += 3) {
                Payloads.write(producer.claim(key, 40), id).flags(~id).commit();
                Payloads.write(producer.claim(key, 40), id + 1).commit();
                pool.submit(key, Payloads.of(id + 2));
            }
        }
        assertThat(recorder.deliveries())
                .hasSize(600)
                .allMatch(delivery -> delivery.flags() == (delivery.id() % 3 == 0 ? ~delivery.id() : 0));
    }

    @Test
    void eachShardNumbersItsFramesFromZero() {
        try (WorkerPool pool = tiny(recorder).workers(2).start()) {
            for (int id = 0; id < 600; id++) {
                pool.submit(pool.keyForShard(id % 2), Payloads.of(id));
            }
        }
        assertThat(recorder.deliveries()).hasSize(600).allMatch(delivery -> delivery.sequence() == delivery.id() / 2);
    }

    @Test
    void aTimestampIsTakenBeforeTheWaitForRoom() {
        Map<Long, Long> stamps = new ConcurrentHashMap<>();
        var gate = new Gate(frame -> stamps.put(Payloads.idOf(frame), frame.submitNanos()));
        int id;
        long before;
        long blocked;
        try (WorkerPool pool = tiny(gate).timestamps(true).start();
                gate) {
            Key key = anyKey(pool);
            id = fill(pool, key, gate);
            before = System.nanoTime();
            var submit = Background.run("submit", () -> pool.submit(key, Payloads.of(id, LARGEST)))
                    .awaitParked();
            var claim = Background.run(
                            "claim",
                            () -> Payloads.write(pool.newProducer().claim(key, 48), id + 1)
                                    .commit())
                    .awaitParked();
            blocked = System.nanoTime();
            gate.open();
            submit.join();
            claim.join();
        }
        assertThat(stamps).hasSize(id + 2);
        assertThat(stamps.get((long) id) - before).isBetween(0L, blocked - before);
        assertThat(stamps.get(id + 1L) - before).isBetween(0L, blocked - before);
    }

    @Test
    void timestampsDoNotDisturbPayloadsOfAnySize() {
        try (WorkerPool pool = tiny(recorder).timestamps(true).start()) {
            for (int length = SMALL; length <= LARGEST; length++) {
                pool.submit(anyKey(pool), Payloads.of(length - SMALL, length));
            }
        }
        Ids.assertInOrder(recorder.ids(), LARGEST - SMALL + 1);
    }

    @Test
    void askingForATimestampThatIsOffNamesTheSetting() {
        onOneFrame(
                pool -> submitIds(pool, anyKey(pool), 1),
                frame -> assertThatIllegalStateException()
                        .isThrownBy(frame::submitNanos)
                        .withMessageContaining("timestamps"));
    }

    @Test
    void aFrameKeptPastItsCallThrowsOnEveryUse() {
        var kept = new AtomicReference<Frame>();
        onOneFrame(pool -> submitIds(pool, anyKey(pool), 1), kept::set);
        Frame frame = kept.get();
        Stream.<ThrowingCallable>of(
                        frame::key,
                        frame::length,
                        frame::flags,
                        frame::sequence,
                        () -> frame.getLong(0),
                        () -> frame.getBytes(0, new byte[0], 0, 0),
                        frame::toByteArray,
                        frame::asByteBuffer,
                        frame::asDirectBuffer)
                .forEach(use -> assertThatIllegalStateException().isThrownBy(use));
    }
}
