package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Words;
import java.util.function.Supplier;

/** Running workers, one for each {@link Sink}, and the way to hand them frames. */
public interface Contender extends AutoCloseable {

    /** One producer thread's handle. Its methods wait for room if need be. */
    interface Sender {
        /** Writes the {@link Words} of a generated frame for a key's worker. */
        void send(int key, long stamp);

        /** Copies a recorded message to a key's worker. */
        void send(int key, byte[] message);

        /** Writes {@link Traffic#UNIT_FRAMES} generated frames, with consecutive stamps, in one reservation. */
        default void sendUnit(int key, long firstStamp) {
            throw new UnsupportedOperationException("this contender has no batch claim");
        }

        /** Starts a batch. Its frames may be held back until {@link #endBatch}. */
        default void beginBatch() {}

        default void endBatch() {}
    }

    /** Puts a contender together from its way to make senders and its way to stop. */
    static Contender of(Supplier<Sender> senders, Runnable stop) {
        return new Contender() {
            @Override
            public Sender newSender() {
                return senders.get();
            }

            @Override
            public void close() {
                stop.run();
            }
        };
    }

    /** Called once on each producer thread. */
    Sender newSender();

    /** Stops and joins the workers, which have handled every frame. */
    @Override
    void close();
}
