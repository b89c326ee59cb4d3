package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Stalls.THRESHOLD;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Background;
import io.awp.testing.Cpus;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Failures.Failure;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Recorder.Delivery;
import io.awp.testing.Snag;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A worker that an {@link Error} ends, and the one that takes its place. */
class RestartTest {
    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();
    private final Error fatal = new LinkageError("fatal");

    private void dieOnEveryHundredth(Frame frame) {
        recorder.onFrame(frame);
        if (Payloads.idOf(frame) % 100 == 0) {
            throw fatal;
        }
    }

    private WorkerPool.Builder mortal() {
        return tiny(this::dieOnEveryHundredth)
                .errorPolicy(ErrorPolicy.RESTART)
                .stallPolicy(StallPolicy.RESTART)
                .listener(events)
                .errorHandler(failures);
    }

    @ParameterizedTest
    @CsvSource({"SPSC, 1", "MPSC, 1", "SPMC, 1", "MPMC, 1", "SPMC, 3", "MPMC, 3"})
    void aNewWorkerTakesOverTheBacklogWithoutWaitingForTheNextRound(RingMode mode, int workers) {
        WorkerPool pool = mortal().ringMode(mode)
                .workers(workers)
                .workersPerShard(workers)
                .stallThreshold(Duration.ofHours(2))
                .supervisorInterval(Duration.ofHours(1))
                .start();
        try (pool) {
            Background.run("feed", () -> submitIds(pool, anyKey(pool), 500)).join();
            events.await(Kind.RESTART, 5);
        }
        Ids.assertInOrder(
                workers == 1 ? recorder.ids() : recorder.ids().stream().sorted().toList(), 500);
        assertThat(failures.all()).extracting(Failure::id).containsExactlyInAnyOrder(0L, 100L, 200L, 300L, 400L);
        assertThat(failures.all()).extracting(Failure::error).containsOnly(fatal);
        assertThat(events.kinds()).containsOnly(Kind.RESTART);
        assertThat(events.await(Kind.RESTART).cause()).containsSame(fatal);
        assertThat(pool.metrics())
                .extracting(PoolMetrics::processed, PoolMetrics::errors, PoolMetrics::restarts, PoolMetrics::stalls)
                .containsExactly(495L, 5L, 5L, 0L);
    }

    @Test
    void theOldHandlerStopsBeforeTheFactoryIsToldWhyItIsAskedAgain() {
        List<String> calls = new CopyOnWriteArrayList<>();
        HandlerFactory factory = worker -> {
            calls.add("make " + worker.startReason());
            return new FrameHandler() {
                @Override
                public void onFrame(Frame frame) {
                    dieOnEveryHundredth(frame);
                }

                @Override
                public void onStop(WorkerContext context) {
                    calls.add("stop " + context.startReason());
                }
            };
        };
        try (WorkerPool pool = mortal().handlerFactory(factory).start()) {
            submitIds(pool, anyKey(pool), 2);
        }
        assertThat(calls).containsExactly("make POOL_START", "stop POOL_START", "make AFTER_ERROR", "stop AFTER_ERROR");
        assertThat(recorder.deliveries())
                .extracting(Delivery::thread)
                .hasSize(2)
                .doesNotHaveDuplicates();
    }

    @Test
    void aFactoryThatThrowsInAReplacementIsAskedAgain() {
        var asked = new AtomicInteger();
        var notYet = new IllegalStateException("not yet");
        HandlerFactory factory = worker -> {
            if (asked.incrementAndGet() == 2) {
                throw notYet;
            }
            return this::dieOnEveryHundredth;
        };
        try (WorkerPool pool = mortal().handlerFactory(factory).start()) {
            submitIds(pool, anyKey(pool), 100);
        }
        Ids.assertInOrder(recorder.ids(), 100);
        assertThat(events.all(Kind.RESTART))
                .extracting(event -> event.cause().orElseThrow())
                .containsExactly(fatal, notYet);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void replacementsArePinnedAgainAndOtherThreadsKeepTheirMasks() {
        List<Integer> wholeMask = Cpus.ofThisThread();
        List<Integer> pinned = List.of(Cpus.highest());
        List<List<Integer>> workerMasks = new CopyOnWriteArrayList<>();
        List<List<Integer>> starterMasks = new CopyOnWriteArrayList<>();
        var snag = new Snag(this::dieOnEveryHundredth, 1);
        try (WorkerPool pool = mortal().pinTo(Cpus.highest())
                        .stallThreshold(THRESHOLD)
                        .threadFactory(work -> {
                            starterMasks.add(Cpus.ofThisThread());
                            return new Thread(work);
                        })
                        .handlerFactory(worker -> {
                            workerMasks.add(Cpus.ofThisThread());
                            return snag;
                        })
                        .start();
                snag) {
            submitIds(pool, anyKey(pool), 3);
            recorder.awaitCount(2);
            assertThat(pool.metrics().workers().get(0).cpu()).hasValue(Cpus.highest());
        }
        assertThat(workerMasks).containsExactly(pinned, pinned, pinned);
        assertThat(starterMasks)
                .as("the caller's mask, then the supervisor's")
                .containsExactly(wholeMask, wholeMask, wholeMask);
        assertThat(Cpus.ofThisThread()).isEqualTo(wholeMask);
    }
}
