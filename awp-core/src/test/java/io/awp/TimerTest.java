package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Shutdowns;
import io.awp.testing.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a key's timers fire. */
class TimerTest {
    private static final long SECOND = 1_000_000_000;

    private final AtomicLong clock = new AtomicLong();
    private final List<String> calls = new CopyOnWriteArrayList<>();

    private static WorkerPool.Builder onRealClock(
            ObjLongConsumer<KeyContext> onFrame, ObjLongConsumer<KeyContext> onTimer) {
        return Pools.tiny(frame -> {}).handlerPerKey(context -> new KeyHandler() {
            @Override
            public void onFrame(Frame frame) {
                onFrame.accept(context, Payloads.idOf(frame));
            }

            @Override
            public void onTimer(int timer, long deadlineNanos) {
                onTimer.accept(context, deadlineNanos);
            }
        });
    }

    private WorkerPool.Builder onSetClock(ObjLongConsumer<KeyContext> onFrame, ObjLongConsumer<KeyContext> onTimer) {
        return onRealClock(onFrame, onTimer).clock(clock::get);
    }

    /** Logs all calls. The frame with id 0 sets timers. */
    private WorkerPool.Builder logging(Consumer<KeyContext> setTimers) {
        return onSetClock(
                (context, id) -> {
                    if (id == 0) {
                        setTimers.accept(context);
                    } else {
                        calls.add("frame " + id);
                    }
                },
                (context, deadline) -> calls.add("timer " + deadline));
    }

    private static Key begin(ThreadlessPool pool) {
        Key key = pool.key("trades", "A");
        pool.submit(key, Payloads.of(0));
        pool.drain();
        return key;
    }

