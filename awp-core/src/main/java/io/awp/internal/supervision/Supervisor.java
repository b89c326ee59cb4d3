package io.awp.internal.supervision;

import io.awp.ShutdownReport;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Overseer;
import io.awp.internal.worker.RateLimitedLog;
import io.awp.internal.worker.Seat;
import io.awp.internal.worker.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Owns a pool's threads from start to shutdown. Its own thread keeps the JVM alive until the report is made. */
public final class Supervisor implements Overseer {
    private static final long SHUTDOWN_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final List<Crew> crews;
    private final Shutdown shutdown;
    private final Thread thread;

    public Supervisor(String poolName, List<Crew> crews) {
        this.crews = crews;
        this.shutdown = new Shutdown(poolName, crews);
        this.thread = new Thread(this::run, poolName + "-supervisor");
        thread.setDaemon(false);
    }

    /** Starts all threads, and waits until each worker is ready. If that fails, it stops those that it started. */
    public void start(Duration cleanUpTimeout) {
        List<Worker> workers = new ArrayList<>();
        try {
            for (Crew crew : crews) {
                for (Seat seat : crew.seats()) {
                    Worker worker = new Worker(seat, this);
                    seat.assign(worker);
                    worker.thread().start();
                    workers.add(worker);
                }
            }
            workers.forEach(worker -> worker.ready().join());
            thread.start();
        } catch (RuntimeException | Error e) {
            crews.forEach(crew -> crew.shard().halt());
            long until = System.nanoTime() + TimeUnit.NANOSECONDS.convert(cleanUpTimeout);
            workers.forEach(worker -> Threads.join(worker.thread(), until));
            Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
            throw new IllegalStateException("a worker could not start: " + cause.getMessage(), cause);
        }
    }

    private void run() {
        while (!shutdown.isOver()) {
            Thread.interrupted();
            if (shutdown.hasBegun()) {
                shutdown.advance();
                if (!shutdown.isOver()) {
                    LockSupport.parkNanos(this, SHUTDOWN_POLL_NANOS);
                }
            } else {
                LockSupport.park(this);
            }
        }
    }

    /** Begins the shutdown, or turns it into a halt. Returns whether this was the first call. */
    public boolean beginShutdown(Duration deadline, boolean drain) {
        boolean first = shutdown.begin(deadline, drain);
        LockSupport.unpark(thread);
        return first;
    }

    public ShutdownReport awaitShutdown() {
        return shutdown.await(thread);
    }

    /** Whether the caller is on one of the threads that run this pool's callbacks. */
    public boolean isCallbackThread() {
        return crews.stream()
                .flatMap(crew -> crew.seats().stream())
                .anyMatch(seat -> seat.worker().thread() == Thread.currentThread());
    }

    @Override
    public void ended(Worker worker) {
        LockSupport.unpark(thread);
    }

    @Override
    public void pinFailed(Worker worker, Throwable cause) {
        RateLimitedLog.write(worker + " runs unpinned: " + cause.getMessage(), null);
    }
}
