package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.awaitClosed;
import static io.awp.testing.Shutdowns.awaitNoThreads;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Threading;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Submits and claims that race the end of a pool: each is refused, handled or reported, and only one of those. */
@ParameterizedClass
@EnumSource(names = {"OWN_THREADS", "IDLE_NEIGHBOURS"})
class ShutdownRaceTest {
    private static final int ROUNDS = 50;

    private final Threading threading;

    ShutdownRaceTest(Threading threading) {
        this.threading = threading;
    }

    @ParameterizedTest
    @CsvSource({"SPSC,1,1", "MPSC,3,1", "SPMC,1,2", "MPMC,3,2"})
    void againstAHalt(RingMode mode, int producers, int workers) {
        race(mode, producers, workers, pool -> pool.halt(PATIENCE));
    }

    @ParameterizedTest
    @CsvSource({"SPSC,1,1", "MPSC,3,1", "SPMC,1,2", "MPMC,3,2"})
    void againstADeadlineInMidDrain(RingMode mode, int producers, int workers) {
        race(mode, producers, workers, pool -> pool.shutdown(Duration.ofNanos(20_000)));
    }

    @ParameterizedTest
    @CsvSource({"SPSC,1,1", "MPSC,3,1", "SPMC,1,1", "MPMC,3,1", "SPMC,1,2", "MPMC,3,2"})
    void againstADrain(RingMode mode, int producers, int workers) {
        race(mode, producers, workers, pool -> {
            ShutdownReport report = pool.shutdown(PATIENCE);
            assertThat(report.isClean()).as("%s", report).isTrue();
            return report;
        });
    }

    private void race(RingMode mode, int producers, int workers, Function<WorkerPool, ShutdownReport> end) {
        for (int round = 0; round < ROUNDS; round++) {
            var handled = new Recorder();
            Queue<Long> accepted = new ConcurrentLinkedQueue<>();
            try (WorkerPool pool = threading
                    .withShardOf(workers, threading.quiet(handled))
                    .ringMode(mode)
                    .start()) {
                // In every other round, one commit is held back until the shutdown is about as far as the report.
                long lingerNanos = round % 2 == 0 ? 0 : round * 10_000L;
                var feeds = Background.runMany(
                        "feed",
                        producers,
                        first -> assertRejected(
                                Reason.CLOSED, () -> write(pool, first, producers, lingerNanos, accepted)));
                // Most rounds end within a few frames, and the rest up to several laps of the ring later.
                handled.awaitCount(round % 4 == 2 ? 1 + round * 3 : 1 + round % 10);
                ShutdownReport report = end.apply(pool);
                feeds.forEach(Background::join);
                if (!report.runningCalls().isEmpty()) {
                    awaitNoThreads(pool);
                }

                assertAccountsFor(report, List.copyOf(accepted), handled.ids());
                Ids.assertEachSourceInOrder(unprocessedIds(report), producers);
                assertThat(pool.metrics().submitted()).isEqualTo(accepted.size());
            }
        }
    }

    private static void assertAccountsFor(ShutdownReport report, List<Long> accepted, List<Long> handled) {
        List<Long> left = unprocessedIds(report);
        assertCounts(report, accepted.size() - left.size(), 0, left.size());
        // A call that still ran at the deadline is listed, and may have been recorded as well.
        List<Long> unfinished =
                left.subList(0, Math.min(left.size(), report.runningCalls().size()));
        Stream<Long> finished = handled.stream().filter(id -> !unfinished.contains(id));
        assertThat(Stream.concat(finished, left.stream()).sorted().toList())
                .isEqualTo(accepted.stream().sorted().toList());
    }

    private static void write(WorkerPool pool, int first, int step, long lingerNanos, Queue<Long> accepted) {
        try (Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            for (long id = first; ; id += step) {
                if (id % 2 == 0) {
                    pool.submit(key, Payloads.of(id));
                } else {
                    Claim claim = Payloads.write(producer.claim(key, 64), id);
                    if (id == 31 && lingerNanos > 0) {
                        awaitClosed(pool);
                        long start = System.nanoTime();
                        Await.until("the moment to commit", () -> System.nanoTime() - start > lingerNanos);
                    }
                    claim.commit();
                }
                accepted.add(id);
            }
        }
    }
}
