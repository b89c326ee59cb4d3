package io.awp.testing;

import io.awp.FrameHandler;
import io.awp.WorkerMetrics;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Pools whose workers share threads, and ways to ask where a worker is. */
public final class Workers {
    private Workers() {}

    /** Returns a builder for a tiny pool whose workers move only by hand: it never balances, and is too patient to rescue. */
    public static WorkerPool.Builder sharing(int workers, int threads, FrameHandler handler) {
        return Pools.tiny(handler)
                .workers(workers)
                .threads(threads)
                .balancing(false)
                .stallThreshold(Duration.ofHours(1))
                .supervisorInterval(Duration.ofMinutes(10))
                .listener(event -> {});
    }

    /** Runs a task on a worker, and returns its result or rethrows its failure. */
    public static <T> T call(WorkerPool pool, int worker, Supplier<T> task) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(task, pool.executor(pool.keyForShard(worker)));
        Await.until("worker " + worker + " runs a task", result::isDone);
        try {
            return result.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw new AssertionError(e);
        }
    }

    /** Runs a task that has no result on a worker. */
    public static void run(WorkerPool pool, int worker, Runnable task) {
        call(pool, worker, () -> {
            task.run();
            return true;
        });
    }

    /** Returns the thread that runs a worker's next task. */
    public static Thread threadOf(WorkerPool pool, int worker) {
        return call(pool, worker, Thread::currentThread);
    }

    /** Returns the index of each worker's thread, as the metrics give it. */
    public static List<Integer> placement(WorkerPool pool) {
        return pool.metrics().workers().stream().map(WorkerMetrics::thread).toList();
    }
}
