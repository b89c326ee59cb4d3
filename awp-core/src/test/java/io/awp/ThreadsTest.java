package io.awp;

import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Workers.call;
import static io.awp.testing.Workers.placement;
import static io.awp.testing.Workers.sharing;
import static io.awp.testing.Workers.threadOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.awp.testing.Await;
import io.awp.testing.Cpus;
import io.awp.testing.Pools;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.IdleStrategy;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where workers start when there are fewer threads, and the settings that apply to threads. */
class ThreadsTest {
    private static final FrameHandler IGNORE = frame -> {};

    @ParameterizedTest
    @CsvSource({"1,1", "5,1", "7,3", "4,4", "64,2"})
    void workersAreDealtToTheThreadsInTurn(int workers, int threads) {
        try (WorkerPool pool = sharing(workers, threads, IGNORE).name("dealt").start()) {
            for (int worker = 0; worker < workers; worker++) {
                assertThat(threadOf(pool, worker).getName()).isEqualTo("dealt-worker-" + worker % threads);
                assertThat(placement(pool).get(worker)).isEqualTo(worker % threads);
            }
            assertThat(Pools.threadsOf("dealt-worker-")).hasSize(threads);
        }
        assertThat(Pools.threadsOf("dealt")).isEmpty();
    }

    @Test
    void byDefaultEachWorkerHasAThread() {
        try (WorkerPool pool = tiny(IGNORE).workers(3).start()) {
            assertThat(placement(pool)).containsExactly(0, 1, 2);
            assertThat(pool.metrics().threads()).hasSize(3);
        }
    }

    @Test
    void theCountMustBeFromOneToTheWorkers() {
        for (int threads : new int[] {0, -1, 4_097}) {
            assertRefused(() -> tiny(IGNORE).threads(threads), "threads is " + threads);
        }
        assertRefused(sharing(3, 4, IGNORE)::start, "threads is 4", "3");
    }

    @Test
    void settingsThatConflictAreRefused() {
        assertRefused(
                sharing(4, 2, IGNORE).ringMode(RingMode.MPMC).workersPerShard(2)::start, "threads", "workersPerShard");
        assertRefused(sharing(4, 1, IGNORE).broadcastFeeds(1, "funding")::start, "threads", "broadcastFeeds");
        assertRefused(tiny(IGNORE).threads(1)::startThreadless, "threads is set", "threadless");
        assertRefused(tiny(IGNORE).balancing(false)::startThreadless, "balancing is set", "threadless");
    }

    @ParameterizedTest
    @CsvSource({"8,2,1", "8,2,7", "8,3,2", "8,4,4", "5,5,2", "9,8,1"})
    void broadcastWorkersKeepToTheFirstThreads(int workers, int threads, int broadcast) {
        try (WorkerPool pool = sharing(workers, threads, IGNORE)
                .broadcastFeeds(broadcast, "funding")
                .start()) {
            List<Integer> placement = placement(pool);

            assertThat(Collections.max(placement.subList(0, broadcast)))
                    .isLessThan(Collections.min(placement.subList(broadcast, workers)));
            assertThat(Set.copyOf(placement)).hasSize(threads);
            assertRefused(() -> pool.moveWorker(0, threads - 1), "broadcast");
            assertRefused(() -> pool.moveWorker(workers - 1, 0), "broadcast");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aPinBelongsToTheThreadAndNotToTheWorker() {
        int[] cpus = {Cpus.highest(), Cpus.ofThisThread().get(0)};
        try (WorkerPool pool =
                sharing(4, 2, IGNORE).pinTo(cpus[0], cpus[1], cpus[1]).start()) {
            for (int worker = 0; worker < 4; worker++) {
                assertThat(call(pool, worker, Cpus::ofThisThread)).containsExactly(cpus[worker % 2]);
                assertThat(pool.metrics().workers().get(worker).cpu()).hasValue(cpus[worker % 2]);
            }

            pool.moveWorker(2, 1);

            assertThat(call(pool, 2, Cpus::ofThisThread)).containsExactly(cpus[1]);
            assertThat(pool.metrics().workers().get(2).cpu()).hasValue(cpus[1]);
        }
    }

    @Test
    void eachThreadHasOneIdleStrategyOfItsOwn() {
        List<Set<Thread>> users = new CopyOnWriteArrayList<>();
        WaitStrategy idling = WaitStrategy.idling(() -> {
            Set<Thread> own = ConcurrentHashMap.newKeySet();
            users.add(own);
            return new IdleStrategy() {
                @Override
                public void idle(int work) {
                    if (work == 0) {
                        idle();
                    }
                }

                @Override
                public void idle() {
                    own.add(Thread.currentThread());
                    LockSupport.parkNanos(100_000);
                }

                @Override
                public void reset() {}
            };
        });
        try (WorkerPool pool = sharing(6, 2, IGNORE).waitStrategy(idling).start()) {
            pool.moveWorker(0, 1);
            Set<Thread> first = Set.of(threadOf(pool, 2));
            Set<Thread> second = Set.of(threadOf(pool, 0));
            Await.until("each thread has idled", () -> users.stream().noneMatch(Set::isEmpty));

            assertThat(users).containsExactlyInAnyOrder(first, second);
        }
    }

    @Test
    void propertiesSetTheThreadsAndAreChecked() {
        try (WorkerPool pool = configured("threads", "2").start()) {
            assertThat(placement(pool)).containsExactly(0, 1, 0);
        }
        assertRefused(() -> configured("threads", "0"), "awp.threads");
        assertRefused(() -> configured("balancing", "sometimes"), "awp.balancing");
    }

    private static WorkerPool.Builder configured(String name, String value) {
        var properties = new Properties();
        properties.setProperty("awp." + name, value);
        return tiny(IGNORE).workers(3).configure(properties, "awp.");
    }

    private static void assertRefused(ThrowingCallable call, String... words) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(words);
    }
}
