package io.awp.internal.ring;

import io.awp.FrameRing;
import io.awp.RingMode;
import io.awp.Timing;
import io.awp.internal.concurrent.SingleOwner;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link Ring} with no pool around it. */
public final class StandaloneRing implements FrameRing {
    private final Ring ring;
    private final @Nullable SingleOwner writer;
    private final @Nullable SingleOwner reader;

    /** The place that all handles of a single-consumer ring share. */
    private final StandaloneReader.Place singlePlace;

    public StandaloneRing(RingMode mode, int ringBytes) {
        Objects.requireNonNull(mode, "mode");
        int capacity = RingMemory.capacity(ringBytes);
        ring = new Ring(mode, RingMemory.allocate(capacity), capacity, 0, Timing.OFF);
        singlePlace = new StandaloneReader.Place(ring);
        writer = mode.isMultiProducer()
                ? null
                : new SingleOwner("the writing end of this " + mode + " ring", "use MPSC or MPMC", null);
        reader = mode.isMultiConsumer()
                ? null
                : new SingleOwner("the reading end of this " + mode + " ring", "use SPMC or MPMC", null);
    }

    @Override
    public int ringBytes() {
        return ring.capacity();
    }

    @Override
    public int maxPayloadBytes() {
        return RingMemory.maxPayload(ring.capacity());
    }

    @Override
    public long depthBytes() {
        return ring.depthBytes();
    }

    @Override
    public Writer newWriter() {
        return new StandaloneWriter(ring, writer);
    }

    @Override
    public Reader newReader() {
        return new StandaloneReader(reader == null ? new StandaloneReader.Place(ring) : singlePlace, reader);
    }
}
