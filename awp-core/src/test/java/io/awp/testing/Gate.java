package io.awp.testing;

import io.awp.Frame;
import io.awp.FrameHandler;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A handler that holds each call, deaf to interrupts, until the test lets it through to another handler. Name it after
 * the pool in a try-with-resources, so that it opens before the pool drains, even if the test fails.
 */
public final class Gate implements FrameHandler, AutoCloseable {
    private final Semaphore permits = new Semaphore(0);
    private final AtomicInteger arrivals = new AtomicInteger();
    private final FrameHandler next;
    private volatile boolean open;

    /** Makes a shut gate in front of a handler's {@code onFrame}. */
    public Gate(FrameHandler next) {
        this.next = next;
    }

    @Override
    public void onFrame(Frame frame) throws Exception {
        arrivals.incrementAndGet();
        if (!open) {
            permits.acquireUninterruptibly();
        }
        next.onFrame(frame);
    }

    /** Waits until this many calls in all have reached the gate. */
    public void awaitArrivals(int calls) {
        Await.until(calls + " calls reach the gate", () -> arrivals.get() >= calls);
    }

    /** Lets this many more calls through. */
    public void allow(int calls) {
        permits.release(calls);
    }

    /** Lets all calls through from now on. */
    public synchronized void open() {
        if (!open) {
            open = true;
            permits.release(Integer.MAX_VALUE / 2);
        }
    }

    @Override
    public void close() {
        open();
    }
}
