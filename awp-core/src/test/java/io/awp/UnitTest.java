package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Stalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Several frames of one key, for one reservation. */
class UnitTest {
    private static final int LENGTH = 64;

    private final Recorder recorder = new Recorder();

    private static Claim write(Claim unit, long firstId, int frames) {
        Payloads.write(unit, firstId);
        for (int i = 1; i < frames; i++) {
            Payloads.write(unit.next(), firstId + i);
        }
        return unit;
    }

    @ParameterizedTest
    @CsvSource({"SPSC, false", "MPSC, true", "SPMC, true", "MPMC, false"})
    void unitsOfEverySizeArriveWholeAcrossManyLaps(RingMode mode, boolean timestamps) {
        var random = new Random(13);
        long began = System.nanoTime();
        FrameHandler handler = frame -> {
            assertThat(!timestamps || frame.submitNanos() - began >= 0).isTrue();
            recorder.onFrame(frame);
        };
        int sent = 0;
        try (ThreadlessPool pool = tiny(handler)
                        .ringMode(mode)
                        .timestamps(timestamps)
                        .timing(Timing.EVERY_FRAME)
                        .startThreadless();
                Producer producer = pool.newProducer()) {
            for (int round = 0; round < 500; round++) {
                int claimed = 1 + random.nextInt(8);
                int used = 1 + random.nextInt(claimed);
                try (Claim unit = write(producer.claimUnit(anyKey(pool), claimed, LENGTH), sent, used)) {
                    assertThat(pool.drain()).as("frames before the commit").isZero();
                    if (random.nextInt(4) > 0) {
                        unit.commit();
                        sent += used;
                    }
                }
                pool.drain();
            }
            assertThat(pool.metrics().submitted()).isEqualTo(sent);
            assertThat(pool.metrics().handlerTime().count()).isEqualTo(sent);
        }
        Ids.assertInOrder(recorder.ids(), sent);
        assertThat(recorder.deliveries()).allMatch(delivery -> delivery.sequence() == delivery.id());
    }

    @Test
    void eachFrameHasItsOwnLengthAndFlags() {
        List<String> seen = new ArrayList<>();
        try (ThreadlessPool pool = tiny(frame -> seen.add(frame.length() + "/" + frame.flags()))
                        .startThreadless();
                Producer producer = pool.newProducer()) {
            producer.claimUnit(anyKey(pool), 3, LENGTH)
                    .flags(7)
                    .next(5)
                    .next()
                    .flags(9)
                    .commit(0);
        }
        assertThat(seen).containsExactly("5/7", "64/0", "0/9");
    }

    @Test
    void noOtherProducersFrameComesBetween() {
        int feeds = 3;
        int units = 2_000;
        try (WorkerPool pool = tiny(recorder).start()) {
            Background.runMany("feed", feeds, feed -> {
                        try (Producer producer = pool.newProducer()) {
                            for (int unit = feed; unit < units; unit += feeds) {
                                write(producer.claimUnit(anyKey(pool), 4, LENGTH), 4L * unit, 4)
                                        .commit();
                            }
                        }
                    })
                    .forEach(Background::join);
        }
        List<Long> ids = recorder.ids();
        Ids.assertEachOnce(ids, 4L * units);
        assertThat(IntStream.range(0, ids.size())).allMatch(i -> ids.get(i) == ids.get(i & -4) + i % 4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCommitAfterTheReportLeavesNoFrameOfTheUnit(boolean reportRead) {
        try (WorkerPool pool = tiny(recorder).start();
                Producer producer = pool.newProducer()) {
            Claim unit = write(producer.claimUnit(anyKey(pool), 3, LENGTH), 10, 3);
            pool.submit(anyKey(pool), Payloads.of(0));
            ShutdownReport report = pool.halt(PATIENCE);
            if (reportRead) {
                assertCounts(report, 0, 0, 1);
            }
            assertRejected(RejectedException.Reason.CLOSED, unit::commit);
            assertCounts(report, 0, 0, 1);
            assertThat(unprocessedIds(report)).containsExactly(0L);
        }
    }

    @Test
    void aDeadThreadsUnitIsAbortedWhole() {
        var events = new EventLog();
        try (WorkerPool pool = Stalls.watched(recorder, events).start()) {
            Background.run("careless", () -> write(pool.newProducer().claimUnit(anyKey(pool), 3, LENGTH), 10, 2))
                    .join();
            Pools.submitIds(pool, anyKey(pool), 100);
            events.await(PoolEvent.Kind.CLAIM_ABORTED);
        }
        Ids.assertInOrder(recorder.ids(), 100);
    }

    @Test
    void misuseIsNamed() {
        try (ThreadlessPool pool = tiny(recorder).conflatedFeeds(64, "ticker").startThreadless();
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> producer.claimUnit(key, 13, LENGTH))
                    .withMessageContainingAll("13 frames", "ringBytes");
            assertThatIllegalArgumentException().isThrownBy(() -> producer.claimUnit(key, 0, LENGTH));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> producer.claimUnit(pool.key("ticker", "BTC"), 2, LENGTH))
                    .withMessageContaining("conflated");
            try (Claim single = producer.claim(key, LENGTH)) {
                assertThatIllegalStateException().isThrownBy(single::next).withMessageContaining("claimUnit");
            }
            try (Claim unit = producer.claimUnit(key, 2, LENGTH).next()) {
                assertThatIllegalStateException().isThrownBy(unit::next).withMessageContaining("no more frames");
                assertThatIllegalStateException().isThrownBy(() -> producer.claim(key, 1));
            }
            while (pool.trySubmit(key, Payloads.of(0))) {
                // It fills the ring.
            }
            assertThat(producer.tryClaimUnit(key, 8, LENGTH)).isNull();
        }
    }
}
