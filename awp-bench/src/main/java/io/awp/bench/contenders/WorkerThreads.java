package io.awp.bench.contenders;

import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.agrona.concurrent.IdleStrategy;

/** A peer's worker threads, pinned as the workload says. */
final class WorkerThreads {
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean stopped;

    /** Starts the workload's threads, each with its loop, and waits until all are pinned. */
    void start(Workload work, IntFunction<Runnable> loops) {
        Semaphore pinned = new Semaphore(0);
        for (int i = 0; i < work.threads(); i++) {
            int index = i;
            Thread thread = new Thread(() -> {
                work.pinThread(index);
                Runnable loop = loops.apply(index);
                pinned.release();
                loop.run();
            });
            threads.add(thread);
            thread.start();
        }
        pinned.acquireUninterruptibly(work.threads());
    }

    /** Starts threads that poll their workers' queues in turn until {@link #stop}. A poll returns how many frames it read. */
    void startPolling(Workload work, Idling idling, Pause pause, IntFunction<IntSupplier> pollers) {
        start(work, thread -> {
            IntSupplier[] polls = IntStream.iterate(
                            thread, worker -> worker < work.workers(), worker -> worker + work.threads())
                    .mapToObj(pollers)
                    .toArray(IntSupplier[]::new);
            IdleStrategy idle = idling.create();
            return () -> {
                while (!stopped) {
                    pass(polls, idle, pause);
                }
            };
        });
    }

    /** Starts one more thread, which repeats a step until {@link #stop}. */
    void startUnpinned(Runnable step) {
        Thread thread = new Thread(() -> {
            while (!stopped) {
                step.run();
            }
        });
        threads.add(thread);
        thread.start();
    }

    private static void pass(IntSupplier[] polls, IdleStrategy idle, Pause pause) {
        int count = 0;
        for (IntSupplier poll : polls) {
            count += poll.getAsInt();
        }
        idle.idle(count);
        pause.afterPass(count, polls.length);
    }

    void stop() {
        stopped = true;
        threads.forEach(Thread::interrupt);
        stopWithoutInterrupt();
    }

    /** Is for threads that use a file channel, which an interrupt would close. */
    void stopWithoutInterrupt() {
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
