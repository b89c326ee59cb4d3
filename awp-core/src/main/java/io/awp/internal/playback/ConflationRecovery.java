package io.awp.internal.playback;

import io.awp.internal.conflation.ConflationCell;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.shard.FrameView;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The conflated frames that a shard's mapped slabs hold beyond its journal: each key's pending one, and before that one which
 * the worker had taken and not yet recorded.
 */
public final class ConflationRecovery {
    /** One buffer of one slot. */
    private record Buffer(int owner, int buffer) {}

    /** A frame that a slot's state points to, and the file and offset of that state. */
    private record Wanted(long sequence, RecordFile file, long offset) {}

    private record Found(int owner, FrameView frame) {}

    private record Slab(RecordFile file, ByteBuffer memory, int capacity) {}

    private final Map<Buffer, Wanted> wanted = new HashMap<>();
    private final List<Found> frames = new ArrayList<>();
    /** By key id, the sequence of its next frame. */
    private final Map<Integer, Long> nextSequences = new HashMap<>();

    private final long takesRecorded;
    private final UnhandledKeys keys;
    private long lastTake;

    public ConflationRecovery(RunFiles files, int shard, JournalCursor.Tail journal, UnhandledKeys keys) {
        this.takesRecorded = journal.place().takes();
        this.keys = keys;
        long first = journal.place().generation() * RunFormat.SLABS_PER_GENERATION;
        Long found = files.numbers(FileHeader.Kind.SLAB, shard).lower(first + RunFormat.SLABS_PER_GENERATION);
        // A shard that has taken a conflated frame had a slab, so its absence is an error.
        long last = Math.max(found == null ? -1 : found, takesRecorded > 0 ? 0 : -1);
        List<Slab> slabs = LongStream.rangeClosed(first, last)
                .mapToObj(number -> map(files.open(FileHeader.Kind.SLAB, shard, number)))
                .toList();
        slabs.forEach(slab -> cells(slab).forEach(cell -> readSlot(slab, cell)));
        slabs.forEach(slab -> cells(slab).forEach(cell -> readFrame(slab, cell)));
        for (Wanted lost : wanted.values()) {
            throw lost.file().damage(lost.offset(), "no cell holds the conflated frame that this one points to");
        }
        boolean agrees = lastTake == takesRecorded || lastTake == takesRecorded + 1 || (lastTake == 0 && first > 0);
        if (!agrees && !slabs.isEmpty() && files.version > 1 && !journal.torn()) {
            throw slabs.get(0)
                    .file()
                    .damage(
                            -1,
                            "the shard has taken " + lastTake + " conflated frames, but the journal has "
                                    + takesRecorded + ", as after a loss of power or a copy of a live run");
        }
    }

    /** A retired key's frame comes before that of the next key with its labels, which has a later owner. */
    public List<FrameView> unhandled() {
        return frames.stream()
                .sorted(Comparator.comparing(Found::owner, Integer::compareUnsigned)
                        .thenComparingLong(found -> found.frame().sequence()))
                .map(Found::frame)
                .toList();
    }

    Map<Integer, Long> nextSequences() {
        return nextSequences;
    }

    private static Slab map(RecordFile file) {
        // Since version 2 a slab has one cell of slack.
        int slack = file.version == 1 ? 0 : file.unit;
        int capacity = (int) (file.size - FileHeader.PAGE - slack);
        if (!RingMemory.isCapacity(capacity)
                || file.unit <= 0
                || file.unit > capacity
                || file.unit % Header.LINE != 0) {
            throw file.damage(FileHeader.UNIT_OFFSET, "the file's size does not suit its cells");
        }
        return new Slab(file, file.map(capacity + slack, FileChannel.MapMode.READ_ONLY), capacity);
    }

    private static IntStream cells(Slab slab) {
        return IntStream.range(0, slab.capacity() / slab.file().unit).map(i -> i * slab.file().unit);
    }

    private void readSlot(Slab slab, int cell) {
        ByteBuffer bytes = slab.memory();
        long state = bytes.getLong(cell + ConflationCell.STATE);
        int owner = bytes.getInt(cell + ConflationCell.OWNER);
        boolean unrecorded = ConflationCell.readingOf(state) >= 0
                && bytes.getLong(cell + ConflationCell.TAKE_NUMBER) > takesRecorded;
        // The count of those taken may or may not include a take that was cut short.
        long before = bytes.getLong(cell + (unrecorded ? ConflationCell.FINISHED : ConflationCell.TAKEN));
        long sequence = before + ConflationCell.replacedOf(state);
        long offset = (long) FileHeader.PAGE + cell;
        lastTake = Math.max(lastTake, bytes.getLong(cell + ConflationCell.TAKE_NUMBER));
        if (bytes.getInt(cell + ConflationCell.KEY) != 0) {
            nextSequences.put(bytes.getInt(cell + ConflationCell.KEY) - 1, sequence);
        }
        if (unrecorded) {
            wanted.put(new Buffer(owner, ConflationCell.readingOf(state)), new Wanted(sequence++, slab.file(), offset));
        }
        if (ConflationCell.pendingOf(state) >= 0) {
            wanted.put(new Buffer(owner, ConflationCell.pendingOf(state)), new Wanted(sequence, slab.file(), offset));
        }
    }

    private void readFrame(Slab slab, int cell) {
        ByteBuffer bytes = slab.memory();
        int owner = bytes.getInt(cell + ConflationCell.OWNER);
        Wanted found = wanted.remove(new Buffer(owner, bytes.getInt(cell + ConflationCell.INDEX) - 1));
        if (found == null) {
            return;
        }
        int at = cell + ConflationCell.RECORD;
        long word = slab.file().word(bytes, at);
        long needed = Header.isStamped(word) ? Header.span(word) : (long) Header.PAYLOAD_OFFSET + Header.length(word);
        if (Header.state(word) != Header.FRAME
                || !Header.holdsItsPayload(word)
                || needed > slab.file().unit - ConflationCell.RECORD) {
            throw slab.file().damage((long) FileHeader.PAGE + at, "the conflated frame is damaged");
        }
        FrameView frame = slab.file().frame(bytes, at, 0, found.sequence(), keys);
        frames.add(new Found(owner, frame));
    }
}
