package io.awp;

import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.TINY_RING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ring on its own, with the caller's threads. */
class FrameRingTest {
    private static final int FRAMES = 20_000;

    @ParameterizedTest(name = "{0} {1}:{2}")
    @CsvSource({
        "SPSC,1,1",
        "MPSC,1,1",
        "SPMC,1,1",
        "MPMC,1,1",
        "MPSC,4,1",
        "MPMC,4,1",
        "SPMC,1,4",
        "MPMC,1,4",
        "MPMC,4,4"
    })
    void everyIdArrivesExactlyOnce(RingMode mode, int writers, int readers) {
        FrameRing ring = FrameRing.create(mode, TINY_RING);
        var written = new AtomicBoolean();
        var reading = IntStream.range(0, readers)
                .mapToObj(index -> Background.call("reader-" + index, () -> readAll(ring, written)))
                .toList();
        try {
            Background.runMany("writer", writers, first -> writeShare(ring, first, writers))
                    .forEach(Background::join);
        } finally {
            written.set(true);
        }

        List<Long> all = new ArrayList<>();
        for (var reader : reading) {
            Ids.assertEachSourceInOrder(reader.join(), writers);
            all.addAll(reader.join());
        }
        Ids.assertEachOnce(all, FRAMES);
        assertThat(ring.depthBytes()).isZero();
    }

    private static void writeShare(FrameRing ring, int first, int step) {
        try (FrameRing.Writer writer = ring.newWriter()) {
            for (int next = first; next < FRAMES; next += step) {
                int id = next;
                Await.until("there is room", () -> tryWrite(writer, id));
            }
        }
    }

    /** Writes by submit, by claim, or by claim after an aborted one. */
    private static boolean tryWrite(FrameRing.Writer writer, int id) {
        if (id % 3 == 0) {
            return writer.trySubmit(Payloads.of(id), 0, Payloads.lengthFor(id));
        }
        Claim claim = writer.tryClaim(Payloads.lengthFor(id));
        if (claim != null && id % 7 == 0) {
            Payloads.write(claim, id).abort();
            claim = writer.tryClaim(Payloads.lengthFor(id));
        }
        if (claim != null) {
            Payloads.write(claim, id).commit();
        }
        return claim != null;
    }

    private static List<Long> readAll(FrameRing ring, AtomicBoolean written) {
        List<Long> ids = new ArrayList<>();
        try (FrameRing.Reader reader = ring.newReader()) {
            while (true) {
                boolean last = written.get();
                if (reader.drain(payload -> ids.add(Payloads.idOf(payload)), 5) == 0) {
                    if (last) {
                        return ids;
                    }
                    Thread.yield();
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"4096,4096", "4097,8192", "100000,131072"})
    void theSizeIsRoundedUpToAPowerOfTwo(int asked, int given) {
        FrameRing ring = FrameRing.create(RingMode.SPSC, asked);
        assertThat(ring.ringBytes()).isEqualTo(given);
        assertThat(ring.maxPayloadBytes()).isEqualTo(given / 4);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 4095, (1 << 30) + 1})
    void aSizeOutOfRangeIsRefused(int ringBytes) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FrameRing.create(RingMode.SPSC, ringBytes))
                .withMessageContainingAll("ringBytes", Integer.toString(ringBytes));
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void badWritesTakeNoSpace(RingMode mode) {
        FrameRing ring = FrameRing.create(mode, TINY_RING);
        FrameRing.Writer writer = ring.newWriter();
        assertThatIllegalArgumentException().isThrownBy(() -> writer.tryClaim(LARGEST + 1));
        assertThatIllegalArgumentException().isThrownBy(() -> writer.tryClaim(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> writer.trySubmit(new byte[2000], 0, LARGEST + 1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> writer.trySubmit(new byte[8], 4, 8));
        assertThat(ring.depthBytes()).isZero();
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aWriterHasOneOpenClaimWhichItsCloseAborts(RingMode mode) {
        FrameRing ring = FrameRing.create(mode, TINY_RING);
        try (FrameRing.Writer writer = ring.newWriter()) {
            Payloads.write(writer.tryClaim(64), 99);
            assertThat(ring.depthBytes()).isGreaterThan(64);
            assertThatIllegalStateException().isThrownBy(() -> writer.tryClaim(64));
        }
        submit(ring.newWriter(), 0);
        assertThat(drain(ring.newReader())).containsExactly(0L);
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aFrameWhoseHandlerThrowsCountsAsRead(RingMode mode) {
        FrameRing ring = FrameRing.create(mode, TINY_RING);
        FrameRing.Reader reader = ring.newReader();
        submit(ring.newWriter(), 0, 1, 2);
        var failure = new IllegalArgumentException("bad frame");
        Consumer<Payload> throwing = payload -> {
            throw failure;
        };

        assertThatThrownBy(() -> reader.drain(throwing, 10)).isSameAs(failure);
        assertThat(drain(reader)).containsExactly(1L, 2L);
        assertThat(ring.depthBytes()).isZero();
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aPayloadKeptPastItsCallThrows(RingMode mode) {
        FrameRing ring = FrameRing.create(mode, TINY_RING);
        submit(ring.newWriter(), 0);
        List<Payload> kept = new ArrayList<>();
        ring.newReader().drain(kept::add, 1);
        assertThatIllegalStateException().isThrownBy(() -> kept.get(0).getLong(0));
    }

    @ParameterizedTest
    @EnumSource(names = {"SPSC", "SPMC"})
    void aSingleWritingEndBelongsToOneThreadUntilItClosesOrDies(RingMode mode) {
        FrameRing ring = FrameRing.create(mode, TINY_RING);
        try (FrameRing.Writer writer = ring.newWriter()) {
            submit(writer, 0);
            assertThatIllegalStateException()
                    .isThrownBy(Background.run("second", () -> submit(ring.newWriter(), 99))::join);
        }
        Background.run("after-close", () -> submit(ring.newWriter(), 1)).join();
        submit(ring.newWriter(), 2);
        assertThat(drain(ring.newReader())).containsExactly(0L, 1L, 2L);
    }

    @ParameterizedTest
    @EnumSource(names = {"SPSC", "MPSC"})
    void aSingleReadingEndBelongsToOneThreadUntilItClosesOrDies(RingMode mode) {
        FrameRing ring = FrameRing.create(mode, TINY_RING);
        FrameRing.Writer writer = ring.newWriter();
        try (FrameRing.Reader reader = ring.newReader()) {
            submit(writer, 0);
            assertThat(drain(reader)).containsExactly(0L);
            submit(writer, 1);
            assertThatIllegalStateException()
                    .isThrownBy(Background.call("second", () -> drain(ring.newReader()))::join);
        }
        assertThat(Background.call("after-close", () -> drain(ring.newReader())).join())
                .containsExactly(1L);
        submit(writer, 2);
        assertThat(drain(ring.newReader())).containsExactly(2L);
    }

    private static void submit(FrameRing.Writer writer, long... ids) {
        for (long id : ids) {
            assertThat(writer.trySubmit(Payloads.of(id), 0, Payloads.lengthFor(id)))
                    .isTrue();
        }
    }

    private static List<Long> drain(FrameRing.Reader reader) {
        List<Long> ids = new ArrayList<>();
        reader.drain(payload -> ids.add(Payloads.idOf(payload)), Integer.MAX_VALUE);
        return ids;
    }
}
