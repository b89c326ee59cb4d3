package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Workers.placement;
import static io.awp.testing.Workers.sharing;
import static io.awp.testing.Workers.threadOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Agents;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Shutdowns;
import io.awp.testing.Snag;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves by hand. */
class MoveWorkerTest {
    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();
    private final Gate gate = new Gate(recorder);

    @Test
    void aMoveIsReportedAndCounted() {
        try (WorkerPool pool = sharing(6, 3, recorder).listener(events).start()) {
            pool.moveWorker(4, 2);

            PoolEvent move = events.await(Kind.MOVE);
            assertThat(move.shard()).isEqualTo(4);
            assertThat(move.worker()).hasValue(4);
            assertThat(move.previousThread()).hasValue(1);
            assertThat(move.thread()).hasValue(2);
            assertThat(move.call()).isEmpty();
            assertThat(move.toString()).contains("MOVE", pool.name());
            assertThat(placement(pool)).containsExactly(0, 1, 2, 0, 2, 2);
            assertThat(pool.metrics().workers())
                    .extracting(WorkerMetrics::moves)
                    .containsExactly(0L, 0L, 0L, 0L, 1L, 0L);
            assertThat(pool.metrics().moves()).isOne();
        }
    }

    @Test
    void aMoveToTheSameThreadIsNoMove() {
        try (WorkerPool pool = sharing(4, 2, recorder).listener(events).start()) {
            Thread before = threadOf(pool, 1);
            pool.moveWorker(1, 1);
            assertThat(threadOf(pool, 1)).isSameAs(before);
        }
        assertThat(events.kinds()).isEmpty();
    }

