package io.awp.internal.supervision;

import io.awp.internal.concurrent.Stacks;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.CallMonitor;
import io.awp.internal.dispatch.CallState;
import io.awp.internal.dispatch.EventLoop;
import io.awp.internal.dispatch.ThreadSlot;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerThread;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Moves workers for reasons other than load: away from a call that holds their thread, and back home once that thread has
 * been free for a while. It also starts the threads that moves are waiting for. Only the supervisor's thread uses it.
 */
final class Placement {
    /** So many intervals with no long call bring a thread's rescued workers back. */
    private static final int CALM_INTERVALS = 50;

    private final WorkerGroup group;
    private final Remedies remedies;
    private final PoolConfig config;

    /** For each slot: the loop that was last seen in a long call, that call, and when. */
    private final @Nullable EventLoop[] heldLoop;

    private final long[] heldTicket;
    private final long[] heldAt;

    Placement(WorkerGroup group, Remedies remedies) {
        this.group = group;
        this.remedies = remedies;
        this.config = group.context().config();
        this.heldLoop = new EventLoop[group.slots().size()];
        this.heldTicket = new long[heldLoop.length];
        this.heldAt = new long[heldLoop.length];
    }

    void markHeld(EventLoop loop) {
        int slot = loop.slot();
        if (group.slots().get(slot).loop() == loop) {
            heldLoop[slot] = loop;
            heldTicket[slot] = loop.monitor().ticket();
            heldAt[slot] = System.nanoTime();
        }
    }

    /** Whether a slot's thread is still in a call that has lasted for a good part of an interval. */
    boolean isHeld(int slot) {
        EventLoop loop = heldLoop[slot];
        if (loop == null) {
            return false;
        }
        long ticket = loop.monitor().ticket();
        if (group.slots().get(slot).loop() == loop && ticket == heldTicket[slot] && ticket != CallState.NONE) {
            return true;
        }
        heldLoop[slot] = null;
        return false;
    }

    /** Spreads a call's neighbours over the other free threads, or else gives them a new thread in the old one's slot. */
    void rescue(WorkerThread held, long ticket, Worker culprit) {
        if (remedies.isBusyWith(held)) {
            return;
        }
        int own = held.loop().slot();
        int[] free = group.slots().stream()
                .filter(slot -> slot.index() != own && slot.loop() != null && !isHeld(slot.index()))
                .filter(slot -> config.layout().carrySameTraffic(own, slot.index()))
                .sorted(Comparator.comparingDouble(ThreadSlot::busyShare))
                .mapToInt(ThreadSlot::index)
                .toArray();
        remedies.start(held, culprit.shard(), () -> {
            CallMonitor.InterceptedCall call = held.loop().monitor().intercept(ticket);
            if (call == null) {
                return;
            }
            List<StackTraceElement> stack = Stacks.of(held.thread());
            WorkerThread spare = free.length > 0 ? null : group.launch(own);
            int[] turn = {0};
            ToIntFunction<Worker> targets = worker -> free.length > 0 ? free[turn[0]++ % free.length] : own;
            try {
                call.whileRunning(() -> group.rescue(held.loop(), call, stack, targets, spare));
            } finally {
                group.admitOrCancel(spare);
            }
        });
    }

    void check() {
        long now = System.nanoTime();
        List<Worker> workers = group.workers();
        for (int i = 0; i < workers.size(); i++) {
            Worker worker = workers.get(i);
            int home = worker.seat().home();
            if (group.awaitsThread(worker)) {
                startThreadFor(worker);
            } else if (worker.seat().nextThread() != home
                    && worker.seat().loop() != null
                    && (now - heldAt[home]) / CALM_INTERVALS
                            > config.supervision().interval()) {
                group.returnHome(worker);
            }
        }
    }

    private void startThreadFor(Worker worker) {
        ThreadSlot slot = group.slots().get(worker.seat().nextThread());
        if (!remedies.isBusyWith(slot)) {
            remedies.start(slot, worker.shard(), () -> {
                WorkerThread spare = null;
                try {
                    spare = group.launch(slot.index());
                } finally {
                    group.fillSlot(slot.index(), spare);
                    group.admitOrCancel(spare);
                }
            });
        }
    }
}
