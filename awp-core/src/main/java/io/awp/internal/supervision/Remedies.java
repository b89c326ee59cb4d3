package io.awp.internal.supervision;

import io.awp.PoolEvent;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.shard.Shard;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Runs the supervisor's steps that may block, each on a thread of its own: they call the user's thread factory, allocate direct memory, take a stack, or describe the user's exceptions. A subject has one such step at a time. One that lasts over the stall
 * threshold is reported.
 */
final class Remedies {
    private final PoolContext context;
    private final Map<Object, Remedy> running = new ConcurrentHashMap<>();

    private final class Remedy implements Runnable {

        final Shard shard;
        final Runnable step;
        final Thread thread = Threads.daemon(context.config().name() + "-remedy", this);
        volatile boolean done;
        long lasted;

        Remedy(Shard shard, Runnable step) {
            this.shard = shard;
            this.step = step;
        }

        @Override
        public void run() {
            try {
                step.run();
                done = true;
                context.notifier().wakeSupervisor();
            } catch (Throwable t) {
                // The supervisor finds the need again, in its own time.
                done = true;
                context.log().warn(() -> "a restart or a rescue failed", t);
            }
        }
    }

    /** Thrown if the JVM cannot start another thread. */
    static final class NoThreadException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        NoThreadException(Throwable cause) {
            super(cause);
        }
    }

    Remedies(PoolContext context) {
        this.context = context;
    }

    boolean isBusyWith(Object subject) {
        Remedy remedy = running.get(subject);
        return remedy != null && !remedy.done;
    }

    /** Starts a step for a subject that is not {@linkplain #isBusyWith busy}. The shard is named if it stalls. */
    void start(Object subject, Shard shard, Runnable step) {
        Remedy remedy = new Remedy(shard, step);
        running.put(subject, remedy);
        try {
            remedy.thread.start();
        } catch (RuntimeException | Error e) {
            running.remove(subject);

            throw new NoThreadException(e);
        }
    }

    void check(long elapsedNanos) {
        if (running.isEmpty()) {
            return;
        }
        long threshold = Math.max(context.config().supervision().threshold(), TimeUnit.SECONDS.toNanos(1));
        running.values().removeIf(remedy -> remedy.done && !remedy.thread.isAlive());
        for (Remedy remedy : running.values()) {
            if (!remedy.done && remedy.lasted <= threshold) {
                remedy.lasted += elapsedNanos;
                if (remedy.lasted > threshold) {
                    Event stall =
                            context.event(PoolEvent.Kind.STALL, remedy.shard).lasting(remedy.lasted);
                    start(
                            stall,
                            remedy.shard,
                            () -> context.notifier()
                                    .post(stall.blaming(CallSnapshot.of("restart", remedy.thread, null))));
                }
            }
        }
    }

    /** Whether no step's thread is alive. */
    boolean isIdle() {
        return running.values().stream().allMatch(remedy -> remedy.done && !remedy.thread.isAlive());
    }

    boolean isOwnThread(Thread thread) {
        return running.values().stream().anyMatch(remedy -> remedy.thread == thread);
    }
}
