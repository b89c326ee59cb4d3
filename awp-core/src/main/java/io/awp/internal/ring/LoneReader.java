package io.awp.internal.ring;

/** A ring's only reader. It keeps its position to itself, and publishes it with each release. */
final class LoneReader extends RingReader {
    /** One lap past the head, or where it ended. */
    private long limit;

    /** A record here was abandoned, so the head stays where it is for good. */
    private boolean headPinned;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    LoneReader(Ring ring) {
        super(ring);
    }

    @Override
    public void moveTo(Ring next) {
        super.moveTo(next);
        limit = position + next.capacity();
        headPinned = false;
    }

    @Override
    public long peek() {
        return position < limit ? ring.word(position) : Header.EMPTY;
    }

    @Override
    public boolean take(long word) {
        held = word;
        return true;
    }

    @Override
    public void abandon() {
        super.abandon();
        headPinned = true;
        publishCursor();
    }

    @Override
    void reclaim() {
        publishCursor();
        if (!headPinned) {
            ring.reclaim(position, frames);
            limit = position + ring.capacity();
        }
    }

    private void publishCursor() {
        ring.cursor.setRelease(Ring.bookmark(position, frames));
    }

    @Override
    public boolean end() {
        limit = position;
        return true;
    }
}
