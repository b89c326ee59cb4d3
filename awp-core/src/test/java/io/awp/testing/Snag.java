package io.awp.testing;

import io.awp.Frame;
import io.awp.FrameHandler;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A handler that holds the calls for chosen {@link Payloads} ids, deaf to interrupts, until it is released. Name it
 * after the pool in a try-with-resources, like a {@link Gate}.
 */
public final class Snag implements FrameHandler, AutoCloseable {
    /** What a held call found once it was released. */
    public record Outcome(long id, boolean interrupted, boolean abandoned) {}

    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final List<Thread> held = new CopyOnWriteArrayList<>();
    private final Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
    private final FrameHandler next;
    private final long[] ids;

    /** Makes a snag for these ids. Other frames go to the next handler; these do not. */
    public Snag(FrameHandler next, long... ids) {
        this.next = next;
        this.ids = ids.clone();
    }

    @Override
    public void onFrame(Frame frame) throws Exception {
        long id = Payloads.idOf(frame);
        for (long chosen : ids) {
            if (chosen == id) {
                hold();
                outcomes.add(
                        new Outcome(Payloads.idOf(frame), Thread.currentThread().isInterrupted(), frame.isAbandoned()));
                return;
            }
        }
        next.onFrame(frame);
    }

    /** Holds any other kind of call. An interrupt's flag is kept. */
    public void hold() {
        held.add(Thread.currentThread());
        released.join();
    }

    /** Waits until this many calls in all have been held, and returns the thread of the last of those. */
    public Thread awaitHeld(int calls) {
        Await.until(calls + " calls are held", () -> held.size() >= calls);
        return held.get(calls - 1);
    }

    /** Returns the outcomes so far. */
    public List<Outcome> outcomes() {
        return List.copyOf(outcomes);
    }

    /** Ends all holds, now and later. */
    public void release() {
        released.complete(true);
    }

    @Override
    public void close() {
        release();
    }
}
