package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Snag;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A listener can harm nothing but its own view of events. */
class ListenerTest {
    private static final int QUEUED_EVENTS = 4_096;

    private final EventLog events = new EventLog();

    /** Each frame ends its worker, and so makes one event. */
    private static WorkerPool.Builder eventful(PoolListener listener) {
        return tiny(frame -> {
                    throw new LinkageError("frame " + frame.sequence());
                })
                .errorHandler((frame, error) -> {})
                .errorPolicy(ErrorPolicy.RESTART)
                .restartBudget(Integer.MAX_VALUE, Duration.ofMinutes(1))
                .listener(listener);
    }

    private List<String> causes() {
        return events.all(Kind.RESTART).stream()
                .map(event -> event.cause().orElseThrow().getMessage())
                .toList();
    }

    private static List<String> frames(int count) {
        return IntStream.range(0, count).mapToObj(id -> "frame " + id).toList();
    }

    @Test
    @Tag("large")
    void aStuckListenerDelaysNoRestartAndMissesOnlyWhatOverflowsItsQueue() {
        int frames = 1 + QUEUED_EVENTS + 10;
        var snag = new Snag(frame -> {});
        PoolListener stuck = event -> {
            snag.hold();
            events.onEvent(event);
        };
        WorkerPool pool = eventful(stuck).start();
        try (pool;
                snag) {
            submitIds(pool, anyKey(pool), 1);
            snag.awaitHeld(1);
            Background.run("feed", () -> submitIds(pool, anyKey(pool), frames - 1))
                    .join();
            Await.until("events are dropped", () -> pool.metrics().droppedEvents() >= 10);
        }
        assertThat(causes()).isEqualTo(frames(1 + QUEUED_EVENTS));
        assertThat(pool.metrics())
                .extracting(PoolMetrics::restarts, PoolMetrics::droppedEvents)
                .containsExactly((long) frames, 10L);
    }

    @Test
    void anInterruptThatTheListenerLeavesDoesNotReachItsNextCall() {
        List<Boolean> flags = new CopyOnWriteArrayList<>();
        PoolListener careless = event -> {
            flags.add(Thread.currentThread().isInterrupted());
            Thread.currentThread().interrupt();
        };
        try (WorkerPool pool = eventful(careless).start()) {
            submitIds(pool, anyKey(pool), 3);
            Await.until("three events arrive", () -> flags.size() == 3);
        }
        assertThat(flags).containsExactly(false, false, false);
    }

    @Test
    void aListenerThatThrowsIsLoggedAndCountedAndWithoutOneEventsAreLogged() throws Exception {
        assertThat(ForkedJvm.of(Logging.class).run())
                .contains("the listener threw", "AssertionError: broken listener")
                .contains("RESTART on shard 0 of pool unheard, worker 0", "LinkageError: nobody listens");
    }

    static final class Logging {
        public static void main(String[] args) {
            new ListenerTest().throwFromTheListener();

            FrameHandler dying = frame -> {
                throw new LinkageError("nobody listens");
            };
            try (WorkerPool pool = tiny(dying)
                    .name("unheard")
                    .errorPolicy(ErrorPolicy.RESTART)
                    .errorHandler(new Failures())
                    .start()) {
                submitIds(pool, anyKey(pool), 1);
                Await.until("the worker is replaced", () -> pool.metrics().restarts() == 1);
            }
        }
    }

    private void throwFromTheListener() {
        PoolListener broken = event -> {
            events.onEvent(event);
            throw new AssertionError("broken listener");
        };
        WorkerPool pool = eventful(broken).start();
        try (pool) {
            submitIds(pool, anyKey(pool), 5);
            events.await(Kind.RESTART, 5);
        }
        assertThat(causes()).isEqualTo(frames(5));
        assertThat(pool.metrics())
                .extracting(PoolMetrics::callbackErrors, PoolMetrics::restarts)
                .containsExactly(5L, 5L);
    }
}
