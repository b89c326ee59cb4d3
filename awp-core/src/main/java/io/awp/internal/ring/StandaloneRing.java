package io.awp.internal.ring;

import io.awp.FrameRing;
import io.awp.RingMode;
import io.awp.Timing;
import java.io.Reader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link Ring} with no pool around it. */
public final class StandaloneRing implements FrameRing {
    private final Ring ring;
    private final @Nullable SoleUser soleWriter;
    private final @Nullable SoleUser soleReader;

    /** The place that all handles of a single-consumer ring share. */
    private final RingReader loneReader;

    public StandaloneRing(RingMode mode, int ringBytes) {
        ring = new Ring(Objects.requireNonNull(mode, "mode"), RingMemory.capacity(ringBytes), 0, Timing.OFF);
        loneReader = RingReader.of(ring);
        soleWriter = mode.isMultiProducer()
                ? null
                : new SoleUser("the writing end of this " + mode + " ring", "use MPSC or MPMC");
        soleReader = mode.isMultiConsumer()
                ? null
                : new SoleUser("the reading end of this " + mode + " ring", "use SPMC or MPMC");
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
        return new StandaloneWriter(ring, soleWriter);
    }

    @Override
    public Reader newReader() {
        return new StandaloneReader(soleReader == null ? RingReader.of(ring) : loneReader, soleReader);
    }
}
