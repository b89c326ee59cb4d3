package io.awp.bench.contenders;

import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import org.agrona.concurrent.IdleStrategy;

/** A peer's worker threads, pinned as the workload says. */
final class WorkerThreads {
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean stopped;

    /** Starts a thread for each worker, and waits until all are pinned. */
    void start(Workload work, IntFunction<Runnable> loops) {
        Semaphore pinned = new Semaphore(0);
        for (int i = 0; i < work.workers(); i++) {
            int worker = i;
            Thread thread = new Thread(() -> {
                work.pinWorker(worker);
                Runnable loop = loops.apply(worker);
                pinned.release();
                loop.run();
            });
            threads.add(thread);
            thread.start();
        }
        pinned.acquireUninterruptibly(work.workers());
    }

    /** Returns a loop that polls until {@link #stop}. */
    Runnable polling(IntSupplier poll, IdleStrategy idle) {
        return () -> {
            while (!stopped) {
                idle.idle(poll.getAsInt());
            }
        };
    }

    void stop() {
        stopped = true;
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
