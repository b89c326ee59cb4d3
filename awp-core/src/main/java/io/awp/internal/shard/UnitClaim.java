package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.internal.ring.Header;

/**
 * A claim on several frames of one key. It is reserved and opened as one long record, and to all others it stays that until
 * its commit. The later frames' words are written inside it; the commit then stores the first frame's, with its own short
 * span, which shows them all at once.
 */
final class UnitClaim extends PoolClaim {
    /** The span of the long record. */
    private int span;

    private int frameSpan;

    /** How far the frame being written is from the first. */
    private int advanced;

    private long firstWord;
    private long keyId;
    private long stamp;

    UnitClaim(PoolProducer producer, ShardPublisher publisher, ShardRing ring) {
        super(producer, publisher, ring);
    }

    /** Returns the payload length of a record that spans so many frames. */
    static int reservedLength(ShardPublisher publisher, int frames, int length) {
        long span = (long) frames * Header.span(publisher.shape(length));
        if (frames < 1 || span > publisher.maxPayload) {
            throw new IllegalArgumentException("a unit of " + frames + " frames of " + length + " bytes takes " + span
                    + " bytes, but must have a frame and take at most " + publisher.maxPayload + " (ringBytes / 4)");
        }
        return (int) span - Header.PAYLOAD_OFFSET - (publisher.timestamps ? Long.BYTES : 0);
    }

    /** Turns the long record, which has just been opened, into its first frame. */
    void split(int id, int frameLength) {
        int whole = Header.span(shape(length));
        frameSpan = Header.span(shape(frameLength));
        span = whole;
        length = frameLength;
        advanced = 0;
        keyId = id;
    }

    @Override
    public Claim next(int payloadLength) {
        long word = endFrame(payloadLength);
        if (advanced + frameSpan == span) {
            throw new IllegalStateException("the unit has no more frames: all " + span / frameSpan + " are begun");
        }
        store(word);
        int offset = ring.offset(position + advanced + frameSpan);
        buffer.putLong(offset + Header.KEY_OFFSET, keyId);
        advanced += frameSpan;
        base = offset + Header.PAYLOAD_OFFSET;
        return this;
    }

    /** Stores the word of the frame being written, or keeps it if that is the first. */
    private void store(long word) {
        if (Header.isStamped(word)) {
            if (advanced == 0) {
                stamp = buffer.getLong(ring.offset(position) + span - Long.BYTES);
            }
            buffer.putLong(base - Header.PAYLOAD_OFFSET + Header.stampOffset(word), stamp);
        }
        long stored = withTime(position + advanced, word);
        if (advanced == 0) {
            firstWord = stored;
        } else {
            buffer.putLong(base - Header.PAYLOAD_OFFSET, stored);
        }
    }

    @Override
    protected void publish(long word) {

        if (!Header.isAccepted(word)) {
            end(ring.offset(position), Header.word(span, Header.ABORTED, 0), span);
            return;
        }
        store(word);
        int used = advanced + frameSpan;
        if (used < span) {
            buffer.putLong(ring.offset(position + used), Header.word(span - used, Header.ABORTED, 0));
        }
        end(ring.offset(position), firstWord, span);
    }
}
