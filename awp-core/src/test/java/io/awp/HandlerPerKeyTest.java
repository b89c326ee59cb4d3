package io.awp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.KeyContext.StartReason;
import io.awp.testing.Await;
import io.awp.testing.Failures;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import io.awp.testing.Workers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The life of a key's handler: how it is made, kept and lost. */
class HandlerPerKeyTest {
    private static final long DEADLINE = 100;
    private static final long FAULTY = 13;

    private final AtomicLong clock = new AtomicLong();
    private final Failures failures = new Failures();
    private final List<Probe> made = new CopyOnWriteArrayList<>();

    /** What the frame {@link #FAULTY}, and a timer that is due at once, do. */
    private volatile Runnable fault = () -> {};

    /** Logs its calls, and sets timer 0 as it is made. */
    private final class Probe implements KeyHandler {
        final KeyContext context;
        final List<String> calls = new CopyOnWriteArrayList<>();
        volatile Thread thread = Thread.currentThread();

        Probe(KeyContext context) {
            this.context = context;
            context.schedule(0, DEADLINE);
        }

        @Override
        public void onFrame(Frame frame) {
            long id = Payloads.idOf(frame);
            if (id == FAULTY) {
                fault.run();
            } else {
                log(frame.key().equals(context.key()) ? "frame " + id : "another key's frame");
            }
        }

        @Override
        public void onTimer(int timer, long deadlineNanos) {
            if (deadlineNanos < DEADLINE) {
                fault.run();
            } else {
                log("timer " + timer);
            }
        }

        @Override
        public void onRetired() {
            log("retired");
        }

        private void log(String call) {
            thread = Thread.currentThread();
            calls.add(call);
        }
    }

    enum Call {
        FRAME,
        CONFLATED_FRAME,
        TIMER,
        TASK,
        URGENT_TASK;

        String feed() {
            return this == CONFLATED_FRAME ? "quotes" : "trades";
        }
    }

    private Probe make(KeyContext context) {
        var probe = new Probe(context);
        made.add(probe);
        return probe;
    }

    private WorkerPool.Builder builder() {
        return Pools.tiny(frame -> {})
                .handlerPerKey(this::make)
                .conflatedFeeds(Pools.LARGEST, "quotes")
                .clock(clock::get)
                .errorPolicy(ErrorPolicy.RESTART)
                .listener(event -> {})
                .errorHandler(failures);
    }

    private WorkerPool.Builder watched() {
        return builder()
                .stallPolicy(StallPolicy.RESTART)
                .stallThreshold(Stalls.THRESHOLD)
                .stallGrace(Stalls.GRACE);
    }

    private static Key send(WorkerPool pool, Key key, long id) {
        pool.submit(key, Payloads.of(id));
        assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
        return key;
    }

    private void provoke(WorkerPool pool, Probe probe, Call call) {
        Key key = probe.context.key();
        switch (call) {
            case FRAME, CONFLATED_FRAME -> pool.submit(key, Payloads.of(FAULTY));
            case TIMER -> pool.executor(key).execute(() -> probe.context.schedule(1, 0));
            case TASK -> pool.executor(key).execute(fault);
            case URGENT_TASK -> pool.executor(key).executeUrgently(fault);
        }
    }

    /** The first handler is the one that was lost. Its timer was set first, so it would have fired first. */
    private void assertOnlyTheFirstWasLost(WorkerPool pool, StartReason reason) {
        Probe lost = made.get(0);
        Probe kept = made.get(1);
        send(pool, kept.context.key(), 3);
        send(pool, lost.context.key(), 4);
        assertThat(made).hasSize(3);
        Probe next = made.get(2);
        clock.set(DEADLINE);
        Await.until("the last timer fires", () -> next.calls.size() == 2);

        assertThat(lost.calls).containsExactly("frame 1");
        assertThat(kept.calls).containsExactly("frame 2", "frame 3", "timer 0");
        assertThat(next.calls).containsExactly("frame 4", "timer 0");
        assertThat(next.context.startReason()).isEqualTo(reason);
        assertThat(kept.context.worker().isAbandoned()).isFalse();
    }

