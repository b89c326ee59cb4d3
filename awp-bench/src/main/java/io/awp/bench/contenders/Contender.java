package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Words;

/** Running workers, one for each {@link Sink}, and the way to hand them frames. */
public interface Contender extends AutoCloseable {

    /** One producer thread's handle. */
    interface Sender {
        /** Writes the {@link Words} of frame {@code n} for a key's worker, waiting for room if need be. */
        void send(int key, long n, int words);
    }

    Sender newSender();

    /** Stops and joins the workers, which have handled every frame. */
    @Override
    void close();
}
