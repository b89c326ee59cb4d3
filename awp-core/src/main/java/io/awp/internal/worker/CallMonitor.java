package io.awp.internal.worker;

import io.awp.Key;
import io.awp.internal.concurrent.Safepoints;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.event.CallSnapshot;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The other threads' side of a {@link CallState}: they look at a call, interrupt it, take its neighbours or give it up.
 *
 * <p>All of that happens under one lock, which an intercepted call takes on its way back. It waits there for an interrupt
 * that is on its way, and only then clears it. So the interrupt reaches that call and no later one, and a quarantine
 * cannot be lifted before it is imposed.
 */
public final class CallMonitor {
    private static final long INTERRUPT_POLL_NANOS = 100_000;

    private final CallState calls;
    private final Object lock = new Object();

    // Written under the lock.
    private volatile boolean abandoned;
    private volatile @Nullable Runnable onRecovery;
    private @Nullable Thread interrupter;

    CallMonitor(CallState calls) {
        this.calls = calls;
    }

    /** A call that cannot return without the monitor's lock, with its stack from before any interrupt. */
    public final class InterceptedCall {
        private final long ticket;
        private final StackTraceElement[] stack;

        private InterceptedCall(long ticket, StackTraceElement[] stack) {
            this.ticket = ticket;
            this.stack = stack;
        }

        public long ticket() {
            return ticket;
        }

        public Activity activity() {
            return CallState.activity(ticket);
        }

        public CallSnapshot snapshot(@Nullable Key key) {
            return CallSnapshot.of(activity().toString(), calls.thread(), key, stack);
        }

        /** Runs a change that owns the thread's workers, unless the call has returned. Returns its result, or false. */
        public boolean whileRunning(BooleanSupplier change) {
            synchronized (lock) {
                while (calls.isInStep() && CallMonitor.this.ticket() == ticket) {
                    Thread.yield();
                }
                return CallMonitor.this.ticket() == ticket && change.getAsBoolean();
            }
        }

        /** In such a change: marks the call as stalled. If it returns in time, its thread runs the action. */
        public void markStalled(Runnable recovery) {
            onRecovery = recovery;
        }

        /**
         * In such a change: interrupts the call, from a thread of its own. Interrupting a thread in a channel closes that
         * channel, and the close may be as stuck as the call.
         */
        public void interrupt(String poolName) {
            if (interrupter == null) {
                Thread sender = Threads.daemon(poolName + "-interrupter", calls.thread()::interrupt);
                sender.start();
                interrupter = sender;
            }
        }

        /** In such a change: gives the call up. Its thread will touch no worker again. */
        void abandon() {
            abandoned = true;
        }
    }

    /** The ticket of the call that is running and has not been given up, or {@link CallState#NONE}. */
    public long ticket() {
        return abandoned ? CallState.NONE : calls.ticket();
    }

    /** Returns null if the call has returned. It stops the thread, or on JDK 17 all threads, for about 0.1 ms. */
    public @Nullable InterceptedCall intercept(long ticket) {
        calls.intercepted = true;
        StackTraceElement[] stack = Safepoints.await(calls.thread());
        return ticket() == ticket ? new InterceptedCall(ticket, stack) : null;
    }

    /** Runs on the thread itself, when a call that may have been intercepted has returned. */
    void returned(long ticket) {
        // An interrupt may be stuck on its way, and meanwhile the call can still be given up.
        calls.setRunning(ticket, true);
        while (!tryReturn(ticket)) {
            Thread.interrupted();
            LockSupport.parkNanos(INTERRUPT_POLL_NANOS);
        }
    }

    /** Runs on the thread itself. Returns false if its call has been abandoned. */
    boolean beginStep() {
        synchronized (lock) {
            if (!abandoned) {
                calls.markStep();
            }
            return !abandoned;
        }
    }

    private boolean tryReturn(long ticket) {
        synchronized (lock) {
            if (abandoned) {
                throw CallAbandoned.INSTANCE;
            }
            if (interrupter != null && interrupter.isAlive()) {
                return false;
            }
            interrupter = null;
            calls.setRunning(ticket, false);
            calls.intercepted = false;
            Runnable recovery = onRecovery;
            onRecovery = null;
            if (recovery != null) {
                try {
                    recovery.run();
                } catch (OutOfMemoryError e) {
                    // Only the event is lost. The call's frame must still be counted.
                }
            }
            return true;
        }
    }

    public boolean isAbandoned() {
        return abandoned;
    }

    boolean isStalled() {
        return onRecovery != null;
    }
}
