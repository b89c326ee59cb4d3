package io.awp.internal.dispatch;

import org.jspecify.annotations.Nullable;

/** A thread's index in its pool, which has a CPU and a load. A restart or a rescue puts a new thread in it. */
public final class ThreadSlot {
    private final int index;

    // These change under the group's lock.
    private volatile @Nullable EventLoop loop;
    private long earlierBusyNanos;

    private volatile double busyShare;

    ThreadSlot(int index) {
        this.index = index;
    }

    /** Changes the loop, and keeps the old one's busy time. */
    void setLoop(@Nullable EventLoop next) {
        earlierBusyNanos = busyNanos();
        loop = next;
    }

    long busyNanos() {
        EventLoop current = loop;
        return earlierBusyNanos + (current == null ? 0 : current.busyNanos());
    }

    public int index() {
        return index;
    }

    public @Nullable EventLoop loop() {
        return loop;
    }

    /** The part of the last second or so in which it was busy, as the supervisor measured it. */
    public double busyShare() {
        return busyShare;
    }

    public void setBusyShare(double share) {
        busyShare = share;
    }
}
