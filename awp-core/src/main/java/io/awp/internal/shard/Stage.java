package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.Key;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.ring.RingNotes;
import io.awp.internal.ring.Trailer;
import io.awp.internal.routing.InternedKey;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * One shard's part of a {@link PoolBatch}: records laid out as in a ring, and the claim on the last of them. They enter the
 * ring with one reservation and one copy. As in a {@link UnitClaim}, the first record's word is stored last, which shows
 * them all at once.
 */
final class Stage extends RingClaim {
    private static final int USUAL_BYTES = 8 * 1024;

    private static final int NONE = -1;

    // These are longs so that they lie before the padding.
    /** Where the next record goes. */
    private long end;

    /** A payload of the plain shape must end by here. It is 0 until the open batch has used this stage. */
    private long plainLimit;

    /** The bytes of all earlier sends. It stands in for the ring's position in picking the frames to time. */
    private long sent;

    /** The record that is to be timed, if any. */
    private long timedAt = NONE;

    private final boolean plain;
    private final int timedBelow;
    private boolean inUse;

    /** The shard's count of retirements before any staged key was seen to be live, or {@link #NONE} if one was not. */
    private long retirements;

    private final PoolBatch batch;
    private final Publication publication;
    private final int capacity;

    /** Why the shard has refused frames of this batch. It then gets none of the later ones, which would overtake those. */
    private @Nullable RuntimeException refusal;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    /** Makes a stage with room for a record of the given span, in place of one that is empty. */
    Stage(PoolBatch batch, Publication publication, int span, @Nullable Stage smaller) {
        super(regionFor(capacityFor(publication, span)));
        this.plain = publication.isPlain();
        this.timedBelow = publication.timedBelow();
        this.batch = batch;
        this.publication = publication;
        this.capacity = capacityFor(publication, span);
        this.refusal = smaller == null ? null : smaller.refusal;
    }

    private static int capacityFor(Publication publication, int span) {
        int wanted = Math.max(USUAL_BYTES, BitUtil.findNextPositivePowerOfTwo(span));
        return Math.min(wanted, Header.span(publication.shape(publication.maxPayload())));
    }

    private static Region regionFor(int capacity) {
        return Region.allocate(BitUtil.findNextPositivePowerOfTwo(capacity), capacity);
    }

    int capacity() {
        return capacity;
    }

    boolean isInUse() {
        return inUse;
    }

    /** Prepares for a frame of a key. */
    void use(InternedKey key) {
        if (end == 0) {
            retirements = publication.shard().retirements();
        }
        retirements = key.isRetired() ? NONE : retirements;
        inUse = true;
        plainLimit = plain ? Math.min(capacity - Header.PAYLOAD_OFFSET, publication.maxPayload()) : 0;
    }

    /** A quick test for room. It may say no where {@link #hasRoom} says yes. */
    boolean takesPlainly(int payloadLength) {
        return end + Integer.toUnsignedLong(payloadLength) < plainLimit;
    }

    /** It throws if no frame may have this length. */
    boolean hasRoom(int payloadLength) {
        return Header.span(publication.shape(payloadLength)) <= capacity - end;
    }

    /** Adds a frame, from a source that {@link Region#putPayload} takes. */
    void add(int keyId, Object source, int offset, int payloadLength, int flags) {
        int recordShape = putHeader(keyId, payloadLength, flags);
        region.putPayload(end, source, offset, payloadLength);
        keep(recordShape);
    }

    Claim open(int keyId, int payloadLength) {
        begin(end, putHeader(keyId, payloadLength, 0), payloadLength);
        return this;
    }

    private int putHeader(int keyId, int payloadLength, int flags) {
        int recordShape = plain ? Header.shape(payloadLength) : publication.shape(payloadLength);
        region.putHeader(end, Header.word(recordShape, Header.FRAME, payloadLength), keyId, flags);
        if (!plain) {
            region.putStamp(end, recordShape, publication.stamp());
        }
        return recordShape;
    }

    private void keep(int recordShape) {
        if (RingNotes.isTimed(sent + end, timedBelow)) {
            timedAt = end;
        }
        end += Header.span(recordShape);
    }

    @Override
    protected void publish(long word) {
        if (Header.isAccepted(word)) {
            if (Header.length(word) != length) {
                storeWord(word);
            }
            keep(shape);
        }
        length = ENDED;
        batch.claimEnded();
    }

    /** Ends the stage's part in the open batch. */
    void finish() {
        close();
        send();
        inUse = false;
        refusal = null;
    }

    /** Sends the staged records, and hands those that are refused back to the batch. */
    void send() {
        int bytes = (int) end;
        sent += bytes;
        end = 0;
        plainLimit = 0;
        boolean anyRetired = false;
        if (bytes > 0 && refusal == null) {
            Shard shard = publication.shard();
            try {
                anyRetired = copyToRing(bytes);
            } catch (RejectedException | IllegalStateException e) {
                refusal = e;
            } catch (StackOverflowError e) {
                shard.fault = e;
                throw e;
            }
        }
        timedAt = NONE;
        if (anyRetired || refusal != null) {
            handBack(bytes);
        }
    }

    /** Returns whether it aborted any record because its key is retired. */
    private boolean copyToRing(int bytes) {
        long start = publication.reserve(bytes, Publication.FOREVER);
        ShardRing ring = publication.ringAt(start);
        ring.region().putHeader(start, Header.word(bytes, Header.OPEN, 0), 0, 0);
        int offset = ring.region().offset(start);
        int untilWrap = ring.capacity() - offset;
        // The count must be read after the reservation: see KeyTable.
        boolean anyRetired = publication.shard().retirements() != retirements && abortRetired(bytes);
        for (int at = 0; !plain && at < bytes; at += Header.span(region.word(at))) {
            region.publish(at, publication.annotate(region, at, ring, start + at, region.word(at), Trailer.OUTSIDE));
        }
        if (plain && timedAt != NONE) {
            region.publish(timedAt, publication.time(ring, start + timedAt, region.word(timedAt)));
        }
        int beforeWrap = bytes <= untilWrap ? bytes : 0;
        while (beforeWrap < Math.min(bytes, untilWrap)) {
            beforeWrap += Header.span(region.word(beforeWrap));
        }
        // A record that starts before the ring's end runs on into the slack, and the later ones go to the ring's start.
        region.copyTo(Long.BYTES, ring.region(), offset + Long.BYTES, beforeWrap - Long.BYTES);
        if (beforeWrap < bytes) {
            region.copyTo(beforeWrap, ring.region(), beforeWrap - untilWrap, bytes - beforeWrap);
        }
        publication.commitAll(ring, start, region.word(0), bytes);
        return anyRetired;
    }

    private boolean abortRetired(int bytes) {
        boolean any = false;
        for (int at = 0; at < bytes; at += Header.span(region.word(at))) {
            if (batch.keyOf(region.keyId(at)).isRetired()) {
                region.publish(at, region.word(at) - Header.FRAME + Header.ABORTED);
                any = true;
            }
        }
        return any;
    }

    private void handBack(int bytes) {
        for (int at = 0; at < bytes; at += Header.span(region.word(at))) {
            long word = region.word(at);
            Key key = batch.keyOf(region.keyId(at));
            if (refusal != null || !Header.isAccepted(word)) {
                batch.refuse(region, at, word, key, refusal != null ? refusal : new RetiredKeyException(key));
            }
        }
    }
}
