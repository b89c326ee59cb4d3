package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Stalls.letPass;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Failures;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.agrona.concurrent.Agent;
import org.junit.jupiter.api.Test;

/** A pool that its caller drains. */
class ThreadlessPoolTest {
    private final Recorder recorder = new Recorder();
    private final List<String> calls = new ArrayList<>();

    private class Hooks implements FrameHandler {
        @Override
        public void onFrame(Frame frame) throws Exception {
            calls.add("frame " + Payloads.idOf(frame));
        }

        @Override
        public void onStart(WorkerContext worker) {
            calls.add("start");
        }

        @Override
        public void onBatchEnd() {
            calls.add("end");
        }

        @Override
        public void onKeyRetired(Key key) {
            calls.add("retired");
        }

        @Override
        public void onStop(WorkerContext worker) {
            calls.add("stop");
        }
    }

    private static void fillUp(WorkerPool pool, Key key) {
        while (pool.trySubmit(key, Payloads.of(0, Payloads.SMALL))) {
            // Until it is full.
        }
    }

    @Test
    void theCallerRunsFramesTasksAndHooksWithNoThread() {
        try (ThreadlessPool pool = tiny(new Hooks()).name("lone").startThreadless()) {
            Key key = anyKey(pool);
            submitIds(pool, key, 2);
            pool.executor(key).execute(() -> calls.add("task"));
            pool.retire(key);
            assertThat(calls).containsExactly("start");
            assertThat(pool.poll()).isEqualTo(3);
            assertThat(pool.poll()).isZero();
            assertThat(threadsOf("lone")).isEmpty();
            pool.submit(anyKey(pool), Payloads.of(2));
        }
        assertThat(calls)
                .containsExactly("start", "frame 0", "frame 1", "task", "end", "retired", "frame 2", "end", "stop");
    }

    @Test
    void failuresAreRethrownAndTheNextCallGoesOn() {
        var failures = new Failures();
        try (ThreadlessPool pool = tiny(frame -> {
                    switch ((int) Payloads.idOf(frame)) {
                        case 0 -> throw new IOException("checked");
                        case 1 -> throw new AssertionError("error");
                        case 2 -> throw new IllegalStateException("unchecked");
                        default -> recorder.onFrame(frame);
                    }
                })
                .errorHandler(failures)
                .startThreadless()) {
            submitIds(pool, anyKey(pool), 5);
            assertThatThrownBy(pool::drain)
                    .isInstanceOf(UndeclaredThrowableException.class)
                    .hasRootCauseMessage("checked");
            assertThatThrownBy(pool::poll).isInstanceOf(AssertionError.class).hasMessage("error");
            assertThatThrownBy(pool::drain).hasMessage("unchecked");
            assertThat(pool.drain()).isEqualTo(2);
            assertThat(failures.all()).extracting(Failures.Failure::id).containsExactly(0L, 1L, 2L);
            assertCounts(pool.shutdown(PATIENCE), 2, 3, 0);
        }
    }

    @Test
    void aBatchThatAThrowCutShortStillEnds() {
        try (ThreadlessPool pool = tiny(new Hooks()).startThreadless()) {
            submitIds(pool, anyKey(pool), 1);
            pool.executor(anyKey(pool)).execute(() -> {
                throw new IllegalStateException("task");
            });
            assertThatThrownBy(pool::drain).hasMessage("task");
            assertThat(pool.drain()).isZero();
        }
        assertThat(calls).containsExactly("start", "frame 0", "end", "stop");
    }

    @Test
    void hooksAndTheErrorHandlerAreRethrownToo() {
        var hooks = new Hooks() {
            @Override
            public void onFrame(Frame frame) throws IOException {
                throw new IOException("frame");
            }

            @Override
            public void onKeyRetired(Key key) {
                throw new IllegalStateException("retired");
            }

            @Override
            public void onStop(WorkerContext worker) {
                throw new IllegalStateException("stop");
            }
        };
        try (ThreadlessPool pool = tiny(hooks)
                .errorHandler((frame, error) -> {
                    throw new IllegalStateException("error handler");
                })
                .startThreadless()) {
            submitIds(pool, anyKey(pool), 1);
            pool.retire(anyKey(pool));
            assertThatThrownBy(pool::drain).hasMessage("error handler");
            assertThatThrownBy(pool::drain).hasMessage("retired");
            assertThat(pool.drain()).isZero();
            assertThat(pool.metrics().keyCount()).isZero();
            assertThatThrownBy(() -> pool.shutdown(PATIENCE)).hasMessage("stop");
            assertCounts(pool.shutdown(PATIENCE), 0, 1, 0);
            assertThat(pool.metrics().callbackErrors()).isEqualTo(3);
        }
    }

