package io.awp;

import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Workers.threadOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Payloads;
import io.awp.testing.Shutdowns;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves by load. Busy time is time in calls, so these handlers sleep, and need no cores. */
class BalancingTest {
    /** Three times as long as an imbalance must last. */
    private static final Duration LONG_ENOUGH = Duration.ofMillis(1_500);

    private final EventLog events = new EventLog();

    /** Four workers on two threads. A frame takes as many milliseconds as it has bytes, and then submits itself again. */
    private WorkerPool.Builder loaded() {
        HandlerFactory factory = worker -> frame -> {
            // A drain would take its frames for ever.
            if (frame.length() > 0 && worker.pool().metrics().shards().get(0).state() == ShardMetrics.State.OPEN) {
                letPass(Duration.ofMillis(frame.length()));
                worker.pool().submit(frame.key(), frame.toByteArray());
            }
        };
        return Shutdowns.quiet(frame -> {})
                .workers(4)
                .threads(2)
                .supervisorInterval(Duration.ofMillis(200))
                .handlerFactory(factory)
                .listener(events);
    }

    private static void load(WorkerPool pool, int... millis) {
        for (int worker = 0; worker < millis.length; worker++) {
            pool.submit(pool.keyForShard(worker), new byte[millis[worker]]);
        }
    }

    @Test
    void twoBusyWorkersComeApartAndStayApart() {
        try (WorkerPool pool = loaded().start()) {
            load(pool, 2, 0, 2, 0);

            assertThat(events.await(Kind.MOVE).call())
                    .as("the call behind a rescue")
                    .isEmpty();
            letPass(LONG_ENOUGH);

            assertThat(threadOf(pool, 0)).isNotSameAs(threadOf(pool, 2));
            assertThat(pool.metrics().moves()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void theHotWorkerStaysAndItsNeighbourGoes(int hot) {
        // The hot one has under three quarters of the load, so moving either would narrow the gap.
        int[] millis = {20, 0, 20, 0};
        millis[hot] = 45;
        try (WorkerPool pool = loaded().start()) {
            load(pool, millis);

            PoolEvent move = events.await(Kind.MOVE);

            assertThat(move.worker()).as("%s in%n%s", move, pool.metrics()).hasValue(2 - hot);
            assertThat(move.thread()).hasValue(1);
        }
    }

    @Test
    void nothingMovesWithoutGoodReason() {
        var properties = new Properties();
        properties.setProperty("balancing", "false");
        try (WorkerPool off = loaded().name("off").balancing(false).start();
                WorkerPool configured =
                        loaded().name("configured").configure(properties, "").start();
                WorkerPool unsupervised =
                        loaded().name("unsupervised").supervised(false).start();
                WorkerPool broadcast =
                        loaded().name("broadcast").broadcastFeeds(1, "funding").start();
                WorkerPool even = loaded().name("even").start();
                WorkerPool alone = loaded().name("alone").start();
                WorkerPool light = loaded().name("light")
                        .handler(frame -> letPass(Duration.ofMillis(1)))
                        .start()) {
            for (WorkerPool pool : List.of(off, configured, unsupervised)) {
                load(pool, 2, 0, 2, 0);
            }
            load(broadcast, 0, 2, 2, 2);
            load(even, 2, 2, 2, 2);
            load(alone, 2);
            for (int i = 0; i < 30; i++) {
                light.submit(light.keyForShard(i % 2 * 2), Payloads.of(i));
                letPass(LONG_ENOUGH.dividedBy(30));
            }

            assertThat(events.all(Kind.MOVE)).isEmpty();
            Await.until("the load shows", () -> off.metrics().threads().get(0).busyShare() > 0.5);
        }
    }
}
