package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.Key;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import io.awp.internal.ring.RingClaim;
import java.nio.ByteBuffer;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * One shard's part of a {@link PoolBatch}: records laid out as in a ring, and the claim on the last of them. They enter the
 * ring with one reservation and one copy. As in a {@link UnitClaim}, the first record's word is stored last, which shows
 * them all at once.
 */
final class Stage extends RingClaim {
    private static final int USUAL_BYTES = 8 * 1024;

    /** Where the next record goes. */
    private int end;

    /** Records must end by here. It is 0 until the open batch has used this stage. */
    private int limit;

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
        return limit > 0;
    }

    void use() {
        limit = capacity;
    }

    /** It throws if no frame may have this length. */
    boolean hasRoom(int payloadLength) {
        return Header.span(publication.shape(payloadLength)) <= limit - end;
    }

    /** Adds a frame, from a source that {@link Region#putPayload} takes. */
    void add(int keyId, Object source, int offset, int payloadLength, int flags) {
        int recordShape = putHeader(keyId, payloadLength, flags);
        region.putPayload(end, source, offset, payloadLength);
        end += Header.span(recordShape);
    }

    Claim open(int keyId, int payloadLength) {
        begin(end, putHeader(keyId, payloadLength, 0), payloadLength);
        return this;
    }

    private int putHeader(int keyId, int payloadLength, int flags) {
        int recordShape = publication.shape(payloadLength);
        region.putHeader(end, Header.word(recordShape, Header.FRAME, payloadLength), keyId, flags);
        region.putStamp(end, recordShape, publication.stamp());
        return recordShape;
    }

    @Override
    protected void publish(long word) {
        if (Header.isAccepted(word)) {
            if (Header.length(word) != length) {
                region.publish(position, word);
            }
            end += Header.span(word);
        }
        length = ENDED;
        batch.claimEnded();
    }

    /** Ends the stage's part in the open batch. */
    void finish() {
        close();
        send();
        limit = 0;
        refusal = null;
    }

    /** Sends the staged records, and hands those that are refused back to the batch. */
    void send() {
        int bytes = end;
        end = 0;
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
        int beforeWrap = bytes;
        boolean anyRetired = false;
        for (int at = 0, next; at < bytes; at = next) {
            long word = region.word(at);
            next = at + Header.span(word);
            // This must come after the reservation: see KeyTable.
            boolean retired = batch.keyOf(region.keyId(at)).isRetired();
            long sent = retired ? word - Header.FRAME + Header.ABORTED : publication.sample(ring, start + at, word);
            if (sent != word) {
                region.publish(at, sent);
                anyRetired |= retired;
            }
            if (at < untilWrap) {
                beforeWrap = next;
            }
        }
        // A record that starts before the ring's end runs on into the slack, and the later ones go to the ring's start.
        ByteBuffer target = ring.region().buffer();
        target.put(offset + Long.BYTES, region.buffer(), Long.BYTES, beforeWrap - Long.BYTES);
        if (beforeWrap < bytes) {
            target.put(beforeWrap - untilWrap, region.buffer(), beforeWrap, bytes - beforeWrap);
        }
        publication.commitAll(ring, start, region.word(0), bytes);
        return anyRetired;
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
