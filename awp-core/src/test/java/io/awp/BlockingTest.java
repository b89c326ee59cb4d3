package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Payloads.SMALL;
import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.RejectedException.Reason;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Producers that wait for room. */
class BlockingTest {
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);
    private final WorkerPool pool = tiny(gate).start();
    private final Key key = anyKey(pool);
    private final int next = fill(pool, key, gate);

    @AfterEach
    void drain() {
        gate.open();
        pool.close();
    }

    private Background<Object> blockedSubmit(int id, int length) {
        return Background.run("feed-" + id, () -> pool.submit(key, Payloads.of(id, length)))
                .awaitParked();
    }

    private void assertBacklogThen(int frames) {
        drain();
        Ids.assertInOrder(recorder.ids(), next + frames);
    }

    @Test
    void blockedProducersGoInTheOrderInWhichTheyCame() {
        var queued = IntStream.range(0, 12)
                .mapToObj(i -> blockedSubmit(next + i, i % 3 == 0 ? LARGEST : SMALL))
                .toList();
        gate.open();
        queued.forEach(Background::join);
        assertBacklogThen(12);
    }

    @Test
    void aSmallFrameThatWouldFitDoesNotOvertakeAQueuedLargeOne() {
        var large = blockedSubmit(next, LARGEST);
        gate.allow(4);
        gate.awaitArrivals(5);

        assertThat(pool.trySubmit(key, Payloads.of(9_999, SMALL))).isFalse();
        assertThat(pool.trySubmit(key, Payloads.of(9_999, SMALL), Duration.ofMillis(2)))
                .isFalse();
        assertThat(pool.newProducer().tryClaim(key, SMALL)).isNull();
        var small = blockedSubmit(next + 1, SMALL);

        gate.open();
        large.join();
        small.join();
        assertBacklogThen(2);
    }

    @Test
    void aProducerThatGivesUpHandsItsTurnToTheNext() {
        var large = blockedSubmit(9_999, LARGEST);
        var small = blockedSubmit(next, SMALL);
        gate.allow(4);
        gate.awaitArrivals(5);

        large.thread().interrupt();
        assertRejected(Reason.INTERRUPTED, large::join);
        small.join();
        assertBacklogThen(1);
    }

    @Test
    void aProducerThatGivesUpInMidQueueLeavesNoHole() {
        var first = blockedSubmit(next, SMALL);
        var middle = blockedSubmit(9_999, SMALL);
        var last = blockedSubmit(next + 1, SMALL);

        middle.thread().interrupt();
        assertRejected(Reason.INTERRUPTED, middle::join);
        gate.open();
        first.join();
        last.join();
        assertBacklogThen(2);
    }

    @Test
    void aTimedSubmitWaitsItsTimeAndTheNextOneWorks() {
        Duration timeout = Duration.ofMillis(30);
        long start = System.nanoTime();
        assertThat(pool.trySubmit(key, Payloads.of(9_999), timeout)).isFalse();
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(timeout);

        var patient = Background.call(
                        "feed", () -> pool.trySubmit(key, Payloads.of(next), Duration.ofSeconds(Long.MAX_VALUE)))
                .awaitParked();
        gate.open();
        assertThat(patient.join()).isTrue();
        assertBacklogThen(1);
    }

    @Test
    void anInterruptEndsEveryKindOfWaitAndKeepsItsFlag() {
        List<ThrowingCallable> waits = List.of(
                () -> pool.submit(key, Payloads.of(9_999)),
                () -> pool.trySubmit(key, Payloads.of(9_999), PATIENCE),
                () -> pool.newProducer().claim(key, 64),
                () -> pool.newProducer().tryClaim(key, 64, PATIENCE));
        for (ThrowingCallable wait : waits) {
            var feed = Background.call("feed", () -> {
                assertRejected(Reason.INTERRUPTED, wait);
                return Thread.currentThread().isInterrupted();
            });
            feed.awaitParked().thread().interrupt();
            assertThat(feed.join()).as("interrupt flag").isTrue();
        }
        gate.open();
        pool.submit(key, Payloads.of(next));
        assertBacklogThen(1);
    }

    @Test
    void anInterruptedThreadIsRefusedOnlyIfItMustWait() {
        Background.run("feed", () -> {
                    Thread.currentThread().interrupt();
                    assertRejected(Reason.INTERRUPTED, () -> pool.submit(key, Payloads.of(9_999)));
                    gate.open();
                    recorder.awaitCount(next);
                    pool.submit(key, Payloads.of(next));
                    assertThat(Thread.currentThread().isInterrupted()).isTrue();
                })
                .join();
        assertBacklogThen(1);
    }

    @Test
    void aShutdownFreesBlockedProducersBeforeTheDrain() {
        var queued = IntStream.range(0, 8)
                .mapToObj(i -> blockedSubmit(next + i, SMALL))
                .toList();
        pool.requestShutdown(PATIENCE);
        queued.forEach(feed -> assertRejected(Reason.CLOSED, feed::join));
        assertBacklogThen(0);
    }

    @Test
    void aProducerOfTheLargestFramesProgressesAmongSevenOfSmallOnes() {
        var largeDone = new AtomicBoolean();
        var ids = new AtomicLong(next);
        gate.open();
        var small = Background.runMany("small", 7, index -> {
            do {
                pool.submit(key, Payloads.of(ids.getAndIncrement(), SMALL));
            } while (!largeDone.get());
        });
        try {
            Background.run("large", () -> {
                        for (int i = 0; i < 300; i++) {
                            pool.submit(key, Payloads.of(ids.getAndIncrement(), LARGEST));
                        }
                    })
                    .join();
        } finally {
            largeDone.set(true);
        }
        small.forEach(Background::join);
        drain();
        Ids.assertEachOnce(recorder.ids(), ids.get());
    }
}