    @Test
    void aFullRingRefusesTheCallerAndCallsBackOnAPoll() {
        try (ThreadlessPool pool = tiny(recorder).startThreadless()) {
            fillUp(pool, anyKey(pool));
            assertRejected(Reason.SELF_WAIT, () -> submitIds(pool, anyKey(pool), 1));
            pool.onRoom(anyKey(pool), LARGEST, () -> calls.add("room"));
            assertThat(calls).isEmpty();
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(calls).containsExactly("room");
            assertThat(pool.metrics().depth()).isZero();
        }
    }

    @Test
    void aNewPollerIsTheWorkerOfEveryShardAtOnce() {
        try (ThreadlessPool pool = tiny(recorder).workers(2).startThreadless()) {
            fillUp(pool, pool.keyForShard(1));
            var forward = CompletableFuture.supplyAsync(
                    () -> pool.trySubmit(pool.keyForShard(1), Payloads.of(1), Duration.ofMillis(50)),
                    pool.executor(pool.keyForShard(0)));
            Background.call("poller", pool::drain).join();
            assertRejected(Reason.SELF_WAIT, () -> {
                throw forward.handle((sent, error) -> error).join().getCause();
            });
        }
    }

    @Test
    void theCallersInterruptIsKept() {
        Thread.currentThread().interrupt();
        try (ThreadlessPool pool = tiny(recorder).startThreadless()) {
            submitIds(pool, anyKey(pool), 3);
            assertThat(pool.drain()).isEqualTo(3);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aPollServesTheAgentAndTicks() {
        var hooks = new Hooks() {
            @Override
            public void onTick(long nowNanos) {
                calls.add("tick");
            }
        };
        try (ThreadlessPool pool = tiny(hooks)
                .tickInterval(Duration.ofMillis(1))
                .agentFactory(worker -> new Agent() {
                    @Override
                    public int doWork() {
                        return 7;
                    }

                    @Override
                    public String roleName() {
                        return "busy";
                    }
                })
                .startThreadless()) {
            letPass(Duration.ofMillis(3));
            assertThat(pool.poll()).isEqualTo(7);
            assertThat(calls).containsExactly("start", "tick");
            submitIds(pool, anyKey(pool), 10);
            assertThat(pool.drain()).isEqualTo(10);
        }
    }

    @Test
    void otherThreadsBlockUntilTheCallerMakesRoom() {
        try (ThreadlessPool pool = tiny(recorder).startThreadless()) {
            var feeder = Background.run("feeder", () -> submitIds(pool, anyKey(pool), 2_000))
                    .awaitParked();
            Await.until("all is handled", () -> pool.poll() == 0 && recorder.count() == 2_000);
            feeder.join();
        }
        Ids.assertInOrder(recorder.ids(), 2_000);
        assertThat(recorder.deliveries()).extracting(Recorder.Delivery::thread).containsOnly(Thread.currentThread());
    }

    @Test
    void aHaltLeavesTheBacklog() {
        try (ThreadlessPool pool = tiny(new Hooks()).startThreadless()) {
            submitIds(pool, anyKey(pool), 3);
            assertCounts(pool.halt(PATIENCE), 0, 0, 3);
            assertThat(pool.drain()).isZero();
            assertRejected(Reason.CLOSED, () -> submitIds(pool, anyKey(pool), 1));
        }
        assertThat(calls).containsExactly("start", "stop");
    }

    @Test
    void aCallbackCannotPollWaitOrShutDown() {
        try (ThreadlessPool pool = tiny(recorder).startThreadless()) {
            List<Runnable> tasks =
                    List.of(pool::poll, () -> pool.awaitHandled(PATIENCE), () -> pool.shutdown(PATIENCE));
            for (Runnable task : tasks) {
                pool.executor(anyKey(pool)).execute(task);
                assertThatIllegalStateException().isThrownBy(pool::drain);
            }
            assertCounts(pool.shutdown(PATIENCE), 0, 3, 0);
        }
    }

    @Test
    void aShutdownThatAnotherThreadsCallOutlastsThrows() {
        var snag = new Snag(recorder, 0);
        try (ThreadlessPool pool = tiny(snag).startThreadless();
                snag) {
            submitIds(pool, anyKey(pool), 3);
            var poller = Background.call("poller", pool::drain);
            snag.awaitHeld(1);
            assertThatIllegalStateException().isThrownBy(() -> pool.shutdown(Duration.ZERO));
            snag.release();
            poller.join();
            assertCounts(pool.shutdown(PATIENCE), 1, 0, 2);
        }
    }

    @Test
    void settingsOfThreadsAreRefused() {
        List<WorkerPool.Builder> builders = List.of(
                tiny(recorder).waitStrategy(WaitStrategy.busySpin()),
                tiny(recorder).pinTo(0),
                tiny(recorder).pinAutomatically(),
                tiny(recorder).stallThreshold(PATIENCE),
                tiny(recorder).threadFactory(Thread::new),
                tiny(recorder).workers(2).workersPerShard(2).ringMode(RingMode.MPMC));
        assertThat(builders)
                .allSatisfy(builder -> assertThatIllegalArgumentException()
                        .isThrownBy(builder::startThreadless)
                        .withMessageContaining("threadless"));
    }
}
