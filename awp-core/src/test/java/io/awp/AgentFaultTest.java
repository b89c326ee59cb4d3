package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Shutdowns.quiet;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Ids;
import io.awp.testing.Recorder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An agent that fails is heard of, and does not take its worker's core. */
class AgentFaultTest {
    private final EventLog events = new EventLog();
    private final Recorder recorder = new Recorder();
    private final List<Long> pollNanos = new CopyOnWriteArrayList<>();
    private final AtomicInteger closes = new AtomicInteger();

    private WorkerPool.Builder polling(Runnable work) {
        Agent agent = new Agent() {
            @Override
            public int doWork() {
                pollNanos.add(System.nanoTime());
                work.run();
                return 0;
            }

            @Override
            public void onClose() {
                closes.incrementAndGet();
            }

            @Override
            public String roleName() {
                return "faulty";
            }
        };
        return quiet(recorder).listener(events).agentFactory(worker -> agent);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTerminationClosesTheAgentAndIsReportedUnlessItWasExpected(boolean expected) {
        var termination = new AgentTerminationException("the feed is gone", expected);
        try (WorkerPool pool = polling(() -> {
                    throw termination;
                })
                .start()) {
            Await.until("the agent is closed", () -> closes.get() == 1);
            submitIds(pool, anyKey(pool), 10);
        }
        assertThat(events.all(Kind.CALLBACK_ERROR))
                .hasSize(expected ? 0 : 1)
                .allSatisfy(event -> assertThat(event.cause()).containsSame(termination));
        assertThat(pollNanos).hasSize(1);
        assertThat(closes).hasValue(1);
        Ids.assertInOrder(recorder.ids(), 10);
    }

    @Test
    void anAgentThatThrowsOnEveryPollIsReportedAndRestsEverLongerWhileFramesFlow() {
        var reset = new IllegalStateException("connection reset");
        WorkerPool pool = polling(() -> {
                    throw reset;
                })
                .waitStrategy(WaitStrategy.yielding())
                .start();
        try (pool) {
            submitIds(pool, anyKey(pool), 200);
            Await.until("the tenth poll", () -> pollNanos.size() >= 10);
        }
        // The rests double from 1 ms. A crowded machine can only make them longer.
        assertThat(Duration.ofNanos(pollNanos.get(9) - pollNanos.get(8))).isGreaterThan(Duration.ofMillis(100));
        assertThat(events.await(Kind.CALLBACK_ERROR).cause()).containsSame(reset);
        assertThat(pool.metrics().callbackErrors()).isEqualTo(pollNanos.size());
        Ids.assertInOrder(recorder.ids(), 200);
    }
}
