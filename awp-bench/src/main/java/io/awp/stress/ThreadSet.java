package io.awp.stress;

import java.time.Duration;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Daemon threads with one job in a round. It is a violation if one throws or does not end. */
final class ThreadSet implements ThreadFactory {
    /** Nothing in a round takes nearly this long, unless it hangs. */
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private final String name;
    private final Violations violations;
    private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
    private final AtomicInteger running = new AtomicInteger();

    ThreadSet(String job, Violations violations) {
        this.name = "stress-" + job;
        this.violations = violations;
    }

    @Override
    public Thread newThread(Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, error) -> violations.threw(name, error));
        threads.add(thread);
        return thread;
    }

    void start(Runnable task) {
        running.incrementAndGet();
        newThread(() -> {
                    try {
                        task.run();
                    } finally {
                        running.decrementAndGet();
                    }
                })
                .start();
    }

    /** Whether any task given to {@link #start} has yet to end. */
    boolean isRunning() {
        return running.get() > 0;
    }

    /** Interrupts the threads whose place in the set leaves this remainder by three. */
    void interruptThird(int remainder) {
        int place = 0;
        for (Thread thread : threads) {
            if (place++ % 3 == remainder) {
                thread.interrupt();
            }
        }
    }

    /** Waits for all the threads, also for those that they start meanwhile. */
    void join() throws InterruptedException {
        long giveUpAt = System.nanoTime() + PATIENCE.toNanos();
        for (Thread thread = threads.poll(); thread != null; thread = threads.poll()) {
            TimeUnit.NANOSECONDS.timedJoin(thread, giveUpAt - System.nanoTime());
            reportIfAlive(thread);
        }
    }

    void reportLiveThreads() {
        threads.forEach(this::reportIfAlive);
    }

    private void reportIfAlive(Thread thread) {
        if (thread.isAlive()) {
            violations.add(thread.getName() + " is still at " + Arrays.toString(thread.getStackTrace()));
        }
    }
}
