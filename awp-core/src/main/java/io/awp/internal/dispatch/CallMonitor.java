package io.awp.internal.dispatch;

import io.awp.Key;
import io.awp.internal.concurrent.StoreDelay;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.event.Activity;
import io.awp.internal.event.CallSnapshot;
import java.util.List;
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

    /** The last call that was told to come back through the lock, and when. */
    private long flaggedTicket = CallState.NONE;

    private long flaggedAt;

    CallMonitor(CallState calls) {
        this.calls = calls;
    }

    /** A call that cannot return without the monitor's lock. */
    public final class InterceptedCall {
        private final long ticket;

        private InterceptedCall(long ticket) {
            this.ticket = ticket;
        }

        public long ticket() {
            return ticket;
        }

        public Activity activity() {
            return CallState.activity(ticket);
        }

        public CallSnapshot snapshot(@Nullable Key key, List<StackTraceElement> stack) {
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

    /** Begins to intercept a call, so that the delays of many can overlap. Returns when the flag was first set. */
    public long flag(long ticket) {
        synchronized (lock) {
            if (flaggedTicket != ticket) {
                flaggedTicket = ticket;
                calls.setIntercepted(true);
                flaggedAt = StoreDelay.begin();
            }
            return flaggedAt;
        }
    }

    /** Returns null if the call has returned. The first attempt on a call waits out a {@link StoreDelay}. */
    public @Nullable InterceptedCall intercept(long ticket) {
        StoreDelay.await(flag(ticket));
        return ticket() == ticket ? new InterceptedCall(ticket) : null;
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
            calls.setIntercepted(false);
            flaggedTicket = CallState.NONE;
            Runnable recovery = onRecovery;
            onRecovery = null;
            if (recovery != null) {
                recovery.run();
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
