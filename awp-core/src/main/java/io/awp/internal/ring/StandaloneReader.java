package io.awp.internal.ring;

import io.awp.FrameRing;
import io.awp.Payload;
import io.awp.internal.concurrent.SingleOwner;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads from a {@link StandaloneRing}. */
public final class StandaloneReader implements FrameRing.Reader {
    private final Place place;
    private final @Nullable SingleOwner owner;
    private boolean delivering;
    private boolean closed;

    /** A place in the ring, and the view of the record there. */
    static final class Place extends RingReader {
        @SuppressWarnings("unused")
        private long q0, q1, q2, q3, q4, q5, q6, q7;

        private final PayloadView view;

        Place(Ring ring) {
            super(ring);
            view = new PayloadView(ring.region());
        }
    }

    StandaloneReader(Place place, @Nullable SingleOwner owner) {
        this.place = place;
        this.owner = owner;
    }

    @Override
    public int drain(Consumer<? super Payload> handler, int limit) {
        Objects.requireNonNull(handler, "handler");
        if (limit < 0) {
            throw new IllegalArgumentException("limit is " + limit + ", but must be at least 0");
        }
        if (closed) {
            throw new IllegalStateException("this reader is closed");
        }
        if (owner != null) {
            owner.require();
        }
        if (place.view.isOpen()) {
            throw new IllegalStateException("a handler cannot drain the ring that called it");
        }
        int frames = 0;
        boolean took = false;
        try {
            while (frames < limit) {
                long word = place.peek();
                if (!Header.isReady(word)) {
                    break;
                }
                if (place.take(word)) {
                    took = true;
                    frames += deliver(word, handler);
                }
            }
        } finally {
            if (took) {
                place.release();
            }
        }
        return frames;
    }

    private int deliver(long word, Consumer<? super Payload> handler) {
        try {
            if (!Header.isAccepted(word)) {
                return 0;
            }
            place.view.begin(place.position(), word);
            delivering = true;
            handler.accept(place.view);
            return 1;
        } finally {
            delivering = false;
            place.view.end();
            place.finish(word);
            if (place.isReleaseDue()) {
                place.release();
            }
        }
    }

    @Override
    public void close() {
        if (delivering) {
            throw new IllegalStateException("a handler cannot close the reader that called it");
        }
        // Another handle of this thread may be in the middle of a drain, and then keeps the end.
        if (!closed && owner != null && !place.view.isOpen()) {
            owner.giveUp();
        }
        closed = true;
    }
}
