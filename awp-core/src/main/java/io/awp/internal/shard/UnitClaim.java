package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.internal.ring.Header;

/**
 * A claim on several frames of one key. It is reserved and opened as one long record, and to all others it stays that
 * until its commit. The later frames' words are written inside it; the commit then stores the first frame's, with its own
 * short span, which shows them all at once.
 */
final class UnitClaim extends PoolClaim {
    // These describe the long record.
    private long start;
    private int span;
    private long stamp;
    private int keyId;

    private long firstWord;

    UnitClaim(Lease lease, Publication publication, ShardRing ring) {
        super(lease, publication, ring);
    }

    /** Returns the shape of a record that spans so many frames. */
    static int shapeOf(Publication publication, int frames, int length) {
        int frameShape = publication.shape(length);
        long span = (long) frames * Header.span(frameShape);
        if (frames < 1 || span > publication.maxPayload()) {
            throw new IllegalArgumentException("a unit of " + frames + " frames of " + length + " bytes takes " + span
                    + " bytes, but must have a frame and take at most " + publication.maxPayload()
                    + " (ringBytes / 4)");
        }
        return frameShape - Header.span(frameShape) + (int) span;
    }

    /** Opens on the first frame of a long record that has just been marked open. */
    void beginUnit(long at, int unitShape, int frameLength) {
        start = at;
        span = Header.span(unitShape);
        keyId = region.keyId(at);
        stamp = Header.isStamped(unitShape) ? region.buffer().getLong(region.offset(at) + span - Long.BYTES) : 0;
        begin(at, publication.shape(frameLength), frameLength);
    }

    @Override
    public Claim next(int payloadLength) {
        long word = endFrame(payloadLength);
        long next = position + Header.span(shape);
        if (next == start + span) {
            throw new IllegalStateException(
                    "the unit has no more frames: all " + span / Header.span(shape) + " are begun");
        }
        store(word);
        begin(next, shape, length);
        region.putHeader(next, Header.word(shape, Header.OPEN, 0), keyId, 0);
        return this;
    }

    /** Stores the word of the frame being written, or keeps it if that is the first. */
    private void store(long word) {
        region.putStamp(position, shape, stamp);
        long sampled = publication.sample(ring, position, word);
        if (position == start) {
            firstWord = sampled;
        } else {
            region.publish(position, sampled);
        }
    }

    @Override
    protected void publish(long word) {
        if (!Header.isAccepted(word)) {
            begin(start, shape, length);
            end(Header.word(span, Header.ABORTED, 0), span);
            return;
        }
        store(word);
        long unused = position + Header.span(shape);
        if (unused < start + span) {
            region.publish(unused, Header.word((int) (start + span - unused), Header.ABORTED, 0));
        }
        begin(start, shape, length);
        end(firstWord, span);
    }

    @Override
    long start() {
        return start;
    }
}