    @Test
    void aMoveWaitsForTheRunningCallAndTakesTheBacklogAlong() {
        try (WorkerPool pool = sharing(4, 2, gate).start();
                gate) {
            Key key = pool.keyForShard(0);
            Thread source = threadOf(pool, 0);
            Thread target = threadOf(pool, 1);
            int backlog = Pools.fill(pool, key, gate);

            pool.moveWorker(0, 1);
            assertThat(threadOf(pool, 1)).isSameAs(target);
            assertThat(placement(pool).get(0)).isZero();
            gate.open();
            pool.submit(key, Payloads.of(backlog));
            recorder.awaitCount(backlog + 1);

            Ids.assertInOrder(recorder.ids(), backlog + 1);
            assertThat(recorder.deliveries().get(0).thread()).isSameAs(source);
            assertThat(recorder.deliveries().get(backlog).thread()).isSameAs(target);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFrameSubmittedAfterTheCallIsHandledOnTheNewThread(boolean yielding) {
        int moves = 300;
        WaitStrategy wait = yielding ? WaitStrategy.yielding() : WaitStrategy.parking();
        try (WorkerPool pool = sharing(3, 2, recorder).waitStrategy(wait).start()) {
            List<Thread> threads = List.of(threadOf(pool, 0), threadOf(pool, 1));
            for (int id = 0; id < moves; id++) {
                pool.moveWorker(2, (id + 1) % 2);
                pool.submit(pool.keyForShard(2), Payloads.of(id));
                recorder.awaitCount(id + 1);
            }
            assertThat(recorder.deliveries())
                    .allMatch(call -> call.thread().equals(threads.get((int) (call.id() + 1) % 2)));
            assertThat(pool.metrics().moves()).isEqualTo(moves);
        }
    }

    @Test
    void theHandlerItsTicksAndItsAgentMoveWithoutBeingStartedAgain() {
        List<String> life = new CopyOnWriteArrayList<>();
        Map<String, Thread> latest = new ConcurrentHashMap<>();
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onStart(WorkerContext worker) {
                life.add("start");
            }

            @Override
            public void onFrame(Frame frame) {}

            @Override
            public void onTick(long nanos) {
                latest.put("tick", Thread.currentThread());
            }

            @Override
            public void onStop(WorkerContext worker) {
                life.add("stop");
            }
        };
        AgentFactory agents = worker -> {
            if (worker.index() != 0) {
                return null;
            }
            life.add("agent");
            return Agents.of(() -> {
                latest.put("agent", Thread.currentThread());
                return 0;
            });
        };
        try (WorkerPool pool = sharing(4, 2, recorder)
                .handlerFactory(worker -> worker.index() == 0 ? handler : recorder)
                .agentFactory(agents)
                .tickInterval(Duration.ofMillis(1))
                .start()) {
            for (int thread : new int[] {1, 0, 1}) {
                Thread target = threadOf(pool, 2 + thread);
                pool.moveWorker(0, thread);
                Await.until("the duties follow", () -> latest.equals(Map.of("tick", target, "agent", target)));
            }
        }
        assertThat(life).containsExactly("agent", "start", "stop");
    }

    @Test
    void aThreadThatLostAllItsWorkersTakesOneBack() {
        try (WorkerPool pool = sharing(2, 2, recorder).name("emptied").start()) {
            Thread first = threadOf(pool, 0);
            pool.moveWorker(0, 1);
            assertThat(threadOf(pool, 0)).isSameAs(threadOf(pool, 1));

            pool.moveWorker(1, 0);

            assertThat(threadOf(pool, 1)).isSameAs(first);
            pool.moveWorker(0, 0);
            assertThat(threadOf(pool, 0)).isSameAs(first);
        }
        assertThat(Pools.threadsOf("emptied")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMoveToAThreadThatHasEndedStartsAnother(boolean supervised) {
        FrameHandler failing = frame -> {
            throw new LinkageError("unreadable");
        };
        try (WorkerPool pool = sharing(3, 2, failing)
                .name("ended")
                .supervised(supervised)
                .errorPolicy(ErrorPolicy.RESTART)
                .restartBudget(0, PATIENCE)
                .errorHandler(failures)
                .start()) {
            Thread ended = threadOf(pool, 1);
            submitIds(pool, pool.keyForShard(1), 1);
            Await.until("the failed shard's thread ends", () -> !ended.isAlive());

            pool.moveWorker(2, 1);

            assertThat(threadOf(pool, 2).getName()).isEqualTo("ended-worker-1");
            assertThat(placement(pool)).containsExactly(0, 1, 1);
            Shutdowns.assertCounts(pool.shutdown(PATIENCE), 2, 1, 0);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWorkerWhoseNextThreadNeverComesCarriesOnWhereItIs(boolean factoryHangs) {
        var snag = new Snag(recorder);
        var made = new AtomicInteger();
        ThreadFactory twoThreads = work -> {
            if (made.incrementAndGet() <= 2) {
                return new Thread(work);
            }
            if (factoryHangs) {
                snag.hold();
            }
            throw new IllegalStateException("no more threads");
        };
        FrameHandler failing = frame -> {
            throw new LinkageError("unreadable");
        };
        try (WorkerPool pool = sharing(3, 2, recorder)
                        .handlerFactory(worker -> worker.index() == 1 ? failing : recorder)
                        .errorPolicy(ErrorPolicy.RESTART)
                        .restartBudget(0, PATIENCE)
                        .errorHandler(failures)
                        .threadFactory(twoThreads)
                        .start();
                snag) {
            Thread source = threadOf(pool, 2);
            Thread ended = threadOf(pool, 1);
            submitIds(pool, pool.keyForShard(1), 1);
            Await.until("the failed shard's thread ends", () -> !ended.isAlive());

            pool.moveWorker(2, 1);
            submitIds(pool, pool.keyForShard(2), 5);
            if (factoryHangs) {
                snag.awaitHeld(1);
                pool.requestShutdown(PATIENCE);
            }

            recorder.awaitCount(5);
            assertThat(recorder.deliveries())
                    .extracting(Recorder.Delivery::thread)
                    .containsOnly(source);
            snag.release();
            assertThat(pool.shutdown(PATIENCE).unprocessed()).isZero();
        }
    }

    @Test
    void badIndicesAndPoolsWhoseWorkersCannotMoveAreRefused() {
        try (WorkerPool pool = sharing(4, 2, recorder).start();
                WorkerPool threadless = tiny(recorder).startThreadless();
                WorkerPool oneShard = tiny(recorder)
                        .ringMode(RingMode.MPMC)
                        .workers(2)
                        .workersPerShard(2)
                        .start()) {
            for (int worker : new int[] {-1, 4}) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> pool.moveWorker(worker, 0))
                        .withMessageContaining("worker is " + worker);
            }
            for (int thread : new int[] {-1, 2}) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> pool.moveWorker(0, thread))
                        .withMessageContaining("thread is " + thread);
            }
            assertThatIllegalStateException().isThrownBy(() -> threadless.moveWorker(0, 0));
            assertThatIllegalStateException().isThrownBy(() -> oneShard.moveWorker(0, 1));
            assertThat(pool.metrics().moves()).isZero();
        }
    }

    @Test
    void movesDuringAndAfterAShutdownLoseNothing() {
        try (WorkerPool pool = sharing(2, 2, gate).start();
                gate) {
            int backlog = Pools.fill(pool, pool.keyForShard(0), gate);
            pool.requestShutdown(PATIENCE);
            pool.moveWorker(0, 1);
            gate.open();

            assertThat(pool.shutdown(PATIENCE).isClean()).isTrue();
            pool.moveWorker(1, 0);
            Ids.assertInOrder(recorder.ids(), backlog);
            assertThat(Pools.threadsOf(pool.name() + "-")).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void randomMovesUnderLoadKeepOrderAndPlainState(RingMode mode) {
        int workers = 6;
        int frames = 30_000;
        long[] next = new long[workers];
        HandlerFactory counting = worker -> {
            var inCall = new AtomicBoolean();
            return frame -> {
                assertThat(inCall.getAndSet(true)).as("another call is running").isFalse();
                assertThat(Payloads.idOf(frame)).isEqualTo(next[worker.index()]++);
                // A release here would order the plain state for the pool.
                inCall.setPlain(false);
            };
        };
        WorkerPool pool = sharing(workers, 3, recorder)
                .ringMode(mode)
                .handlerFactory(counting)
                .errorHandler(failures)
                .start();
        try (pool) {
            var random = new Random(mode.name().hashCode());
            for (int i = 0; i < frames; i++) {
                pool.submit(pool.keyForShard(i % workers), Payloads.of(i / workers));
                if (random.nextInt(10) == 0) {
                    pool.moveWorker(random.nextInt(workers), random.nextInt(3));
                }
            }
        }
        failures.assertNone();
        assertThat(next).containsOnly(frames / workers);
        assertThat(pool.metrics().moves()).isPositive();
    }

    @Test
    void aMoveIsReadBackFromAFlightRecording(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("awp.jfr");
        ForkedJvm.of(Recorded.class).run(file.toString());

        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.getEventType().getName().equals("io.awp.Move"))
                .extracting(
                        event -> event.getString("pool"),
                        event -> event.getInt("worker"),
                        event -> event.getInt("fromThread"),
                        event -> event.getInt("toThread"))
                .containsExactly(tuple("md", 4, 1, 2));
    }

    static final class Recorded {
        public static void main(String[] args) throws IOException {
            try (var recording = new Recording()) {
                recording.start();
                var events = new EventLog();
                try (WorkerPool pool =
                        sharing(6, 3, frame -> {}).name("md").listener(events).start()) {
                    pool.moveWorker(4, 2);
                    events.await(Kind.MOVE);
                }
                recording.dump(Path.of(args[0]));
            }
        }
    }
}
