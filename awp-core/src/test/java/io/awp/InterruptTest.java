package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Failures.Failure;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Recorder.Delivery;
import io.awp.testing.Threading;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The first step of {@link StallPolicy#RESTART}: the stalled call is interrupted, and no other. */
@ParameterizedClass
@EnumSource(names = {"OWN_THREADS", "POLLED_NEIGHBOURS"})
class InterruptTest {
    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();
    private final Threading threading;

    InterruptTest(Threading threading) {
        this.threading = threading;
    }

    private static void waitForAnInterrupt() throws InterruptedException {
        new CountDownLatch(1).await();
    }

    @Test
    void aCallThatHeedsTheInterruptKeepsItsWorkerAndIsShownWhereItWasStuck() {
        FrameHandler handler = frame -> {
            recorder.onFrame(frame);
            if (Payloads.idOf(frame) == 0) {
                waitForAnInterrupt();
            }
        };
        WorkerPool.Builder builder =
                threading.watched(handler, events).stallGrace(PATIENCE).errorHandler(failures);
        if (threading != Threading.OWN_THREADS) {
            // With a second thread to go to, the neighbour leaves and the stalled worker keeps its thread.
            builder.threads(2);
        }
        try (WorkerPool pool = builder.start()) {
            submitIds(pool, anyKey(pool), 200);
        }
        assertThat(events.kinds()).containsExactly(Kind.STALL, Kind.RECOVERY);
        assertThat(events.await(Kind.STALL).call().orElseThrow().stack())
                .extracting(StackTraceElement::getMethodName)
                .contains("waitForAnInterrupt");
        assertThat(failures.all()).singleElement().extracting(Failure::error).isInstanceOf(InterruptedException.class);
        Ids.assertInOrder(recorder.ids(), 200);
        assertThat(recorder.deliveries().stream().map(Delivery::thread).distinct())
                .hasSize(1);
    }

    @Test
    void anInterruptThatACallIgnoresReachesNeitherTheErrorHandlerNorTheNextFrame() {
        List<Boolean> flags = new CopyOnWriteArrayList<>();
        FrameHandler handler = frame -> {
            flags.add(Thread.currentThread().isInterrupted());
            if (frame.sequence() < 2) {
                Await.until("the call is interrupted", Thread.currentThread()::isInterrupted);
            }
            if (frame.sequence() == 1) {
                throw new IOException("gave up");
            }
        };
        try (WorkerPool pool = threading
                .watched(handler, events)
                .stallGrace(PATIENCE)
                .errorHandler((frame, error) -> flags.add(Thread.currentThread().isInterrupted()))
                .start()) {
            submitIds(pool, anyKey(pool), 3);
        }
        assertThat(flags).containsExactly(false, false, false, false);
        assertThat(events.kinds()).containsExactly(Kind.STALL, Kind.RECOVERY, Kind.STALL, Kind.RECOVERY);
    }

    @Test
    void callsThatEndAroundTheThresholdPassNoInterruptOn() {
        Set<Key> interrupted = ConcurrentHashMap.newKeySet();
        FrameHandler handler = frame -> {
            long end = System.nanoTime() + 900_000 + frame.sequence() % 50 * 20_000;
            while (System.nanoTime() - end < 0) {
                LockSupport.parkNanos(20_000);
            }
            if (Thread.currentThread().isInterrupted()) {
                interrupted.add(frame.key());
            }
        };
        try (WorkerPool pool = threading
                .watched(handler, events)
                .stallThreshold(Duration.ofMillis(1))
                .supervisorInterval(Duration.ofNanos(200_000))
                .stallGrace(PATIENCE)
                .start()) {
            for (int id = 0; id < 400 || interrupted.isEmpty(); id++) {
                assertThat(id).as("frames without any interrupt").isLessThan(20_000);
                pool.submit("trades", "S" + id, Payloads.of(id));
            }
        }
        assertThat(events.all(Kind.STALL).stream().flatMap(stall -> stall.call().orElseThrow().key().stream()))
                .containsAll(interrupted);
    }

    @Test
    void shardsThatBlockOnEachOthersFullRingsAreReportedAndFreed() {
        var self = new AtomicReference<WorkerPool>();
        var bothInACall = new CountDownLatch(2);
        FrameHandler handler = frame -> {
            if (frame.length() == 0) {
                bothInACall.countDown();
                bothInACall.await();
                submitIds(self.get(), self.get().keyForShard(1 - frame.key().shard()), 200);
            }
        };
        WorkerPool pool = threading
                .watched(handler, events)
                .workers(2)
                .handler(handler)
                .stallGrace(PATIENCE)
                .errorHandler(failures)
                .start();
        self.set(pool);
        try (pool;
                Producer first = pool.newProducer();
                Producer second = pool.newProducer()) {
            // Both are reserved first, so that neither lands behind the other shard's output.
            Claim one = first.claim(pool.keyForShard(0), 0);
            Claim other = second.claim(pool.keyForShard(1), 0);
            one.commit();
            other.commit();
            events.await(Kind.RECOVERY);
            Await.until(
                    "both shards drain", () -> pool.metrics().shards().stream().allMatch(shard -> shard.depth() == 0));
        }
        assertThat(events.await(Kind.STALL).call().orElseThrow().stack())
                .extracting(StackTraceElement::getMethodName)
                .contains("submit");
        assertThat(failures.all().get(0).error())
                .isInstanceOfSatisfying(
                        RejectedException.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(Reason.INTERRUPTED));
        assertThat(pool.metrics().restarts()).isZero();
    }
}
