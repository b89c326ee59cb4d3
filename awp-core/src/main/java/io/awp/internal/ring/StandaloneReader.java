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

    /** A reader with nothing added but padding. */
    static final class Place extends RingReader {
        @SuppressWarnings("unused")
        private long q0, q1, q2, q3, q4, q5, q6, q7;

        Place(Ring ring) {
            super(ring);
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
        if (place.isOpen()) {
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
            place.begin(place.offset(place.position()), word);
            delivering = true;
            handler.accept(place);
            return 1;
        } finally {
            delivering = false;
            place.end();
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
        if (!closed && owner != null && !place.isOpen()) {
            owner.giveUp();
        }
        closed = true;
    }
}
