package io.awp.testing;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Work on a daemon thread of its own, whose result or failure comes back to the test. */
public final class Background<T> {
    private final FutureTask<T> task;
    private final Thread thread;

    private Background(String name, Callable<T> work) {
        task = new FutureTask<>(work);
        thread = new Thread(task, name);
        thread.setDaemon(true);
    }

    /** Starts work that has a result. */
    public static <T> Background<T> call(String name, Callable<T> work) {
        var background = new Background<>(name, work);
        background.thread.start();
        return background;
    }

    /** Starts work that has no result. */
    public static Background<Object> run(String name, Runnable work) {
        return call(name, Executors.callable(work));
    }

    /** Starts several threads, giving each its index. */
    public static List<Background<Object>> runMany(String name, int threads, IntConsumer work) {
        return IntStream.range(0, threads)
                .mapToObj(index -> run(name + "-" + index, () -> work.accept(index)))
                .toList();
    }

    /** Returns the thread. */
    public Thread thread() {
        return thread;
    }

    /** Returns whether the work has ended. */
    public boolean isDone() {
        return task.isDone();
    }

    /** Waits until the thread parks, and fails if the work ends instead. */
    public Background<T> awaitParked() {
        Await.until(thread.getName() + " parks", () -> isDone() || Await.isParked(thread));
        if (isDone()) {
            throw new AssertionError(thread.getName() + " did not block, but returned " + join());
        }
        return this;
    }

    /** Waits until the thread has died, and returns the result or rethrows the failure. */
    public T join() {
        Await.until(thread.getName() + " ends", () -> !thread.isAlive());
        try {
            return task.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw new AssertionError(thread.getName() + " failed", e);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
