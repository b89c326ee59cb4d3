package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.testing.Await;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Handler factories, and the hooks around frames. */
class HookTest {
    /** Notes every call that it gets, and the threads that made them. */
    private static class Journal implements FrameHandler {
        final List<String> calls = new CopyOnWriteArrayList<>();
        final Set<Thread> threads = ConcurrentHashMap.newKeySet();

        void note(String call) {
            calls.add(call);
            threads.add(Thread.currentThread());
        }

        @Override
        public void onStart(WorkerContext worker) {
            note("start " + worker.index());
        }

        @Override
        public void onFrame(Frame frame) throws Exception {
            note("frame " + Payloads.idOf(frame));
        }

        @Override
        public void onBatchEnd() {
            note("batch");
        }

        @Override
        public void onKeyRetired(Key key) {
            note("retired");
        }

        @Override
        public void onStop(WorkerContext worker) {
            note("stop " + worker.index());
        }
    }

    @Test
    void eachWorkerMakesItsHandlerAndRunsItsHooksOnItsOwnThread() {
        Map<Integer, Journal> journals = new ConcurrentHashMap<>();
        HandlerFactory factory = worker -> {
            var journal = new Journal();
            journal.note("made");
            journals.put(worker.shard(), journal);
            return journal;
        };
        try (WorkerPool pool =
                tiny(frame -> {}).workers(3).handlerFactory(factory).start()) {
            assertThat(journals).hasSize(3);
            for (int shard = 0; shard < 3; shard++) {
                pool.submit(pool.keyForShard(shard), Payloads.of(shard));
            }
        }
        journals.forEach((i, journal) -> {
            assertThat(journal.calls).containsExactly("made", "start " + i, "frame " + i, "batch", "stop " + i);
            assertThat(journal.threads).hasSize(1).doesNotContain(Thread.currentThread());
        });
    }

    @Test
    void aSharedHandlerGetsEachHookFromEachWorkerAndNoEmptyBatch() {
        var journal = new Journal();
        tiny(journal).workers(2).start().close();
        assertThat(journal.calls).containsExactlyInAnyOrder("start 0", "start 1", "stop 0", "stop 1");
    }

    @Test
    void aBatchEndsAfter256FramesOrWhenTheRingIsEmpty() {
        var inBatch = new AtomicInteger();
        var gate = new Gate(frame -> inBatch.incrementAndGet());
        List<Integer> batches = new CopyOnWriteArrayList<>();
        var handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) throws Exception {
                gate.onFrame(frame);
            }

            @Override
            public void onBatchEnd() {
                batches.add(inBatch.getAndSet(0));
            }
        };
        try (WorkerPool pool = tiny(handler).ringBytes(1 << 20).start();
                gate) {
            submitIds(pool, anyKey(pool), 600);
            gate.open();
            Await.until("the last batch ends", () -> batches.size() >= 3);
        }
        assertThat(batches).containsExactly(256, 256, 88);
    }

    @Test
    void hooksThatThrowAreCountedAndChangeNothingElse() {
        var journal = new Journal() {
            @Override
            void note(String call) {
                super.note(call);
                if (!call.startsWith("frame") && !call.startsWith("start")) {
                    throw new IllegalStateException("a test's hook fails on purpose");
                }
            }
        };
        WorkerPool pool = tiny(journal).start();
        try (pool) {
            pool.submit(anyKey(pool), Payloads.of(0));
            pool.retire(anyKey(pool));
            Await.until("the id is free", () -> pool.metrics().keyCount() == 0);
            pool.submit(anyKey(pool), Payloads.of(1));
        }
        assertThat(journal.calls).containsSubsequence("start 0", "frame 0", "retired", "frame 1", "batch", "stop 0");
        assertThat(journal.threads).hasSize(1);
        assertThat(pool.metrics().callbackErrors()).isEqualTo(journal.calls.size() - 3);
        assertThat(pool.metrics().processed()).isEqualTo(2);
        assertThat(pool.metrics().errors()).isZero();
    }

    @Test
    void aFactoryThatThrowsFailsTheStartAndLeavesNoThread() {
        var failure = new IllegalArgumentException("no handler for this worker");
        var journal = new Journal();
        HandlerFactory factory = worker -> {
            if (worker.index() == 2) {
                throw failure;
            }
            return journal;
        };
        assertThatIllegalStateException()
                .isThrownBy(tiny(journal).name("stillborn").workers(4).handlerFactory(factory)::start)
                .withCause(failure);
        assertThat(threadsOf("stillborn")).isEmpty();
        assertThat(journal.calls.stream().filter(call -> call.startsWith("stop")))
                .hasSameSizeAs(journal.calls.stream()
                        .filter(call -> call.startsWith("start"))
                        .toList());
    }

    @Test
    void poolsClosedRightAfterTheirStartLoseNothingAndPairTheirHooks() {
        List<String> frames = Ids.upTo(10).stream().map(id -> "frame " + id).toList();
        for (int round = 0; round < 300; round++) {
            var journal = new Journal();
            try (WorkerPool pool = tiny(journal).name("short-lived").start()) {
                submitIds(pool, anyKey(pool), 10);
            }
            assertThat(journal.calls)
                    .startsWith("start 0")
                    .endsWith("batch", "stop 0")
                    .filteredOn(call -> call.startsWith("frame"))
                    .isEqualTo(frames);
            assertThat(journal.threads).noneMatch(Thread::isAlive);
        }
        assertThat(threadsOf("short-lived")).isEmpty();
    }
}