    @ParameterizedTest
    @ValueSource(longs = {Long.MIN_VALUE + 1, -1, 0, 1, Long.MAX_VALUE - 1})
    void aTimerFiresOnceAndNeverEarly(long deadline) {
        clock.set(deadline - 1);
        try (ThreadlessPool pool =
                logging(context -> context.schedule(63, deadline)).startThreadless()) {
            begin(pool);
            assertThat(calls).isEmpty();
            clock.set(deadline);
            pool.drain();
            assertThat(calls).containsExactly("timer " + deadline);
            clock.set(deadline + 1);
            pool.drain();
            assertThat(calls).hasSize(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"trades", "quotes"})
    void aBacklogOfSeveralBatchesComesFirst(String feed) {
        try (ThreadlessPool pool = logging(context -> context.schedule(0, 10))
                .ringBytes(1 << 19)
                .conflatedFeeds(Pools.LARGEST, "quotes")
                .startThreadless()) {
            begin(pool);
            for (int id = 1; id <= 1_000; id++) {
                pool.submit(feed, "S" + id, Payloads.of(id, Payloads.SMALL));
            }
            clock.set(10);
            pool.drain();
            assertThat(calls).hasSize(1_001).endsWith("frame 1000", "timer 10");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFrameBehindAnOpenClaimComesFirst(boolean commit) {
        try (WorkerPool pool = logging(context -> context.schedule(0, 10)).start()) {
            Key key = pool.key("trades", "A");
            pool.submit(key, Payloads.of(0));
            Thread worker = Workers.threadOf(pool, 0);
            try (Claim claim = pool.newProducer().claim(key, Payloads.SMALL)) {
                Background.run("feed", () -> pool.submit(key, Payloads.of(2))).join();
                clock.set(10);
                // It stops polling the clock once it has seen that the timer is due.
                Await.until("the worker waits for the claim", () -> worker.getState() == Thread.State.WAITING);
                assertThat(calls).isEmpty();
                if (commit) {
                    Payloads.write(claim, 1).commit();
                }
            }
            Await.until("the timer fires", () -> calls.contains("timer 10"));
            assertThat(calls).hasSize(commit ? 3 : 2).endsWith("frame 2", "timer 10");
        }
    }

    @Test
    void oneDrainCatchesUpWithAClockThatMovedWhileTimersWaited() {
        try (ThreadlessPool pool = logging(context -> {
                    context.schedule(0, 10);
                    context.schedule(1, 20);
                })
                .startThreadless()) {
            Key key = begin(pool);
            try (Claim claim = pool.newProducer().claim(key, Payloads.SMALL)) {
                clock.set(10);
                pool.drain();
                clock.set(20);
                Payloads.write(claim, 1).commit();
            }
            pool.drain();
            assertThat(calls).containsExactly("frame 1", "timer 10", "timer 20");
        }
    }

    @Test
    void steadyFramesThatRepeatADeadlineHoldUpNoTimer() {
        var flowing = new AtomicBoolean(true);
        try (ThreadlessPool pool = onSetClock(
                        (context, id) -> {
                            context.schedule((int) Math.min(id, 1), id == 0 ? 20 : 10);
                            if (flowing.get()) {
                                context.worker().pool().submit(context.key(), Payloads.of(id + 1));
                            }
                        },
                        (context, deadline) -> calls.add("timer " + deadline))
                .startThreadless()) {
            pool.submit("trades", "A", Payloads.of(0));
            pool.poll();
            clock.set(20);
            for (int i = 0; i < 10; i++) {
                pool.poll();
            }
            flowing.set(false);
            assertThat(calls).contains("timer 10", "timer 20");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aParkedWorkerWakesOnTheRealClock(int workers) {
        List<Long> lateness = new CopyOnWriteArrayList<>();
        try (WorkerPool pool = onRealClock(
                        (context, id) -> {
                            context.schedule(0, Long.MAX_VALUE);
                            context.schedule(1, context.nanoTime() + 30_000_000 * id);
                        },
                        (context, deadline) -> lateness.add(System.nanoTime() - deadline))
                .workers(workers)
                .threads(1)
                .start()) {
            for (int shard = 0; shard < workers; shard++) {
                pool.submit(pool.keyForShard(shard), Payloads.of(shard + 1L));
            }
            Await.until("the timers fire", () -> lateness.size() == workers);
            assertThat(lateness).allMatch(nanos -> nanos >= 0);
        }
    }

    @Test
    void aParkedWorkerWakesOnASetClock() {
        long hour = 3_600 * SECOND;
        try (WorkerPool pool = logging(context -> context.schedule(0, hour)).start()) {
            pool.submit("trades", "A", Payloads.of(0));
            Await.parked(Workers.threadOf(pool, 0));
            assertThat(calls).isEmpty();
            clock.set(hour);
            Await.until("the timer fires", () -> !calls.isEmpty());
        }
    }

    @Test
    void anHourOfOneSecondTimersTakesOneDrain() {
        List<Long> fired = new ArrayList<>();
        try (ThreadlessPool pool = onSetClock((context, id) -> context.schedule(0, SECOND), (context, deadline) -> {
                    fired.add(deadline / SECOND);
                    context.schedule(0, deadline + SECOND);
                })
                .startThreadless()) {
            begin(pool);
            clock.set(3_600 * SECOND);
            pool.drain();
            assertThat(fired).isEqualTo(LongStream.rangeClosed(1, 3_600).boxed().toList());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aShutdownDoesNotWaitForATimerThatIsAlwaysDue(boolean threadless) {
        ObjLongConsumer<KeyContext> again = (context, unused) -> context.schedule(0, 0);
        WorkerPool.Builder builder = onSetClock(again, again);
        try (WorkerPool pool = threadless ? builder.startThreadless() : builder.start()) {
            pool.submit("trades", "A", Payloads.of(0));
            assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
            pool.submit("trades", "A", Payloads.of(1));
            Shutdowns.assertCounts(pool.shutdown(Await.PATIENCE), 2, 0, 0);
        }
    }

    @Test
    void ticksFollowTheSetClock() {
        List<Long> ticks = new ArrayList<>();
        clock.set(5_000);
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {}

            @Override
            public void onTick(long nowNanos) {
                ticks.add(nowNanos);
            }
        };
        try (ThreadlessPool pool = Pools.tiny(handler)
                .tickInterval(Duration.ofNanos(1_000))
                .clock(clock::get)
                .startThreadless()) {
            for (long now : new long[] {5_999, 6_000, 6_000, 9_500, 9_999, 10_000}) {
                clock.set(now);
                pool.poll();
            }
            assertThat(ticks).containsExactly(6_000L, 9_500L, 10_000L);
        }
    }

    @Test
    @Tag("large")
    void aMillionKeysHaveTwoTimersEach() {
        int keys = 1_000_000;
        var fired = new AtomicLong();
        var inOrder = new AtomicLong();
        try (ThreadlessPool pool = onSetClock(
                        (context, id) -> {
                            context.schedule(0, 1 + id);
                            context.schedule(1, 1 + id + keys);
                        },
                        (context, deadline) -> inOrder.addAndGet(deadline == fired.incrementAndGet() ? 1 : 0))
                .ringBytes(1 << 16)
                .startThreadless()) {
            for (int id = 0; id < keys; id++) {
                pool.submit("trades", Integer.toString(id), Payloads.of(id, Payloads.SMALL));
                if (id % 256 == 0) {
                    pool.drain();
                }
            }
            clock.set(2L * keys);
            pool.drain();
            assertThat(inOrder).hasValue(2L * keys);
        }
    }
}
