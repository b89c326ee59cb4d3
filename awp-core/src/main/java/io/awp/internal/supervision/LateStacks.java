package io.awp.internal.supervision;

import io.awp.internal.concurrent.Stacks;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.dispatch.CallState;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerThread;
import io.awp.internal.event.Courier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Takes the stacks of the calls that outlast a shutdown's deadline. It has a thread of its own, so the report never waits for
 * a stack, and goes without one that is not there yet.
 */
final class LateStacks {
    /** Calls that return within this time of the deadline are not disturbed. */
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private record Sample(long ticket, List<StackTraceElement> stack) {}

    private final WorkerGroup group;
    private final Map<Thread, Sample> samples = new ConcurrentHashMap<>();
    private volatile @Nullable Thread sampler;
    private volatile boolean sampling;
    private volatile boolean closed;

    LateStacks(WorkerGroup group) {
        this.group = group;
    }

    synchronized void start() {
        if (sampler == null && !closed) {
            Thread thread = Threads.daemon(group.context().config().name() + "-stacks", this::run);
            sampler = thread;
            thread.start();
        }
    }

    private void run() {
        for (LockSupport.parkNanos(PAUSE_NANOS); !closed; LockSupport.parkNanos(PAUSE_NANOS)) {
            sampling = true;
            for (WorkerThread own : group.threads()) {
                if (!own.hasEnded()) {
                    sample(own.thread(), own.loop().monitor().ticket());
                }
            }
            for (Courier<?> courier : group.context().notifier().couriers()) {
                if (courier.isDelivering()) {
                    sample(courier.thread(), CallState.NONE);
                }
            }
            sampling = false;
        }
    }

    private void sample(Thread thread, long ticket) {
        Sample last = samples.get(thread);
        if (!closed && (last == null || last.ticket != ticket)) {
            samples.put(thread, new Sample(ticket, Stacks.of(thread)));
        }
    }

    void note(Thread thread, List<StackTraceElement> stack) {
        samples.put(thread, new Sample(CallState.NONE, stack));
    }

    /** Notes the caller's own stack, which stops no thread. */
    void sampleCaller() {
        sample(Thread.currentThread(), CallState.NONE);
    }

    /** Takes no more stacks, and waits for its thread unless that is busy with one. */
    synchronized void close(long untilNanos) {
        closed = true;
        Thread thread = sampler;
        if (thread != null && !sampling) {
            LockSupport.unpark(thread);
            Threads.join(thread, untilNanos);
        }
    }

    List<StackTraceElement> of(Thread thread) {
        Sample sample = samples.get(thread);
        return sample == null ? List.of() : sample.stack;
    }
}