    @Test
    void aHandlerIsMadeOnItsWorkerAtItsKeysFirstFrame() {
        try (WorkerPool pool = builder().workers(2).threads(2).balancing(false).start()) {
            List<Key> keys = List.of(
                    pool.key("trades", "A"),
                    pool.key("quotes", "A"),
                    pool.keyForShard(0),
                    pool.keyForShard(1),
                    pool.keyForShard(0, "marks", "A"),
                    pool.keyForShard(1, "marks", "A"));
            for (int i = 0; i < keys.size(); i++) {
                Key key = keys.get(i);
                Thread worker = Workers.threadOf(pool, key.shard());
                assertThat(made).hasSize(i);
                send(pool, key, 1);
                Probe probe = made.get(i);
                assertThat(probe.thread).isSameAs(worker);
                assertThat(probe.context.key()).isEqualTo(key);
                assertThat(probe.context.startReason()).isEqualTo(StartReason.FIRST_FRAME);
                assertThat(probe.context.worker().shard()).isEqualTo(key.shard());
            }
            keys.forEach(key -> send(pool, key, 2));
            assertThat(made).hasSameSizeAs(keys).allMatch(probe -> probe.calls.equals(List.of("frame 1", "frame 2")));
        }
        failures.assertNone();
    }

    @Test
    void aFrameForAllWorkersHasAHandlerOnEach() {
        try (ThreadlessPool pool = builder().workers(3).startThreadless()) {
            pool.submitToAll("marks", "A", Payloads.of(1), 0);
            pool.submitToAll("marks", "A", Payloads.of(2), 0);
            pool.drain();
        }
        assertThat(made).extracting(probe -> probe.context.worker().index()).containsExactlyInAnyOrder(0, 1, 2);
        assertThat(made).allMatch(probe -> probe.calls.equals(List.of("frame 1", "frame 2")));
    }

    @Test
    @SuppressWarnings("NullAway")
    void aFactoryThatFailsLeavesNoTimerAndIsAskedAgain() {
        var asked = new AtomicInteger();
        var refusal = new IllegalStateException("no book");
        WorkerPool.Builder builder = builder().handlerPerKey(context -> {
            context.schedule(7, DEADLINE);
            return switch (asked.incrementAndGet()) {
                case 1 -> throw refusal;
                case 2 -> null;
                default -> make(context);
            };
        });
        try (WorkerPool pool = builder.start()) {
            for (int id = 1; id <= 3; id++) {
                send(pool, pool.key("trades", "A"), id);
            }
            clock.set(DEADLINE);
            Await.until("the timers fire", () -> made.get(0).calls.contains("timer 0"));
        }
        assertThat(failures.all()).extracting(Failures.Failure::id).containsExactly(1L, 2L);
        assertThat(failures.all().get(0).error()).isSameAs(refusal);
        assertThat(failures.all().get(1).error()).hasMessageContaining("handlerPerKey returned null");
        assertThat(made.get(0).calls).containsExactly("frame 3", "timer 7", "timer 0");
        assertThat(made.get(0).context.startReason()).isEqualTo(StartReason.FIRST_FRAME);
    }

