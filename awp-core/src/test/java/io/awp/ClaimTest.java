package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.onOneFrame;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClaimTest {
    private final Recorder recorder = new Recorder();

    /** Commits a claim after {@code write}, and runs assertions on the frame that results. */
    private static void roundTrip(int length, Consumer<Claim> write, FrameHandler assertions) {
        onOneFrame(
                pool -> {
                    try (Producer producer = pool.newProducer();
                            Claim claim = producer.claim(anyKey(pool), length)) {
                        write.accept(claim);
                        claim.commit();
                    }
                },
                assertions);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 7, 45})
    void accessorsAreLittleEndianAtAnyOffset(int at) {
        byte[] expected = ByteBuffer.allocate(at + 30)
                .order(ByteOrder.LITTLE_ENDIAN)
                .position(at)
                .put((byte) -2)
                .putShort((short) -300)
                .putInt(0x81020304)
                .putLong(0x8102030405060708L)
                .putFloat(1.5f)
                .putDouble(-2.25)
                .put(new byte[] {7, 8, 9})
                .array();
        roundTrip(
                expected.length,
                claim -> claim.putBytes(0, new byte[at], 0, at)
                        .putByte(at, (byte) -2)
                        .putShort(at + 1, (short) -300)
                        .putInt(at + 3, 0x81020304)
                        .putLong(at + 7, 0x8102030405060708L)
                        .putFloat(at + 15, 1.5f)
                        .putDouble(at + 19, -2.25)
                        .putBytes(at + 27, new byte[] {6, 7, 8, 9, 10}, 1, 3),
                frame -> {
                    assertThat(frame.toByteArray()).isEqualTo(expected);
                    assertThat(frame.getByte(at)).isEqualTo((byte) -2);
                    assertThat(frame.getShort(at + 1)).isEqualTo((short) -300);
                    assertThat(frame.getInt(at + 3)).isEqualTo(0x81020304);
                    assertThat(frame.getLong(at + 7)).isEqualTo(0x8102030405060708L);
                    assertThat(frame.getFloat(at + 15)).isEqualTo(1.5f);
                    assertThat(frame.getDouble(at + 19)).isEqualTo(-2.25);
                    byte[] target = new byte[5];
                    frame.getBytes(at + 27, target, 1, 3);
                    assertThat(target).containsExactly(0, 7, 8, 9, 0);
                });
    }

    @Test
    void accessorsStopAtThePayloadsEdges() {
        int length = 20;
        roundTrip(
                length,
                claim -> {
                    Payloads.write(claim, 5);
                    assertBounded(length, 1, at -> claim.putByte(at, (byte) 0));
                    assertBounded(length, 2, at -> claim.putShort(at, (short) 0));
                    assertBounded(length, 4, at -> claim.putInt(at, 0));
                    assertBounded(length, 8, at -> claim.putLong(at, 0));
                    assertBounded(length, 4, at -> claim.putFloat(at, 0));
                    assertBounded(length, 8, at -> claim.putDouble(at, 0));
                    assertBounded(length, 5, at -> claim.putBytes(at, new byte[5], 0, 5));
                    assertBounded(length, 5, at -> claim.putBytes(0, new byte[length], at, 5));
                    assertBounded(length, 8, at -> claim.asDirectBuffer().putLong(at, 0));
                    assertBounded(length, 8, at -> claim.asByteBuffer().putLong(at, 0));
                },
                frame -> {
                    assertThat(Payloads.idOf(frame))
                            .as("refused writes changed nothing")
                            .isEqualTo(5);
                    assertBounded(length, 1, frame::getByte);
                    assertBounded(length, 2, frame::getShort);
                    assertBounded(length, 4, frame::getInt);
                    assertBounded(length, 8, frame::getLong);
                    assertBounded(length, 4, frame::getFloat);
                    assertBounded(length, 8, frame::getDouble);
                    assertBounded(length, 5, at -> frame.getBytes(at, new byte[5], 0, 5));
                    assertBounded(length, 5, at -> frame.getBytes(0, new byte[length], at, 5));
                    assertBounded(length, 8, frame.asDirectBuffer()::getLong);
                    assertBounded(length, 8, frame.asByteBuffer()::getLong);
                });
    }

    private static void assertBounded(int length, int width, IntConsumer access) {
        for (int offset : new int[] {-1, length - width + 1, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
            assertThatIndexOutOfBoundsException()
                    .as("%d bytes at %d", width, offset)
                    .isThrownBy(() -> access.accept(offset));
        }
    }

    @Test
    void byteBufferViewsAreLittleEndianAndTheFramesIsReadOnly() {
        roundTrip(12, claim -> claim.asByteBuffer().putLong(42).putInt(7), frame -> {
            ByteBuffer view = frame.asByteBuffer();
            assertThat(frame.getLong(0)).isEqualTo(42);
            assertThat(view.position()).isZero();
            assertThat(view.capacity()).isEqualTo(12);
            assertThat(view.getInt(8)).isEqualTo(7);
            assertThat(view.isReadOnly()).isTrue();
        });
    }

    @Test
    void agronaViewsCoverThePayloadAndAreEmptiedAtItsEnd() {
        List<DirectBuffer> kept = new CopyOnWriteArrayList<>();
        roundTrip(
                12,
                claim -> {
                    MutableDirectBuffer view = claim.asDirectBuffer();
                    assertThat(view.capacity()).isEqualTo(12);
                    view.putLong(4, 42, ByteOrder.LITTLE_ENDIAN);
                    kept.add(view);
                },
                frame -> {
                    DirectBuffer view = frame.asDirectBuffer();
                    assertThat(frame.getLong(4)).isEqualTo(42);
                    assertThat(view.getLong(4, ByteOrder.LITTLE_ENDIAN)).isEqualTo(42);
                    assertThat(view.byteBuffer())
                            .as("keeps the ring's memory alive")
                            .isNotNull();
                    kept.add(view);
                });
        assertThat(kept).extracting(DirectBuffer::capacity).containsExactly(0, 0);
    }

    @Test
    void aChannelReadsStraightIntoAClaim(@TempDir Path directory) throws IOException {
        Path file = Files.write(directory.resolve("frame"), Payloads.of(3, 300));
        try (WorkerPool pool = tiny(recorder).start();
                Producer producer = pool.newProducer();
                FileChannel channel = FileChannel.open(file);
                Claim claim = producer.claim(anyKey(pool), LARGEST)) {
            claim.commit(channel.read(claim.asByteBuffer()));
        }
        assertThat(recorder.ids()).containsExactly(3L);
    }

    @Test
    void aShortCommitHidesTheRestFromTheReader() {
        onOneFrame(
                pool -> pool.newProducer().claim(anyKey(pool), 200).putInt(0, 7).commit(4), frame -> {
                    assertThat(frame.toByteArray()).containsExactly(7, 0, 0, 0);
                    assertThat(frame.asByteBuffer().capacity()).isEqualTo(4);
                    assertBounded(4, 1, frame::getByte);
                });
    }

    @Test
    void aCommitOfMoreThanWasClaimedLeavesTheClaimOpen() {
        roundTrip(
                64,
                claim -> {
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> claim.commit(65))
                            .withMessageContainingAll("65", "64");
                    assertThatIllegalArgumentException().isThrownBy(() -> claim.commit(-1));
                    Payloads.write(claim, 1);
                },
                frame -> assertThat(Payloads.idOf(frame)).isEqualTo(1));
    }

    @Test
    void aSecondOpenClaimIsRefusedAndTheFirstSurvives() {
        try (WorkerPool pool = tiny(recorder).workers(2).start();
                Producer producer = pool.newProducer()) {
            Claim first = producer.claim(pool.keyForShard(0), 64);
            Key other = pool.keyForShard(1);
            assertThatIllegalStateException().isThrownBy(() -> producer.claim(other, 8));
            assertThatIllegalStateException().isThrownBy(() -> producer.tryClaim(other, 8));
            assertThatIllegalStateException().isThrownBy(() -> producer.tryClaim(other, 8, PATIENCE));
            Payloads.write(first, 0).commit();
        }
        assertThat(recorder.ids()).containsExactly(0L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anEndedClaimThrowsOnEveryUseButClose(boolean committed) {
        try (WorkerPool pool = tiny(recorder).start();
                Producer producer = pool.newProducer()) {
            Claim claim = Payloads.write(producer.claim(anyKey(pool), 64), 0);
            if (committed) {
                claim.commit();
            } else {
                claim.abort();
            }
            Stream.<ThrowingCallable>of(
                            claim::commit,
                            () -> claim.commit(1),
                            claim::abort,
                            claim::length,
                            () -> claim.flags(1),
                            () -> claim.putLong(0, 1),
                            () -> claim.putBytes(0, new byte[0], 0, 0),
                            claim::asByteBuffer,
                            claim::asDirectBuffer)
                    .forEach(use -> assertThatIllegalStateException().isThrownBy(use));
            claim.close();
        }
        assertThat(recorder.ids()).isEqualTo(Ids.upTo(committed ? 1 : 0));
    }

    @Test
    void closingAProducerAbortsItsClaim() {
        try (WorkerPool pool = tiny(recorder).start()) {
            Producer producer = pool.newProducer();
            Claim claim = Payloads.write(producer.claim(anyKey(pool), 64), 99);
            producer.close();
            assertThatIllegalStateException().isThrownBy(claim::commit);
            pool.submit(anyKey(pool), Payloads.of(0));
        }
        assertThat(recorder.ids()).containsExactly(0L);
    }
}
