package io.awp.internal.playback;

import io.awp.Frame;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.Owner;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.RingFooter;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.ring.Trailer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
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
public final class RingRecovery implements Iterator<Frame> {
    private final RunFiles files;
    private final int shard;
    private final long lastRing;
    private final JournalCursor.Tail journal;
    private final UnhandledKeys keys;
    private long nextRing;
    private @Nullable Lap lap;
    private long position;
    private long sequence;

    /** Whether the walk has passed a record of this ring that was unfinished, or a free cell. */
    private boolean pastGap;

    private int origin;

    /** The stretch of one ring that may hold unhandled frames. */
    record Lap(RecordFile file, ByteBuffer memory, long head, long start) {
        static Lap of(RunFiles files, int shard, long number, JournalCursor.Tail journal, FileChannel.MapMode mode) {
            RecordFile file = files.open(FileHeader.Kind.RING, shard, number);
            if (!RingMemory.isCapacity(file.unit)) {
                throw file.damage(FileHeader.UNIT_OFFSET, "no ring has this capacity");
            }
            ByteBuffer memory = file.map(RingMemory.size(file.unit), mode);
            long head = footer(file, memory, RingFooter.HEAD);
            long mark = footer(file, memory, RingFooter.MARK);
            long journalEnd = journal.place().nextPosition();
            long sequence = file.version == 1 ? 0 : RingFooter.get(memory, RingFooter.SEQUENCE);
            if ((head | mark | sequence) < 0
                    || head > Long.MAX_VALUE / 2
                    || mark - head > file.unit
                    || ((head | mark | journalEnd) & (file.cellBytes() - 1)) != 0) {
                throw file.damage(file.size + RingFooter.MARK, "the ring's positions cannot be right");
            }
            if (sequence > journal.place().nextSequence() && !journal.torn()) {
                throw file.damage(
                        file.size + RingFooter.SEQUENCE,
                        "the ring has let go of " + sequence + " frames, but the journal has only "
                                + journal.place().nextSequence()
                                + ", as after a loss of power or a copy of a live run");
            }
            return new Lap(file, memory, head, Math.max(Math.max(head, mark), journalEnd));
        }

        private static long footer(RecordFile file, ByteBuffer memory, int field) {
            return file.version == 1 ? memory.getLong(memory.capacity() + field) : RingFooter.get(memory, field);
        }

        long end() {
            return head + file.unit;
        }

        int offset(long position) {
            return (int) position & (file.unit - 1);
        }

        /** Returns a word that is empty or makes sense. */
        long word(long position) {
            long word = file.word(memory, offset(position));
            int span = Header.span(word);
            boolean fits = span > 0 && span <= RingMemory.maxSpan(file.unit) && span <= end() - position;
            boolean known = Header.state(word) >= Header.OPEN && Header.state(word) <= Header.TASK;
            if (word != Header.EMPTY && !(fits && known && Header.holdsItsPayload(word))) {
                throw file.damage((long) FileHeader.PAGE + offset(position), "the ring's record is damaged");
            }
            return word;
        }

        long after(long position, long word) {
            return position + (word == Header.EMPTY ? file.cellBytes() : Header.span(word));
        }
    }

    public RingRecovery(RunFiles files, int shard, JournalCursor.Tail journal, UnhandledKeys keys) {
        RunFiles.Range range = files.range(FileHeader.Kind.RING, shard);
        this.files = files;
        this.shard = shard;
        this.nextRing = range.first();
        this.lastRing = Math.max(range.first(), range.last());
        this.journal = journal;
        this.sequence = journal.place().nextSequence();
        this.keys = keys;
    }

    @Override
    public boolean hasNext() {
        while (true) {
            if (lap == null || position >= lap.end()) {
                if (nextRing > lastRing) {
                    return false;
                }
                lap = Lap.of(files, shard, nextRing, journal, FileChannel.MapMode.READ_ONLY);
                nextRing++;
                position = lap.start();
                pastGap = false;
                continue;
            }
            long word = lap.word(position);
            if (Header.state(word) == Header.FRAME) {
                if (pastGap && files.mayBeIncomplete) {
                    throw lap.file()
                            .damage(
                                    (long) FileHeader.PAGE + lap.offset(position),
                                    "frames may be missing ahead of this one, as the run was copied or its machine has restarted. If these are"
                                            + " the whole files of a pool that had died before that, delete the file \""
                                            + Owner.FILE + "\" to say so");
                }
                return true;
            }
            pastGap |= !Header.isReady(word);
            sequence += Header.state(word) == Header.TASK ? 1 : 0;
            position = lap.after(position, word);
        }
    }

    @Override
    public Frame next() {
        if (!hasNext()) {
            throw new NoSuchElementException("the shard has no more unhandled frames");
        }
        Lap ring = Objects.requireNonNull(lap);
        long word = ring.word(position);
        Frame frame = ring.file().frame(ring.memory(), ring.offset(position), position, sequence, keys);
        origin =
                ring.file().version == 1 ? Trailer.OUTSIDE : Trailer.origin(ring.memory(), ring.offset(position), word);
        sequence++;
        position += Header.span(word);
        return frame;
    }

    /** The origin of the last frame. */
    int origin() {
        return origin;
    }

    /** The number of the ring that held the last frame. */
    long ringNumber() {
        return nextRing - 1;
    }
}
