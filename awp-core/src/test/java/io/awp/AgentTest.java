package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Snag;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a worker does between batches: its agent and its ticks. */
class AgentTest {
    private static final Duration TICK = Duration.ofMillis(1);

    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final AtomicInteger polls = new AtomicInteger();
    private final AtomicInteger ticks = new AtomicInteger();

    private class Hooks implements FrameHandler {
        @Override
        public void onFrame(Frame frame) {}

        @Override
        public void onStart(WorkerContext worker) {
            calls.add("start");
        }

        @Override
        public void onTick(long nowNanos) {
            ticks.incrementAndGet();
        }

        @Override
        public void onStop(WorkerContext worker) {
            calls.add("stop");
        }
    }

    private class Probe implements Agent {
        private final Callable<Integer> work;

        Probe(Callable<Integer> work) {
            this.work = work;
        }

        @Override
        public void onStart() {
            calls.add("agent start");
        }

        @Override
        public int doWork() throws Exception {
            polls.incrementAndGet();
            return work.call();
        }

        @Override
        public void onClose() {
            calls.add("agent close");
        }

        @Override
        public String roleName() {
            return "probe";
        }
    }

    static List<WaitStrategy> waits() {
        return List.of(
                WaitStrategy.parking(),
                WaitStrategy.yielding(),
                WaitStrategy.busySpin(),
                WaitStrategy.idling(() -> new SleepingMillisIdleStrategy(1)));
    }

    private void awaitMore(AtomicInteger counter) {
        int target = counter.get() + 10;
        Await.until("ten more calls are made", () -> counter.get() >= target);
    }

    private void assertOneLifecycle() {
        assertThat(calls).containsExactly("start", "agent start", "agent close", "stop");
    }

    @ParameterizedTest
    @MethodSource("waits")
    void bothAreServedIdleAndSaturated(WaitStrategy wait) {
        var saturating = new AtomicBoolean(true);
        try (WorkerPool pool = tiny(new Hooks())
                .waitStrategy(wait)
                .tickInterval(TICK)
                .agentFactory(worker -> new Probe(() -> 0))
                .start()) {
            awaitMore(ticks);
            awaitMore(polls);
            KeyExecutor executor = pool.executor(anyKey(pool));
            executor.execute(new Runnable() {
                @Override
                public void run() {
                    if (saturating.get()) {
                        executor.execute(this);
                    }
                }
            });
            awaitMore(ticks);
            awaitMore(polls);
            CompletableFuture.runAsync(() -> saturating.set(false), executor).join();
        }
        assertOneLifecycle();
    }

    @Test
    void aParkedWorkerWakesForTicksButNeverTicksEarly() {
        long began = System.nanoTime();
        try (WorkerPool pool = tiny(new Hooks())
                .tickInterval(TICK.multipliedBy(5))
                .agentFactory(worker -> null)
                .start()) {
            awaitMore(ticks);
            assertThat(pool.metrics().callbackErrors()).isZero();
        }
        assertThat((long) ticks.get()).isLessThanOrEqualTo((System.nanoTime() - began) / (5 * TICK.toNanos()));
    }

    @Test
    void aSlowHandlerLetsTheAgentInAfterEachFrame() {
        List<Integer> pollsSeen = new ArrayList<>();
        try (WorkerPool pool = tiny(frame -> {
                    pollsSeen.add(polls.get());
                    letPass(TICK);
                })
                .agentFactory(worker -> new Probe(() -> 0))
                .start()) {
            submitIds(pool, anyKey(pool), 30);
        }
        assertThat(pollsSeen).hasSize(30).doesNotHaveDuplicates();
    }

    @Test
    void throwsAreLoggedAndCountedAndTheWorkerGoesOn() throws Exception {
        assertThat(ForkedJvm.of(Throwing.class).run()).contains("of worker 0 threw");
    }

    static final class Throwing {
        public static void main(String[] args) {
            new AgentTest().throwFromBoth();
        }
    }

    private void throwFromBoth() {
        var hooks = new Hooks() {
            @Override
            public void onTick(long nowNanos) {
                if (ticks.incrementAndGet() == 1) {
                    throw new IllegalStateException("tick");
                }
            }
        };
        try (WorkerPool pool = tiny(hooks)
                .tickInterval(TICK)
                .agentFactory(worker -> new Probe(() -> {
                    if (polls.get() == 1) {
                        throw new IOException("agent");
                    }
                    return 0;
                }))
                .start()) {
            awaitMore(ticks);
            awaitMore(polls);
            assertThat(pool.metrics().callbackErrors()).isEqualTo(2);
        }
        assertOneLifecycle();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void terminationClosesTheAgentEarlyAndOnce(boolean atStart) {
        var agent =
                new Probe(() -> {
                    throw new AgentTerminationException();
                }) {
                    @Override
                    public void onStart() {
                        super.onStart();
                        if (atStart) {
                            throw new AgentTerminationException();
                        }
                    }
                };
        try (WorkerPool pool = tiny(new Hooks())
                .tickInterval(TICK)
                .agentFactory(worker -> agent)
                .start()) {
            awaitMore(ticks);
            assertThat(calls).endsWith("agent close");
            assertThat(polls).hasValue(atStart ? 0 : 1);
            assertThat(pool.metrics().callbackErrors()).isZero();
        }
        assertOneLifecycle();
    }

    @Test
    void anAgentIsClosedEvenIfItsTurnToStartNeverCame() {
        var hooks = new Hooks() {
            @Override
            public void onStart(WorkerContext worker) {
                throw new IllegalStateException("start");
            }
        };
        assertThatThrownBy(tiny(hooks).agentFactory(worker -> new Probe(() -> 0))::startThreadless)
                .hasMessage("start");
        assertThat(calls).containsExactly("agent close", "stop");
    }

    @Test
    void aStalledAgentIsReplacedAndClosedWhenItReturns() {
        var events = new EventLog();
        var snag = new Snag(frame -> {});
        try (WorkerPool pool = watched(new Hooks(), events)
                        .agentFactory(worker -> new Probe(() -> {
                            if (worker.startReason() == WorkerContext.StartReason.POOL_START) {
                                snag.hold();
                            }
                            return 0;
                        }))
                        .start();
                snag) {
            assertThat(events.await(Kind.STALL).call().orElseThrow().activity()).isEqualTo("agent");
            awaitMore(polls);
            snag.release();
            Await.until("the first worker stops", () -> calls.contains("stop"));
            assertThat(calls).containsExactly("start", "agent start", "start", "agent start", "agent close", "stop");
            assertThat(pool.metrics().restarts()).isEqualTo(1);
        }
    }

    @Test
    void aBusyAgentHoldsUpNeitherFramesNorShutdown() {
        try (WorkerPool pool =
                tiny(new Hooks()).agentFactory(worker -> new Probe(() -> 1)).start()) {
            submitIds(pool, anyKey(pool), 200);
            assertThat(pool.shutdown(PATIENCE).isClean()).isTrue();
        }
        assertOneLifecycle();
    }
}
