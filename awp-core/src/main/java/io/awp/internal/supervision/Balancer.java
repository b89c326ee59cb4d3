package io.awp.internal.supervision;

import io.awp.internal.config.Layout;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.ThreadSlot;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Measures each thread's busy share, and evens the shares out by moving workers. Only the supervisor's thread uses it.
 *
 * <p>A thread's hottest worker always stays, and its neighbours go, the largest first. Three things keep it from
 * oscillating. An imbalance must last through every window of half a second. A move must at least halve the gap that it
 * reverses. And a worker that has been moved stays for a while, which doubles with each move that follows soon.
 */
final class Balancer {
    private static final long WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(90);
    private static final long LASTING_NANOS = TimeUnit.MILLISECONDS.toNanos(450);
    private static final long SHARE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MIN_STAY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MAX_STAY_NANOS = TimeUnit.SECONDS.toNanos(64);

    /** A thread that is less busy than this is left alone. */
    private static final double BUSY = 0.5;

    /** Balancing begins at this gap between two threads' shares, and then goes on to the smaller one. */
    private static final double WIDE_GAP = 0.25;

    private static final double NARROW_GAP = 0.05;

    /** A worker with more of the gap than this would leave over half of it, the other way round. */
    private static final double MOST_OF_GAP = 0.75;

    private final WorkerGroup group;
    private final Placement placement;
    private final List<Worker> workers;
    private final Layout layout;
    private final boolean enabled;

    // By worker.
    private final long[] busyBefore;
    private final double[] load;
    private final long[] busyInImbalance;
    private final long[] movedAt;
    private final long[] stay;

    // By thread.
    private final long[] threadBusyBefore;
    private final double[] threadLoad;
    private final int[] hottest;

    private long windowBegan = System.nanoTime();
    private long imbalanceNanos;
    private int imbalanceWindows;

    /** The thread that the last {@link #pick} chose. */
    private int target;

    Balancer(WorkerGroup group, Placement placement) {
        PoolConfig config = group.context().config();
        this.group = group;
        this.placement = placement;
        this.workers = group.workers();
        this.layout = config.layout();
        this.enabled = config.threading().balancing() && config.supervision().enabled() && layout.threads() > 1;
        this.busyBefore = new long[workers.size()];
        this.load = new double[workers.size()];
        this.busyInImbalance = new long[workers.size()];
        this.movedAt = new long[workers.size()];
        this.stay = new long[workers.size()];
        this.threadBusyBefore = new long[layout.threads()];
        this.threadLoad = new double[layout.threads()];
        this.hottest = new int[layout.threads()];
        Arrays.fill(movedAt, windowBegan);
    }

    void check() {
        long now = System.nanoTime();
        long window = now - windowBegan;
        if (window >= WINDOW_NANOS) {
            windowBegan = now;
            measureThreads(window);
            if (enabled) {
                balance(window, now);
            }
        }
    }

    private void measureThreads(long window) {
        double weight = Math.min(1, 2.0 * window / SHARE_NANOS);
        for (int i = 0; i < threadBusyBefore.length; i++) {
            ThreadSlot slot = group.slots().get(i);
            long busy = group.busyNanos(slot);
            double share = placement.isHeld(i) ? 1 : Math.min(1, (double) (busy - threadBusyBefore[i]) / window);
            threadBusyBefore[i] = busy;
            slot.setBusyShare(slot.busyShare() + weight * (share - slot.busyShare()));
        }
    }

    private void balance(long window, long now) {
        for (int i = 0; i < load.length; i++) {
            long busy = workers.get(i).busyNanos();
            long nanos = Math.min(window, busy - busyBefore[i]);
            busyBefore[i] = busy;
            load[i] = (double) nanos / window;
            busyInImbalance[i] += nanos;
        }
        if (pick(BUSY, WIDE_GAP, now) >= 0) {
            imbalanceNanos += window;
            if (++imbalanceWindows < 2 || imbalanceNanos < LASTING_NANOS) {
                return;
            }
            Arrays.setAll(load, i -> (double) busyInImbalance[i] / imbalanceNanos);
            for (int next = pick(BUSY, WIDE_GAP, now); next >= 0; next = pick(BUSY / 2, NARROW_GAP, now)) {
                move(next, now);
            }
        }
        imbalanceNanos = 0;
        imbalanceWindows = 0;
        Arrays.fill(busyInImbalance, 0);
    }

    private void move(int worker, long now) {
        boolean soon = now - movedAt[worker] < 4 * stay[worker];
        stay[worker] = soon ? Math.min(MAX_STAY_NANOS, 2 * stay[worker]) : MIN_STAY_NANOS;
        movedAt[worker] = now;
        group.requestMove(workers.get(worker), target);
    }

    /** Returns the worker whose move would help most, and sets {@link #target}; or returns -1. */
    private int pick(double leastLoad, double leastGap, long now) {
        Arrays.fill(threadLoad, 0);
        Arrays.fill(hottest, -1);
        for (int i = 0; i < load.length; i++) {
            int thread = workers.get(i).seat().nextThread();
            threadLoad[thread] += load[i];
            if (hottest[thread] < 0 || load[i] > load[hottest[thread]]) {
                hottest[thread] = i;
            }
        }
        int lightestBroadcast = lightest(0, layout.broadcastThreads());
        int lightestOther = lightest(layout.broadcastThreads(), layout.threads());
        int best = -1;
        for (int i = 0; i < load.length; i++) {
            int from = workers.get(i).seat().nextThread();
            int to = from < layout.broadcastThreads() ? lightestBroadcast : lightestOther;
            double gap = to < 0 ? 0 : threadLoad[from] - threadLoad[to];
            if (threadLoad[from] >= leastLoad
                    && gap >= leastGap
                    && i != hottest[from]
                    && load[i] > (best < 0 ? 0 : load[best])
                    && load[i] <= MOST_OF_GAP * gap
                    && now - movedAt[i] >= stay[i]) {
                best = i;
                target = to;
            }
        }
        return best;
    }

    private int lightest(int from, int to) {
        int lightest = -1;
        for (int thread = from; thread < to; thread++) {
            if (!placement.isHeld(thread) && (lightest < 0 || threadLoad[thread] < threadLoad[lightest])) {
                lightest = thread;
            }
        }
        return lightest;
    }
}
