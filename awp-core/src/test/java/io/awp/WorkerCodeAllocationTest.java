package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Allocations;
import io.awp.testing.Payloads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.concurrent.Agent;
import org.junit.jupiter.api.Test;

/** Tasks, agents, ticks and threadless polls make no garbage. */
class WorkerCodeAllocationTest {
    private static final int TASKS = 2_000;

    private final AtomicLong ran = new AtomicLong();
    private final Runnable task = ran::incrementAndGet;

    private static WorkerPool.Builder withChores() {
        return tiny(frame -> {}).tickInterval(Duration.ofNanos(1_000)).agentFactory(worker -> new Agent() {
            @Override
            public int doWork() {
                return 0;
            }

            @Override
            public String roleName() {
                return "idle";
            }
        });
    }

    /** The first rounds load classes, and the compiler may allocate in any. */
    private static long leastBytes(Thread thread, Runnable round) {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 20 && least > 0; i++) {
            long before = Allocations.bytesOf(thread);
            round.run();
            least = Math.min(least, Allocations.bytesOf(thread) - before);
        }
        return least;
    }

    @Test
    void neitherTheCallerNorTheWorkerAllocates() {
        try (WorkerPool pool = withChores().ringBytes(1 << 20).start()) {
            Key key = anyKey(pool);
            Thread worker = CompletableFuture.supplyAsync(Thread::currentThread, pool.executor(key))
                    .join();
            Runnable round = () -> {
                long target = ran.get() + TASKS;
                for (int i = 0; i < TASKS; i++) {
                    pool.executor(key).execute(task);
                }
                while (ran.get() < target) {
                    Thread.yield();
                }
            };
            assertThat(leastBytes(Thread.currentThread(), round)).isZero();
            assertThat(leastBytes(worker, round)).isZero();
        }
    }

    @Test
    void pollingAllocatesNothing() {
        byte[] payload = Payloads.of(0);
        try (ThreadlessPool pool = withChores().workers(2).startThreadless()) {
            Key key = anyKey(pool);
            Runnable round = () -> {
                for (int i = 0; i < TASKS; i++) {
                    pool.submit(key, payload);
                    pool.executor(key).execute(task);
                    pool.poll();
                    pool.drain();
                }
            };
            assertThat(leastBytes(Thread.currentThread(), round)).isZero();
        }
    }
}
