package io.awp.internal.playback;

import io.awp.Frame;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingMemory;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The accepted frames that a shard's mapped rings hold beyond its journal.
 *
 * <p>A ring's tail died with the process, so this walks a whole lap. A free cell begins with a zero word, and so does each cell
 * of a record whose producer had reserved it and not yet marked it open. The walk starts at the ring's mark, as cells below that
 * may be half zeroed, and ends a lap after its head, as those same cells come round again there.
 */
final class RingRecovery implements Iterator<Frame> {
    private final RunFiles files;
    private final int shard;
    private final long lastRing;
    private final long journalEnd;
    private final UnhandledKeys keys;

    private long nextRing;
    private @Nullable RecordFile file;
    private ByteBuffer memory = ByteBuffer.allocate(0);
    private long position;
    private long end;
    private long sequence;

    RingRecovery(RunFiles files, int shard, JournalCursor.Tail tail, UnhandledKeys keys) {
        RunFiles.Range range = files.range(FileHeader.Kind.RING, shard);
        this.files = files;
        this.shard = shard;
        this.nextRing = range.first();
        this.lastRing = Math.max(range.first(), range.last());
        this.journalEnd = tail.nextPosition();
        this.sequence = tail.nextSequence();
        this.keys = keys;
    }

    @Override
    public boolean hasNext() {
        while (position < end || nextRing <= lastRing) {
            if (position >= end) {
                open(nextRing);
                nextRing++;
                continue;
            }
            long word = word();
            if (Header.state(word) == Header.FRAME) {
                return true;
            }
            sequence += Header.state(word) == Header.TASK ? 1 : 0;
            position += word == Header.EMPTY ? Objects.requireNonNull(file).cellBytes() : Header.span(word);
        }
        return false;
    }

    private void open(long number) {
        RecordFile opened = files.open(FileHeader.Kind.RING, shard, number);
        memory = opened.map(RingMemory.size(files.ringBytes));
        long head = memory.getLong(Ring.headOffset(memory));
        long mark = Math.max(head, memory.getLong(Ring.markOffset(memory)));
        if (head < 0
                || head > Long.MAX_VALUE / 2
                || mark - head > files.ringBytes
                || ((head | mark | journalEnd) & (opened.cellBytes() - 1)) != 0) {
            throw opened.damage(
                    (long) FileHeader.PAGE + Ring.markOffset(memory), "the ring's positions cannot be right");
        }
        file = opened;

        position = Math.max(mark, journalEnd);
        end = head + files.ringBytes;
    }

    private long word() {
        long word = Objects.requireNonNull(file).word(memory, offset());
        int span = Header.span(word);
        int most = RingMemory.maxSpan(files.ringBytes);
        boolean fits = span > 0 && span <= most && span <= end - position;
        boolean known = Header.state(word) >= Header.OPEN && Header.state(word) <= Header.TASK;
        if (word != Header.EMPTY && !(fits && known && Header.holdsItsPayload(word))) {
            throw Objects.requireNonNull(file)
                    .damage((long) FileHeader.PAGE + offset(), "the ring's record is damaged");
        }
        return word;
    }

    private int offset() {
        return (int) position & (files.ringBytes - 1);
    }

    @Override
    public Frame next() {
        if (!hasNext()) {
            throw new NoSuchElementException("the shard has no more unhandled frames");
        }
        long word = word();
        Frame frame = Objects.requireNonNull(file).frame(memory, offset(), sequence++, keys, shard);
        position += Header.span(word);
        return frame;
    }
}