    @Test
    void aRetiredKeyLeavesNothingToTheNextHolderOfItsId() {
        try (ThreadlessPool pool = builder().maxKeys(1).startThreadless()) {
            Key first = pool.key("trades", "A");
            pool.submit(first, Payloads.of(1));
            pool.retire(first);
            pool.drain();
            Key second = pool.key("trades", "B");
            assertThat(second.id()).isEqualTo(first.id());
            clock.set(DEADLINE);
            pool.submit(second, Payloads.of(2));
            pool.drain();
            assertThat(made.get(0).calls).containsExactly("frame 1", "retired");
            assertThat(made.get(1).calls).containsExactly("frame 2", "timer 0");

            pool.executor(second).execute(() -> made.get(0).context.schedule(0, DEADLINE));
            assertThatIllegalStateException().isThrownBy(pool::drain).withMessageContaining("retired");

            fault = () -> {
                throw new LinkageError("broken");
            };
            pool.submit(second, Payloads.of(FAULTY));
            assertThatThrownBy(pool::drain).isInstanceOf(LinkageError.class);
            pool.retire(second);
            pool.drain();
            pool.submit("trades", "B", Payloads.of(3));
            pool.drain();
            assertThat(made.get(1).calls).doesNotContain("retired");
            assertThat(made).hasSize(3).allMatch(probe -> probe.context.startReason() == StartReason.FIRST_FRAME);
        }
    }

    @ParameterizedTest
    @EnumSource
    void anErrorCostsOnlyItsKey(Call call) {
        var thrown = new AtomicInteger();
        fault = () -> {
            thrown.incrementAndGet();
            throw new LinkageError("broken");
        };
        try (WorkerPool pool =
                builder().supervisorInterval(Duration.ofMillis(5)).start()) {
            send(pool, pool.key(call.feed(), "A"), 1);
            send(pool, pool.key("trades", "B"), 2);
            provoke(pool, made.get(0), call);
            Await.until("it throws", () -> thrown.get() == 1);
            assertOnlyTheFirstWasLost(pool, StartReason.AFTER_ERROR);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aThreadlessPoolRethrowsAndOnlyAnErrorCostsTheHandler(Call call) {
        try (ThreadlessPool pool = builder().startThreadless()) {
            Key key = pool.key(call.feed(), "A");
            pool.submit(key, Payloads.of(1));
            pool.drain();
            fault = () -> {
                throw new ArithmeticException("bad price");
            };
            provoke(pool, made.get(0), call);
            assertThatThrownBy(pool::drain).isInstanceOf(ArithmeticException.class);
            pool.submit(key, Payloads.of(2));
            pool.drain();

            fault = () -> {
                throw new LinkageError("broken");
            };
            provoke(pool, made.get(0), call);
            assertThatThrownBy(pool::drain).isInstanceOf(LinkageError.class);
            clock.set(DEADLINE);
            pool.submit(key, Payloads.of(3));
            pool.drain();
        }
        assertThat(made.get(0).calls).containsExactly("frame 1", "frame 2");
        assertThat(made.get(1).calls).containsExactly("frame 3", "timer 0");
        assertThat(made.get(1).context.startReason()).isEqualTo(StartReason.AFTER_ERROR);
        assertThat(made.get(1).thread).isSameAs(Thread.currentThread());
    }

    @ParameterizedTest
    @EnumSource
    void anAbandonedCallCostsOnlyItsKeyAndCanTouchNoTimer(Call call) {
        var refusals = new AtomicInteger();
        try (WorkerPool pool = watched().start();
                Snag snag = new Snag(frame -> {})) {
            fault = () -> {
                snag.hold();
                for (Probe probe : made) {
                    assertThatIllegalStateException().isThrownBy(() -> probe.context.schedule(5, DEADLINE));
                    assertThatIllegalStateException().isThrownBy(() -> probe.context.cancel(0));
                    refusals.incrementAndGet();
                }
            };
            send(pool, pool.key(call.feed(), "A"), 1);
            send(pool, pool.key("trades", "B"), 2);
            provoke(pool, made.get(0), call);
            snag.awaitHeld(1);
            Await.until("it is abandoned", () -> made.get(0).context.worker().isAbandoned());
            Workers.threadOf(pool, 0);
            snag.release();
            Await.until("the late calls are refused", () -> refusals.get() == 2);
            assertOnlyTheFirstWasLost(pool, StartReason.AFTER_STALL);
        }
    }

    @Test
    void whatAnAbandonedFactoryReturnsIsNeverUsed() {
        try (Snag snag = new Snag(frame -> {});
                WorkerPool pool = watched()
                        .handlerPerKey(context -> {
                            Probe probe = make(context);
                            if (context.startReason() == StartReason.FIRST_FRAME) {
                                snag.hold();
                            }
                            return probe;
                        })
                        .start()) {
            Key key = pool.key("trades", "A");
            pool.submit(key, Payloads.of(1));
            send(pool, key, 2);
            snag.release();
            Thread abandoned = snag.awaitHeld(1);
            Await.until("the abandoned thread ends", () -> !abandoned.isAlive());
            send(pool, key, 3);
        }
        assertThat(made.get(0).calls).isEmpty();
        assertThat(made.get(1).calls).containsExactly("frame 2", "frame 3");
    }

    @Test
    void handlersAndTimersMoveWithTheirWorker() {
        try (WorkerPool pool = builder().workers(4).threads(2).balancing(false).start()) {
            Key key = send(pool, pool.keyForShard(0), 1);
            Probe probe = made.get(0);
            pool.moveWorker(0, 1);
            send(pool, key, 2);
            Workers.run(pool, 0, () -> probe.context.schedule(1, DEADLINE));
            clock.set(DEADLINE);
            Await.until("the timers fire", () -> probe.calls.size() == 4);
            assertThat(probe.calls).containsExactly("frame 1", "frame 2", "timer 0", "timer 1");
            assertThat(probe.thread).isSameAs(Workers.threadOf(pool, 1));
        }
    }

    @Test
    void onlyTheKeysWorkerMaySetATimerAndOnlyOneInRange() {
        try (WorkerPool pool = builder().workers(2).threads(1).start()) {
            send(pool, pool.keyForShard(0), 1);
            KeyContext context = made.get(0).context;
            assertThatIllegalStateException().isThrownBy(() -> context.schedule(0, DEADLINE));
            assertThatIllegalStateException().isThrownBy(() -> Workers.run(pool, 1, () -> context.cancel(0)));
            for (int timer : new int[] {-1, 64}) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> Workers.run(pool, 0, () -> context.schedule(timer, DEADLINE)))
                        .withMessageContaining("from 0 to 63");
            }
        }
    }

