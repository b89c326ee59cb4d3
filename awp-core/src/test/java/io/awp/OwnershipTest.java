package io.awp;

import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Workers.call;
import static io.awp.testing.Workers.run;
import static io.awp.testing.Workers.sharing;
import static io.awp.testing.Workers.threadOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a handler owns belongs to its worker, and not to the thread that happens to run it. */
class OwnershipTest {
    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();

    /** Workers 0 and 2 start on the first thread, and any frame kills its worker. */
    private final WorkerPool owners = sharing(4, 2, frame -> {
                throw new LinkageError("fatal");
            })
            .errorPolicy(ErrorPolicy.RESTART)
            .errorHandler((frame, error) -> {})
            .listener(events)
            .start();

    private final WorkerPool sink = tiny(recorder)
            .ringMode(RingMode.SPSC)
            .supervisorInterval(Duration.ofMillis(5))
            .listener(events)
            .start();
    private final Key key = Pools.anyKey(sink);

    @AfterEach
    void closePools() {
        owners.close();
        sink.close();
    }

    private void restartTheOwner() {
        int restarts = events.all(Kind.RESTART).size();
        submitIds(owners, owners.keyForShard(0), 1);
        events.await(Kind.RESTART, restarts + 1);
    }

    private void assertOnlyTheOwnerMay(Runnable use) {
        for (int other = 1; other < 4; other++) {
            int worker = other;
            assertThatIllegalStateException()
                    .isThrownBy(() -> run(owners, worker, use))
                    .withMessageContaining("belongs to");
        }
        assertThatIllegalStateException().isThrownBy(use::run).withMessageContaining("belongs to");
        run(owners, 0, use);
    }

    /** Has worker 0 use something five times: at first, in place, after a move, after an error, and after a move back. */
    private void assertFollowsTheOwner(Runnable use) {
        run(owners, 0, use);
        assertOnlyTheOwnerMay(use);
        owners.moveWorker(0, 1);
        assertOnlyTheOwnerMay(use);
        restartTheOwner();
        assertOnlyTheOwnerMay(use);
        owners.moveWorker(0, 0);
        assertOnlyTheOwnerMay(use);
    }

    @Test
    void aSingleProducerShardFollowsItsWorker() {
        var id = new AtomicInteger();
        assertFollowsTheOwner(() -> {
            sink.submit(key, Payloads.of(id.get()));
            id.incrementAndGet();
        });
        recorder.awaitCount(5);
        Ids.assertInOrder(recorder.ids(), 5);
    }

    @Test
    void aProducerFollowsItsWorkerUntilItIsClosed() {
        var id = new AtomicInteger();
        Producer producer = sink.newProducer();
        assertFollowsTheOwner(() ->
                Payloads.write(producer.claim(key, 64), id.getAndIncrement()).commit());

        run(owners, 0, producer::close);
        run(owners, 2, () -> sink.submit(key, Payloads.of(5)));

        recorder.awaitCount(6);
        Ids.assertInOrder(recorder.ids(), 6);
    }

    @Test
    void aClaimStaysOpenAcrossCallsAndAMoveThoughItsFirstThreadEnds() {
        Producer producer = sink.newProducer();
        Claim claim = call(owners, 0, () -> producer.claim(key, 64));
        Thread first = threadOf(owners, 0);
        owners.moveWorker(0, 1);
        assertThat(threadOf(owners, 0)).isNotSameAs(first);
        // A thread ends when its last worker does.
        submitIds(owners, owners.keyForShard(2), 1);
        Await.until("the first thread ends", () -> !first.isAlive());
        letPass(Duration.ofMillis(50));

        run(owners, 0, () -> Payloads.write(claim, 0).commit());

        recorder.awaitCount(1);
        assertThat(recorder.ids()).containsExactly(0L);
        assertThat(events.all(Kind.CLAIM_ABORTED)).isEmpty();
    }

    @Test
    void aClaimThatADeadWorkerLeftOpenIsAbortedThoughItsThreadLives() {
        Producer producer = sink.newProducer();
        run(owners, 0, () -> Payloads.write(producer.claim(key, 64), 99));

        restartTheOwner();

        events.await(Kind.CLAIM_ABORTED);
        run(owners, 0, () -> sink.submit(key, Payloads.of(0)));
        recorder.awaitCount(1);
        assertThat(recorder.ids()).containsExactly(0L);
    }

    @Test
    void bothEndsOfAFrameRingFollowTheirWorker() {
        FrameRing ring = FrameRing.create(RingMode.SPSC, Pools.TINY_RING);
        var id = new AtomicInteger();
        List<Long> read = new ArrayList<>();

        assertFollowsTheOwner(() -> {
            assertThat(ring.newWriter().trySubmit(Payloads.of(id.get(), 64), 0, 64))
                    .isTrue();
            id.incrementAndGet();
        });
        assertFollowsTheOwner(() -> ring.newReader().drain(frame -> read.add(Payloads.idOf(frame)), 1));

        Ids.assertInOrder(read, 5);
    }

    @Test
    void aShardIsFreeOnceItsOwnersPoolHasStopped() {
        run(owners, 0, () -> sink.submit(key, Payloads.of(0)));
        owners.close();

        sink.submit(key, Payloads.of(1));

        recorder.awaitCount(2);
        Ids.assertInOrder(recorder.ids(), 2);
    }
}
