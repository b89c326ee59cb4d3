package io.awp;

import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Stalls.letPass;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.EventLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a pool points at the calls and the keys that take the time. */
class SlowCallTest {
    private static final Duration BUDGET = Duration.ofMillis(50);

    private final EventLog events = new EventLog();

    @Test
    void aCallOverTheBudgetIsAnEventOnceASecond(@TempDir Path folder) throws IOException {
        FrameHandler handler = frame -> letPass(frame.sequence() >= 2 ? BUDGET.plusMillis(1) : Duration.ZERO);
        Path file = folder.resolve("budget.jfr");
        long began = System.nanoTime();
        Key key;
        try (Recording recording = new Recording()) {
            recording.enable("io.awp.OverBudget");
            recording.start();
            try (ThreadlessPool pool = tiny(handler)
                    .name("slow-calls")
                    .handlerBudget(BUDGET)
                    .listener(events)
                    .startThreadless()) {
                key = pool.key("depth", "ETH");
                submitIds(pool, key, 6);
                pool.drain();
                assertThat(pool.metrics().budgetViolations()).isGreaterThanOrEqualTo(4);
            }
            recording.dump(file);
        }
        long seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds();
        assertThat(events.all(PoolEvent.Kind.OVER_BUDGET)).hasSizeBetween(1, 1 + (int) seconds);
        PoolEvent event = events.await(PoolEvent.Kind.OVER_BUDGET);
        long sequence = event.sequence().orElseThrow();
        assertThat(sequence).isBetween(0L, 2L);
        assertThat(event.duration()).isGreaterThan(BUDGET);
        assertThat(event.call().orElseThrow().key()).containsSame(key);
        assertThat(RecordingFile.readAllEvents(file)).anySatisfy(recorded -> {
            assertThat(recorded.getString("pool")).isEqualTo("slow-calls");
            assertThat(recorded.getString("key")).isEqualTo("depth/ETH");
            assertThat(recorded.getLong("sequence")).isEqualTo(sequence);
            assertThat(recorded.getDuration("lasted")).isEqualTo(event.duration());
        });
    }

    @Test
    void aTimerOverTheBudgetIsAnEventWithItsKey() {
        try (ThreadlessPool pool = WorkerPool.builder()
                .handlerBudget(BUDGET)
                .listener(events)
                .clock(() -> 0)
                .handlerPerKey(context -> new KeyHandler() {
                    @Override
                    public void onFrame(Frame frame) {
                        context.schedule(0, 0);
                    }

                    @Override
                    public void onTimer(int timer, long deadlineNanos) {
                        letPass(BUDGET.plusMillis(1));
                    }
                })
                .workers(1)
                .startThreadless()) {
            submitIds(pool, pool.key("depth", "ETH"), 1);
            pool.drain();

            assertThat(pool.metrics().budgetViolations()).isPositive();
            // On a crowded machine the frame itself may be over the budget, and take this second's event.
            if (pool.metrics().budgetViolations() == 1) {
                PoolEvent event = events.await(PoolEvent.Kind.OVER_BUDGET);
                assertThat(event.call().orElseThrow().key()).containsSame(pool.key("depth", "ETH"));
                assertThat(event.sequence()).isEmpty();
            }
        }
    }

    @Test
    void keysAreRankedByFramesAndByTime() {
        FrameHandler handler = frame -> letPass(frame.key().symbol().equals("RARE") ? BUDGET : Duration.ZERO);
        try (ThreadlessPool pool = tiny(handler).timing(Timing.EVERY_FRAME).startThreadless()) {
            submitIds(pool, pool.key("depth", "RARE"), 4);
            pool.drain();
            submitIds(pool, pool.key("depth", "OFTEN"), 10);
            pool.drain();
            ShardMetrics shard = pool.metrics().shards().get(0);
            assertThat(shard.hotKeys()).extracting(hot -> hot.key().symbol()).containsExactly("OFTEN", "RARE");
            assertThat(shard.costliestKeys())
                    .extracting(hot -> hot.key().symbol())
                    .containsExactly("RARE", "OFTEN");
            assertThat(shard.costliestKeys().get(0).share()).isBetween(0.5, 1.0);
        }
    }
}
