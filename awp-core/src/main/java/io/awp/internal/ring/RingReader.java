package io.awp.internal.ring;

import org.jspecify.annotations.Nullable;

/**
 * One consumer's place in a ring, and its view of the record there: {@link #peek}, {@link #take}, use the record, {@link
 * #finish}, and now and then {@link #release}. One thread at a time may use it.
 *
 * <p>A single reader keeps its position to itself, and publishes it with each release. Several readers go through the
 * ring's {@link SharedCursor}.
 */
public abstract class RingReader extends PayloadView {
    private static final int MAX_UNRELEASED_BYTES = 16 * 1024;

    /** The position of the record that is peeked or taken. */
    long position;

    /** The number of frames in this ring before that record. */
    long frames;

    /** A single reader looks no further: one lap past the head, or where it stopped. */
    private long readUntil;

    /** Where enough will have piled up for the next release. */
    private long releaseAt;

    private int mask;
    private @Nullable SharedCursor shared;

    /** A record in this ring was given up on, so the head stays where it is for good. */
    private boolean headPinned;

    /** Makes a reader at the ring's cursor. Any earlier single reader must have released or abandoned its place. */
    @SuppressWarnings("this-escape") // The method is final, and sets only this class's fields.
    protected RingReader(Ring ring) {
        super(ring);
        moveTo(ring);
    }

    /** Goes on at the cursor of a ring. */
    public final void moveTo(Ring next) {
        pointAt(next);
        mask = next.capacity() - 1;
        shared = next.sharedCursor();
        position = next.cursor();
        frames = next.framesTaken();
        headPinned = next.head() < position;
        readUntil = next.head() + next.capacity();
        scheduleRelease();
    }

    /** Lets go of the ring for good, so that whoever keeps this reader does not keep the ring's memory. */
    public final void retire() {
        end();
        forgetViews();
        moveTo(Ring.EMPTY);
    }

    /** Returns the next record's commit word, which may not be {@linkplain Header#isReady ready}. */
    public final long peek() {
        if (shared != null) {
            return shared.peek(this);
        }
        return position < readUntil ? wordAt(offset(position)) : Header.EMPTY;
    }

    /** Takes the ready record just peeked. Returns false if another reader was first. */
    public final boolean take(long word) {
        return shared == null || shared.take(position, frames, word);
    }

    /** Lets go of the record that was taken. */
    public final void finish(long word) {
        if (shared != null) {
            shared.markDone(position, word);
        }
        position += Header.span(word);
        frames += Header.isAccepted(word) ? 1 : 0;
    }

    /** Lets go of a single reader's frame, with no checks. */
    protected final void finishFrame(long next) {
        position = next;
        frames++;
    }

    /** Where a single reader's run of records must end, for a release or at the end of the lap. */
    protected final long runEnd() {
        return Math.min(readUntil, releaseAt);
    }

    public final boolean isReleaseDue() {
        return position >= releaseAt;
    }

    /** Gives finished records' space back to the producers. */
    public final void release() {
        scheduleRelease();
        if (shared != null) {
            shared.reclaim();
            return;
        }
        ring.setCursor(position, frames);
        if (!headPinned) {
            ring.reclaim(position, frames);
            readUntil = position + mask + 1;
        }
    }

    private void scheduleRelease() {
        releaseAt = position + Math.min(MAX_UNRELEASED_BYTES, (mask + 1) / 64);
    }

    /**
     * Publishes this reader's place for its successor. If the view is open, its record and all that follows it in the ring
     * are never reclaimed, and the view stays valid.
     */
    public final void abandon() {
        release();
        if (isOpen() && shared == null) {
            ring.setCursor(position + Header.span(commitWord()), frames + 1);
        }
    }

    /**
     * Steps over the unfinished record just peeked, whose producer may still write to it. It and all that follows it in
     * the ring are never reclaimed. Returns false if another reader has taken it.
     */
    public final boolean skip(int span) {
        if (!take(Header.word(span, Header.ABORTED, 0))) {
            return false;
        }
        position += span;
        headPinned = true;
        release();
        return true;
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

    protected final int offset(long at) {
        return Ring.offset(at, mask);
    }

    protected final long wordAt(int offset) {
        return Ring.word(buffer, offset);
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
