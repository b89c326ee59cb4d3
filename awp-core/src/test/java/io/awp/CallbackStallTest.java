package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.ShardMetrics.State;
import io.awp.WorkerContext.StartReason;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Failures.Failure;
import io.awp.testing.Ids;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import io.awp.testing.Threading;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stalls in user code other than the handler. */
@ParameterizedClass
@EnumSource(names = {"OWN_THREADS", "IDLE_NEIGHBOURS"})
class CallbackStallTest {
    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();
    private final Snag snag = new Snag(recorder, 0);
    private final Threading threading;

    CallbackStallTest(Threading threading) {
        this.threading = threading;
    }

    private List<String> stalledActivities() {
        return events.all(Kind.STALL).stream()
                .map(stall -> stall.call().orElseThrow().activity())
                .toList();
    }

    private void recordAndHold(Frame frame, Throwable error) {
        failures.onError(frame, error);
        snag.hold();
        failures.onError(frame, error);
    }

    private void failOnTheFirst(Frame frame) throws IOException {
        recorder.onFrame(frame);
        if (frame.sequence() == 0) {
            throw new IOException("unreadable");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"onStart", "onBatchEnd", "onKeyRetired"})
    void aStuckHookIsAbandonedWithoutCostingAFrame(String hook) {
        var first = new AtomicBoolean(true);
        var retirements = new AtomicInteger();
        FrameHandler handler = new FrameHandler() {
            private void enter(String name) {
                if (name.equals(hook) && first.getAndSet(false)) {
                    snag.hold();
                }
            }

            @Override
            public void onStart(WorkerContext worker) {
                enter("onStart");
            }

            @Override
            public void onFrame(Frame frame) {
                recorder.onFrame(frame);
            }

            @Override
            public void onBatchEnd() {
                enter("onBatchEnd");
            }

            @Override
            public void onKeyRetired(Key key) {
                retirements.incrementAndGet();
                enter("onKeyRetired");
            }
        };
        WorkerPool pool =
                threading.watched(handler, events).errorHandler(failures).start();
        try (pool;
                snag) {
            pool.retire(pool.key("options", "DEC"));
            Background.run("feed", () -> submitIds(pool, anyKey(pool), 500)).join();
            recorder.awaitCount(500);
            events.await(Kind.RESTART);
        }
        assertThat(stalledActivities()).containsExactly(hook);
        Ids.assertInOrder(recorder.ids(), 500);
        failures.assertNone();
        assertThat(retirements).hasValue(1);
        assertThat(pool.metrics())
                .extracting(PoolMetrics::processed, PoolMetrics::keyCount)
                .containsExactly(500L, 1);
    }

    @Test
    void aStuckErrorHandlerKeepsItsBytesAndIsNotCalledAgain() {
        WorkerPool pool = threading
                .watched(this::failOnTheFirst, events)
                .errorHandler(this::recordAndHold)
                .start();
        try (pool;
                snag) {
            Background.run("feed", () -> submitIds(pool, anyKey(pool), 500)).join();
            assertThat(failures.all()).hasSize(1);
        }
        assertThat(stalledActivities()).containsExactly("error handler");
        assertThat(failures.all()).extracting(Failure::id).containsExactly(0L, 0L);
        Ids.assertInOrder(recorder.ids(), 500);
        assertThat(pool.metrics())
                .extracting(PoolMetrics::processed, PoolMetrics::errors)
                .containsExactly(499L, 1L);
    }

    @Test
    void anErrorHandlerStuckOnAnAbandonedFrameIsAbandonedInTurn() {
        WorkerPool pool = threading
                .watched(snag, events)
                .errorHandler(this::recordAndHold)
                .start();
        try (pool;
                snag) {
            Background.run("feed", () -> submitIds(pool, anyKey(pool), 500)).join();
        }
        assertThat(stalledActivities()).containsExactly("handler", "error handler");
        assertThat(failures.all()).extracting(Failure::id).containsExactly(0L, 0L);
        assertThat(recorder.ids()).isEqualTo(Ids.upTo(500).subList(1, 500));
        assertThat(pool.metrics())
                .extracting(PoolMetrics::processed, PoolMetrics::errors)
                .containsExactly(499L, 1L);
    }

    @Test
    void aStuckErrorHandlerHoldsUpItsOwnShardAlone() {
        var other = new Recorder();
        try (WorkerPool pool = threading
                        .watched(other, events)
                        .workers(2)
                        .handlerFactory(worker -> worker.shard() == 0 ? this::failOnTheFirst : other)
                        .errorHandler(this::recordAndHold)
                        .stallPolicy(StallPolicy.QUARANTINE)
                        .start();
                snag) {
            submitIds(pool, pool.keyForShard(0), 1);
            events.await(Kind.QUARANTINE);
            submitIds(pool, pool.keyForShard(1), 500);
            other.awaitCount(500);
            assertThat(pool.metrics().shards())
                    .extracting(ShardMetrics::state)
                    .containsExactly(State.QUARANTINED, State.OPEN);
        }
        Ids.assertInOrder(other.ids(), 500);
    }

    @ParameterizedTest
    @ValueSource(strings = {"onStop", "handler factory"})
    void aRestartThatStallsOnItsWayIsMadeAgain(String activity) {
        FrameHandler dying = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {
                throw new LinkageError("fatal");
            }

            @Override
            public void onStop(WorkerContext worker) {
                if (activity.equals("onStop")) {
                    snag.hold();
                }
            }
        };
        HandlerFactory factory = worker -> {
            if (worker.startReason() == StartReason.AFTER_ERROR) {
                snag.hold();
            }
            return worker.startReason() == StartReason.AFTER_STALL ? recorder : dying;
        };
        try (WorkerPool pool = threading
                        .watched(dying, events)
                        .handlerFactory(threading.forFirstWorker(factory))
                        .errorHandler(failures)
                        .start();
                snag) {
            Background.run("feed", () -> submitIds(pool, anyKey(pool), 500)).join();
        }
        assertThat(stalledActivities()).containsExactly(activity);
        assertThat(failures.all()).extracting(Failure::id).containsExactly(0L);
        assertThat(recorder.ids()).isEqualTo(Ids.upTo(500).subList(1, 500));
    }
}
