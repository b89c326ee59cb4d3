package io.awp.internal.supervision;

import io.awp.PoolEvent;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerInstance;
import io.awp.internal.dispatch.WorkerThread;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Courier;
import io.awp.internal.event.Event;
import io.awp.internal.event.Notifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Starts a pool's threads, and waits until each worker has its handler and has run its start hooks. */
final class Startup {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** How long a factory must stand still before a class initializer is blamed. */
    private static final long DEADLOCK_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final WorkerGroup group;
    private final PoolConfig config;
    private final ShutdownCoordinator shutdown;
    private final List<WorkerInstance> firstInstances;
    private final List<WorkerThread> threads = new ArrayList<>();

    /** Whether a factory cannot return before the start has failed. */
    private boolean factoryStuck;

    Startup(WorkerGroup group, ShutdownCoordinator shutdown) {
        this.group = group;
        this.config = group.context().config();
        this.shutdown = shutdown;
        this.firstInstances = group.workers().stream().map(Worker::instance).toList();
    }

    /** Starts the supervisor last. If anything fails, it stops the threads that it has started. */
    void run(Thread supervisor) {
        Notifier notifier = group.context().notifier();
        try {
            notifier.startListener();
            for (int slot = 0; slot < config.layout().threads(); slot++) {
                threads.add(group.launch(slot));
            }
            // A factory may call the pool, so every worker has its thread before any runs.
            group.populate(threads.stream().map(WorkerThread::loop).toList());
            threads.forEach(WorkerThread::admit);
            group.workers().forEach(this::awaitReady);
            supervisor.setDaemon(config.threading().factory() != null
                    && threads.stream().allMatch(own -> own.thread().isDaemon()));
            group.markStarted();
            supervisor.start();
            awaitStartHooks();
        } catch (RuntimeException | Error e) {
            shutdown.begin(0, false);
            threads.forEach(WorkerThread::cancel);
            long patience = factoryStuck ? 0 : Math.max(config.shutdownTimeout(), TimeUnit.SECONDS.toNanos(1));
            long until = System.nanoTime() + patience;
            threads.forEach(own -> Threads.join(own.thread(), until));
            Threads.join(supervisor, until);
            notifier.couriers().forEach(Courier::close);
            notifier.couriers().forEach(courier -> Threads.join(courier.thread(), until));
            Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
            throw new IllegalStateException("a worker could not start: " + cause.getMessage(), cause);
        }
    }

    /** A hook that lasts over the stall threshold is left to the supervisor, as it may be waiting for the start to return. */
    private void awaitStartHooks() {
        long until = System.nanoTime() + config.supervision().threshold();
        for (WorkerInstance first : firstInstances) {
            CompletableFuture<?> running = first.running();
            CountDownLatch done = new CountDownLatch(1);
            var unused = running.whenComplete((result, failure) -> done.countDown());
            Threads.await(
                    () -> running.isDone() || shutdown.hasBegun(),
                    nanos -> done.await(Math.min(nanos, POLL_NANOS), TimeUnit.NANOSECONDS),
                    until);
            if (running.isDone()) {
                running.join();
            }
        }
    }

    /** A thread factory may wrap the task in code that fails before it, so the thread is watched too. */
    private void awaitReady(Worker worker) {
        CompletableFuture<?> ready = worker.instance().ready();
        Thread thread =
                threads.get(config.layout().firstThreadOf(worker.index())).thread();
        CountDownLatch done = new CountDownLatch(1);
        var unused = ready.whenComplete((result, failure) -> done.countDown());
        FactoryWatch watch = new FactoryWatch(worker, thread);
        while (!ready.isDone()
                && (thread.isAlive()
                        || worker.seat().thread() != config.layout().firstThreadOf(worker.index()))) {
            Threads.await(
                    ready::isDone, nanos -> done.await(nanos, TimeUnit.NANOSECONDS), System.nanoTime() + POLL_NANOS);
            if (!ready.isDone()) {
                watch.check();
            }
        }
        if (!ready.isDone()) {
            throw new IllegalStateException(
                    "thread \"" + thread.getName() + "\" of the thread factory ended without running its task");
        }
        ready.join();
    }

    /** Keeps the wait for a factory from being endless and silent. */
    private final class FactoryWatch {
        private final Worker worker;
        private final Thread thread;
        private final long began = System.nanoTime();
        private long unmovedSince = began;
        private List<StackTraceElement> lastStack = List.of();
        private boolean reported;

        FactoryWatch(Worker worker, Thread thread) {
            this.worker = worker;
            this.thread = thread;
        }

        void check() {
            long lasted = System.nanoTime() - began;
            initializerOfCaller().ifPresent(this::requireNoDeadlock);
            if (lasted <= Math.max(config.supervision().threshold(), TimeUnit.SECONDS.toNanos(1))) {
                return;
            }
            if (!reported) {
                reported = true;
                Event stall = worker.event(PoolEvent.Kind.STALL).lasting(lasted);
                group.context().notifier().post(stall.blaming(CallSnapshot.of("handler factory", thread, null)));
            }
            if (Thread.currentThread().isInterrupted()) {
                factoryStuck = true;
                throw new IllegalStateException(
                        "the start was interrupted while it waited for the factories of " + worker);
            }
        }

        /** A thread that waits for another to initialize a class looks runnable, and never moves. */
        private void requireNoDeadlock(String initializing) {
            // Only the stack tells, and the pool has no frames yet that a pause could delay.

            List<StackTraceElement> stack = List.of(thread.getStackTrace());
            if (thread.getState() != Thread.State.RUNNABLE
                    || stack.isEmpty()
                    || stack.get(0).isNativeMethod()
                    || !stack.equals(lastStack)) {
                unmovedSince = System.nanoTime();
            }
            lastStack = stack;
            if (System.nanoTime() - unmovedSince > DEADLOCK_NANOS) {
                factoryStuck = true;
                throw new IllegalStateException("the factory of " + worker + " waits for class " + initializing
                        + ", whose static initializer is starting the pool; start it elsewhere, or give the factory"
                        + " a class of its own");
            }
        }

        private static Optional<String> initializerOfCaller() {
            return StackWalker.getInstance()
                    .walk(frames -> frames.filter(frame -> frame.getMethodName().equals("<clinit>"))
                            .map(StackWalker.StackFrame::getClassName)
                            .findFirst());
        }
    }
}
