package io.awp.internal.shard;

import io.awp.Key;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import org.jspecify.annotations.Nullable;

/** Copies frames out of memory that is about to be reused. The copies share chunks, which the garbage collector frees. */
public final class FrameCopies {
    private static final int CHUNK_BYTES = 16 * 1024;

    private Region chunk = Region.EMPTY;
    private int used;
    private int capacity;

    /** Returns a view of a copy of a record, which stays valid. */
    public FrameView copy(Region from, long position, long word, long sequence, Key key, @Nullable Runnable task) {
        int at = allocate(Header.span(word));
        chunk.buffer().put(at, from.buffer(), from.offset(position), Header.span(word));
        return FrameView.fixed(chunk, at, word, sequence, key, task);
    }

    /** Returns a view of a frame that has never been in a ring, and so has no sequence. */
    public FrameView of(Key key, byte[] payload, int flags) {
        long word = Header.word(Header.shape(payload.length), Header.FRAME, payload.length);
        int at = allocate(Header.span(word));
        chunk.putHeader(at, word, key.id(), flags);
        chunk.putPayload(at, payload, 0, payload.length);
        return FrameView.fixed(chunk, at, word, -1, key, null);
    }

    private int allocate(int span) {
        if (span > capacity - used) {
            capacity = Math.max(CHUNK_BYTES, span);
            chunk = span > CHUNK_BYTES ? Region.forOneRecord(span) : Region.allocate(CHUNK_BYTES, CHUNK_BYTES);
            used = 0;
        }
        used += span;
        return used - span;
    }
}
