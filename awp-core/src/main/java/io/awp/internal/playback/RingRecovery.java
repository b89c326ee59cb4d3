package io.awp.internal.playback;

import io.awp.Frame;
import io.awp.Key;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.worker.DetachedFrame;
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
    private Ring ring = Ring.EMPTY;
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
            position += word == Header.EMPTY ? Header.CELL : Header.span(word);
        }
        return false;
    }

    private void open(long number) {
        RecordFile opened = files.open(FileHeader.Kind.RING, shard, number);
        ByteBuffer memory = opened.map(RingMemory.size(files.ringBytes));
        long head = memory.getLong(Ring.headOffset(memory));
        long mark = Math.max(head, memory.getLong(Ring.markOffset(memory)));
        if (head < 0
                || head > Long.MAX_VALUE / 2
                || mark - head > files.ringBytes
                || ((head | mark | journalEnd) & (Header.CELL - 1)) != 0) {
            throw opened.damage(
                    (long) FileHeader.PAGE + Ring.markOffset(memory), "the ring's positions cannot be right");
        }
        file = opened;
        ring = Ring.over(memory, files.ringBytes);
        position = Math.max(mark, journalEnd);
        end = head + files.ringBytes;
    }

    private long word() {
        long word = ring.word(position);
        int span = Header.span(word);
        int most = Header.span(Header.shape(RingMemory.maxPayload(files.ringBytes), true));
        boolean fits = span > 0 && span <= most && span <= end - position;
        boolean known = Header.state(word) >= Header.OPEN && Header.state(word) <= Header.TASK;
        if (word != Header.EMPTY && !(fits && known && Header.holdsItsPayload(word))) {
            throw Objects.requireNonNull(file).damage(fileOffset(), "the ring's record is damaged");
        }
        return word;
    }

    private long fileOffset() {
        return (long) FileHeader.PAGE + ring.offset(position);
    }

    @Override
    public Frame next() {
        if (!hasNext()) {
            throw new NoSuchElementException("the shard has no more unhandled frames");
        }
        long word = word();
        Key key = keys.get(ring.keyId(position), shard, Objects.requireNonNull(file), fileOffset());
        DetachedFrame frame = DetachedFrame.unbound();
        frame.open(ring, position, word, sequence++, key, null);
        position += Header.span(word);
        return frame;
    }
}
