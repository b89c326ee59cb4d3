package io.awp.internal.playback;

import io.awp.Key;
import io.awp.internal.recording.Records;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.worker.DetachedFrame;
import java.nio.ByteBuffer;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/** Room for one frame of a journal, laid out as in a ring, so that a handler sees it through the usual view. */
final class FrameCopy {
    private @Nullable Ring room;

    /** Copies the frame that a cursor is at, and opens a view on it. The frame before it is overwritten. */
    void show(JournalCursor cursor, DetachedFrame view) {
        RecordFile record = cursor.record();
        Key key = cursor.key();
        boolean stamped = record.detail() == Records.STAMPED;
        int payloadAt = Integer.BYTES + (stamped ? Long.BYTES : 0);
        int length = record.bodyBytes() - payloadAt;
        record.require(length >= 0 && length <= RingMemory.MAX_PAYLOAD, "no frame can have this length");
        long word = Header.word(Header.shape(length, stamped), Header.FRAME, length);
        Ring ring = roomFor(Header.span(word));
        ByteBuffer bytes = ring.buffer();
        bytes.putLong(0, word).putLong(Header.KEY_OFFSET, Header.keyAndFlags(key.id(), record.bodyInt(0)));
        if (stamped) {
            bytes.putLong(Header.stampOffset(word), record.bodyLong(Integer.BYTES));
        }
        record.copyBody(payloadAt, bytes, Header.PAYLOAD_OFFSET, length);
        view.open(ring, 0, word, record.value(), key, null);
    }

    private Ring roomFor(int span) {
        if (room == null || room.capacity() < span) {
            int capacity = BitUtil.findNextPositivePowerOfTwo(span);
            room = Ring.over(RingMemory.allocate(capacity), capacity);
        }
        return room;
    }
}