    @Test
    void aWarmUpHasHandlersOfItsOwn() {
        try (WorkerPool pool = builder()
                .warmUp(Duration.ofMillis(20), scratch -> send(scratch, scratch.key("trades", "A"), 1))
                .start()) {
            send(pool, pool.key("trades", "A"), 2);
        }
        assertThat(made.get(0).context.worker().isWarmUp()).isTrue();
        assertThat(made.get(made.size() - 1).calls).containsExactly("frame 2");
    }

    @Test
    @SuppressWarnings("NullAway")
    void settingsThatCannotWorkAreRefused() {
        WorkerPool.Builder plain = WorkerPool.builder().workers(2).handlerPerKey(this::make);
        assertThatThrownBy(
                        () -> plain.ringMode(RingMode.MPMC).workersPerShard(2).start())
                .hasMessageContainingAll("handlerPerKey", "workersPerShard");
        assertThatThrownBy(() -> builder().tickInterval(Duration.ofSeconds(1)).start())
                .hasMessageContainingAll("handlerPerKey", "tickInterval");
        assertThatNullPointerException().isThrownBy(() -> builder().handlerPerKey(null));
        assertThatNullPointerException().isThrownBy(() -> builder().clock(null));
    }

    @Test
    void aLaterHandlerReplacesIt() {
        var handled = new AtomicInteger();
        try (ThreadlessPool pool = builder()
                .handler(frame -> handled.incrementAndGet())
                .tickInterval(Duration.ofSeconds(1))
                .startThreadless()) {
            pool.submit("trades", "A", Payloads.of(1));
        }
        assertThat(handled).hasValue(1);
        assertThat(made).isEmpty();
    }
}
