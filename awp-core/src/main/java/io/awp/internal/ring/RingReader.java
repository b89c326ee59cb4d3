package io.awp.internal.ring;

/**
 * One consumer's place in a ring: {@link #peek}, {@link #take}, use the record, {@link #finish}, and now and then
 * {@link #release}. One thread at a time may use it.
 */
public abstract sealed class RingReader extends Padded permits LoneReader, SharedReader {
    private static final int MAX_UNRELEASED_BYTES = 16 * 1024;

    Ring ring;

    /** The record that is peeked or held. */
    long position;

    /** The number of frames in this ring before that record. */
    long frames;

    /** The held record's commit word, or empty. */
    long held;

    /** Where enough will have piled up for the next release. */
    private long releaseAt;

    RingReader(Ring ring) {
        this.ring = ring;
    }

    public static RingReader of(Ring ring) {
        RingReader reader = ring.isMultiConsumer() ? new SharedReader(ring) : new LoneReader(ring);
        reader.moveTo(ring);
        return reader;
    }

    /** Goes on in another ring, which no lone reader has read before. */
    public void moveTo(Ring next) {
        ring = next;
        position = next.start();
        frames = 0;
        scheduleRelease();
    }

    /** Returns the next record's commit word, which may not be {@linkplain Header#isReady ready}. */
    public abstract long peek();

    /** Takes the ready record just peeked. Returns false if another reader was first. */
    public abstract boolean take(long word);

    /** Lets go of the held record. Returns whether enough has piled up to {@link #release} it. */
    public boolean finish() {
        stepOver();
        return position >= releaseAt;
    }

    /** Steps over the held record, if any, and leaves it and all that follows it unreclaimed for good. */
    public void abandon() {
        stepOver();
    }

    private void stepOver() {
        long word = held;
        held = Header.EMPTY;
        position += Header.span(word);
        if (Header.isAccepted(word)) {
            frames++;
        }
    }

    /** Gives finished records' space back to the producers. */
    public final void release() {
        scheduleRelease();
        reclaim();
    }

    abstract void reclaim();

    private void scheduleRelease() {
        releaseAt = position + Math.min(MAX_UNRELEASED_BYTES, ring.capacity() / 64);
    }

    /** Stops all readers at the position just peeked. Returns false if another has taken a record since. */
    public abstract boolean end();

    public final Ring ring() {
        return ring;
    }

    public final long position() {
        return position;
    }

    public final long frames() {
        return frames;
    }

    public final long held() {
        return held;
    }

    public final boolean isHolding() {
        return held != Header.EMPTY;
    }
}
