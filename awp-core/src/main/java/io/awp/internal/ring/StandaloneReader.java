package io.awp.internal.ring;

import io.awp.FrameRing;
import io.awp.Payload;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads from a {@link StandaloneRing}. */
public final class StandaloneReader implements FrameRing.Reader {
    private final RingReader reader;
    private final @Nullable SoleUser soleUser;
    private final PayloadView view;
    private boolean closed;

    StandaloneReader(RingReader reader, @Nullable SoleUser soleUser) {
        this.reader = reader;
        this.soleUser = soleUser;
        this.view = new PayloadView(reader.ring()) {
            @SuppressWarnings("unused")
            private long q0, q1, q2, q3, q4, q5, q6, q7;
        };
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
        if (soleUser != null) {
            soleUser.require();
        }
        if (reader.isHolding()) {
            throw new IllegalStateException("a handler cannot drain the ring that called it");
        }
        int frames = 0;
        boolean took = false;
        try {
            while (frames < limit) {
                long word = reader.peek();
                if (!Header.isReady(word)) {
                    break;
                }
                if (reader.take(word)) {
                    took = true;
                    frames += deliver(word, handler);
                }
            }
        } finally {
            if (took) {
                reader.release();
            }
        }
        return frames;
    }

    private int deliver(long word, Consumer<? super Payload> handler) {
        try {
            if (!Header.isAccepted(word)) {
                return 0;
            }
            view.begin(reader.ring(), reader.position(), word);
            handler.accept(view);
            return 1;
        } finally {
            view.end();
            if (reader.finish()) {
                reader.release();
            }
        }
    }

    @Override
    public void close() {
        if (view.isOpen()) {
            throw new IllegalStateException("a handler cannot close the reader that called it");
        }
        // Another handle of this thread may be in the middle of a drain, and then keeps the end.
        if (!closed && soleUser != null && !reader.isHolding()) {
            soleUser.giveUp();
        }
        closed = true;
    }
}
