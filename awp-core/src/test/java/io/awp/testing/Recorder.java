package io.awp.testing;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import java.util.ArrayList;
import java.util.List;

/** A handler that checks each {@link Payloads} frame and remembers it. Any number of workers may share it. */
public final class Recorder implements FrameHandler {
    /** One handler call. The id is {@link Payloads#CORRUPT} if the bytes were wrong. */
    public record Delivery(long id, Key key, long sequence, int flags, Thread thread) {}

    private final List<Delivery> deliveries = new ArrayList<>();

    @Override
    public void onFrame(Frame frame) {
        var delivery = new Delivery(
                Payloads.idOf(frame), frame.key(), frame.sequence(), frame.flags(), Thread.currentThread());
        synchronized (this) {
            deliveries.add(delivery);
        }
    }

    /** Returns the calls so far, in order. */
    public synchronized List<Delivery> deliveries() {
        return List.copyOf(deliveries);
    }

    /** Returns the ids so far, in order. */
    public List<Long> ids() {
        return deliveries().stream().map(Delivery::id).toList();
    }

    /** Returns the number of calls so far. */
    public synchronized int count() {
        return deliveries.size();
    }

    /** Waits until this many frames in all have been recorded. */
    public void awaitCount(int frames) {
        Await.until(frames + " frames are handled", () -> count() >= frames);
    }
}
