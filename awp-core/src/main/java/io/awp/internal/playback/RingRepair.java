package io.awp.internal.playback;

import io.awp.internal.ring.Header;
import io.awp.internal.ring.RingFooter;
import io.awp.internal.shard.ShardMemory;
import java.nio.ByteBuffer;

/**
 * Makes a ring that an earlier process has left fit to be used again, where it lies. Each step is one store, or is covered by the
 * ring's mark, and none changes which frames the ring holds. So a death on the way only means that it is done again.
 */
final class RingRepair {
    private RingRepair() {}

    static ShardMemory.EarlierRing reopen(RingRecovery.Lap lap) {
        ByteBuffer memory = lap.memory();
        long start = Math.min(lap.start(), lap.end());
        long tail = start;
        for (long position = start, word; position < lap.end(); position = lap.after(position, word)) {
            word = lap.word(position);
            if (word == Header.EMPTY) {
                continue;
            }
            // Its producers are dead, so what they had only reserved or opened will never be committed.
            for (; tail < position; tail += Header.CELL) {
                memory.putLong(lap.offset(tail), Header.word(Header.CELL, Header.ABORTED, 0));
            }
            boolean isFrame = Header.state(word) == Header.FRAME;
            memory.putLong(
                    lap.offset(position),
                    isFrame ? word & ~(Header.TIMED | Header.DONE) : Header.word(Header.span(word), Header.ABORTED, 0));
            tail = lap.after(position, word);
        }
        RingFooter.put(memory, RingFooter.MARK, start);
        for (long position = lap.head(); position < start; position += Long.BYTES) {
            memory.putLong(lap.offset(position), 0);
        }
        RingFooter.put(memory, RingFooter.HEAD, start);
        return new ShardMemory.EarlierRing(memory, start, tail);
    }
}
