package io.awp.internal.ring;

import io.awp.internal.concurrent.Padded;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's place in a ring: {@link #peek}, {@link #take}, use the record, {@link #finish}, and now and then {@link
 * #release}. One thread at a time may use it.
 *
 * <p>A single reader keeps its position to itself, and publishes it now and then. Several readers go through the ring's
 * {@link SharedCursor}.
 */
public class RingReader extends Padded {
    private static final int MAX_UNRELEASED_BYTES = 16 * 1024;

    /** The position of the record that is peeked or taken. */
    private long position;

    /** The number of frames in this ring before that record. */
    private long frames;

    /** A single reader looks no further: one lap past the head, or where it stopped. */
    private long readUntil;

    /** The position at the last release. */
    private long released;

    /** The word of a shared ring's record that this reader has taken and not yet finished. */
    private long taken = Header.EMPTY;

    private Ring ring;
    private Region region;
    private int releaseBytes;
    private @Nullable SharedCursor shared;

    /** A record in this ring was given up on, so the head stays where it is for good. */
    private boolean headPinned;

    /** Makes a reader at the ring's cursor. */
    @SuppressWarnings("this-escape") // The method is final, and sets only this class's fields.
    protected RingReader(Ring ring) {
        moveTo(ring);
    }

    /** Goes on at the cursor of a ring. */
    protected final void moveTo(Ring next) {
        ring = next;
        region = next.region();
        releaseBytes = Math.min(MAX_UNRELEASED_BYTES, next.capacity() / 128);
        shared = next.sharedCursor();
        position = next.cursor();
        frames = next.framesTaken();
        headPinned = next.head() < position;
        readUntil = next.head() + next.capacity();
        released = position;
    }

    /** Returns the next record's commit word, which may not be {@linkplain Header#isReady ready}. */
    public final long peek() {
        if (shared != null) {
            return taken != Header.EMPTY ? taken : shared.peek(this);
        }
        return position < readUntil ? region.word(position) : Header.EMPTY;
    }

    /** Moves one of several readers to the record that it has peeked. */
    final void peekedAt(long cursor, long framesBefore) {
        position = cursor;
        frames = framesBefore;
    }

    /** Takes the ready record just peeked. Returns false if another reader was first. */
    public final boolean take(long word) {
        if (shared == null || taken != Header.EMPTY) {
            return true;
        }
        taken = shared.take(position, frames, word) ? word : Header.EMPTY;
        return taken != Header.EMPTY;
    }

    /** Whether it holds a record of a shared ring, which no other reader will get. */
    protected final boolean hasTaken() {
        return taken != Header.EMPTY;
    }

    /** Lets go of the record that was taken. */
    public final void finish(long word) {
        if (shared != null) {
            shared.markDone(position, word);
            taken = Header.EMPTY;
        }
        position += Header.span(word);
        frames += Header.isAccepted(word) ? 1 : 0;
    }

    /** Lets go of a single reader's frame, whose successor is at {@code next}. */
    protected final void finishFrame(long next) {
        position = next;
        frames++;
    }

    /** Where a single reader's run of records must end, for a release or at the end of the lap. */
    protected final long runEnd() {
        return Math.min(readUntil, released + releaseBytes);
    }

    public final boolean isReleaseDue() {
        return position >= released + releaseBytes;
    }

    protected final boolean hasUnreleased() {
        return position != released;
    }

    /** Tells other threads how far a single reader has come. */
    protected final void publishCursor() {
        if (shared == null) {
            ring.setCursor(position, frames);
        }
    }

    /** Gives finished records' space back to the producers. */
    public final void release() {
        released = position;
        publishCursor();
        if (shared != null) {
            shared.reclaim();
        } else if (!headPinned) {
            ring.reclaim(position, frames);
            readUntil = position + ring.capacity();
        }
    }

    /**
     * Steps over the record that was taken, which another thread may still use. It and all that follows it in the ring are
     * never reclaimed.
     */
    protected final void leaveBehind(long word) {
        release();
        headPinned = true;
        taken = Header.EMPTY;
        position += Header.span(word);
        frames += Header.isAccepted(word) ? 1 : 0;
        release();
    }

    /** Does the same for the unfinished record just peeked. Returns false if another reader has taken it. */
    public final boolean skip(int span) {
        long aborted = Header.word(span, Header.ABORTED, 0);
        boolean won = take(aborted);
        if (won) {
            leaveBehind(aborted);
        }
        return won;
    }

    /** Stops all readers at the position just peeked. Returns false if another has taken a record since. */
    public final boolean stop() {
        if (shared != null) {
            return shared.stop(position, frames);
        }
        release();
        headPinned = true;
        readUntil = position;
        return true;
    }

    public final Ring ring() {
        return ring;
    }

    public final boolean isShared() {
        return shared != null;
    }

    public final long position() {
        return position;
    }

    public final long frames() {
        return frames;
    }
}
