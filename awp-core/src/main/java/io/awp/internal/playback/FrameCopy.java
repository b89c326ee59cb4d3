package io.awp.internal.playback;

import io.awp.Key;
import io.awp.internal.recording.Records;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.shard.FrameView;
import org.agrona.BitUtil;

/** Room for one frame of a journal, laid out as in a ring, so that a handler sees it through the usual view. */
public final class FrameCopy {
    private Region room = Region.forOneRecord(0);
    private FrameView view = new FrameView(room, null);

    /** Copies the frame that a cursor is at, and opens the one reused view on it. The frame before it is overwritten. */
    FrameView show(JournalCursor cursor) {
        RecordFile record = cursor.record();
        Key key = cursor.key();
        boolean stamped = record.detail() == Records.STAMPED;
        int payloadAt = Integer.BYTES + (stamped ? Long.BYTES : 0);
        int length = record.bodyBytes() - payloadAt;
        record.require(length >= 0 && length <= RingMemory.MAX_PAYLOAD, "no frame can have this length");
        long word = Header.word(Header.shape(length, stamped, Header.CELL), Header.FRAME, length);
        if (room.maxPayload() < Header.span(word)) {
            room = Region.forOneRecord(BitUtil.findNextPositivePowerOfTwo(Header.span(word)));
            view = new FrameView(room, null);
        }
        room.putHeader(0, word, key.id(), record.bodyInt(0));
        room.putStamp(0, word, stamped ? record.bodyLong(Integer.BYTES) : 0);
        record.copyBody(payloadAt, room.buffer(), Header.PAYLOAD_OFFSET, length);
        view.open(0, word, record.value(), key, null);
        return view;
    }
}
