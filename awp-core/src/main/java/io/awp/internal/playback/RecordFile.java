package io.awp.internal.playback;

import io.awp.Key;
import io.awp.internal.recording.FileAccess;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.Mapping;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.Records;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import io.awp.internal.ring.Trailer;
import io.awp.internal.shard.FrameView;
import io.awp.journal.JournalException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One file of a recording, with its header checked, and a window on one record at a time. It keeps no file open between reads, so a reader that is dropped halfway leaks nothing.
 *
 * <p>A segment that is {@linkplain #follow followed} is mapped instead, and its pool may reuse it at any moment. So each stretch
 * is copied to the window, and counts only if the header still has the same number afterwards.
 */
@SuppressWarnings("ByteBufferBackingArray") // The window is always a whole array.
public final class RecordFile {
    private static final int WINDOW_BYTES = 32 * 1024;

    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    final Path path;
    final long number;
    final long size;
    final int version;
    final long run;
    private final int shard;
    final int unit;
    private int status;
    private @Nullable Mapping followed;
    private final CRC32C crc = new CRC32C();
    private ByteBuffer window = newWindow(FileHeader.BYTES);
    private long windowAt;

    // The record that was read last.
    private long offset;
    private int at;

    /** Opens a file that must be of this kind, shard and number. */
    RecordFile(Path path, FileHeader.Kind kind, int shard, long number) {
        this.path = path;
        this.number = number;
        this.shard = shard;
        try {
            this.size = Files.size(path);
        } catch (NoSuchFileException e) {
            throw new JournalException(path, -1, "the file is missing", e);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
        load(0, (int) Math.min(size, FileHeader.BYTES));
        checkHeader();
        if (window.getInt(FileHeader.KIND_OFFSET) != kind.code
                || window.getInt(FileHeader.SHARD_OFFSET) != shard
                || window.getLong(FileHeader.NUMBER_OFFSET) != number) {
            throw damage(FileHeader.KIND_OFFSET, "the header is that of another file; was this one renamed?");
        }
        this.version = window.getInt(FileHeader.VERSION_OFFSET);
        this.run = window.getLong(FileHeader.RUN_OFFSET);
        this.unit = window.getInt(FileHeader.UNIT_OFFSET);
        this.status = window.getInt(FileHeader.STATUS_OFFSET);
    }

    /** Maps a segment that may still be written to, until {@link #close}. */
    void follow() {
        try {
            followed = Mapping.of(path, FileChannel.MapMode.READ_ONLY);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
        window.limit(0);
    }

    /** The status as it was last read. */
    int status() {
        return status;
    }

    /** Reads a followed segment's status again. */
    void refresh() {
        ByteBuffer bytes = Objects.requireNonNull(followed).bytes();
        long word = (long) WORD.getAcquire(bytes, FileHeader.STATUS_OFFSET);
        requireSameSegment(bytes);
        if (word != FileHeader.statusWord((int) word) || RunFormat.endOf((int) word) > bytes.capacity()) {
            throw damage(FileHeader.STATUS_OFFSET, "the status fails its check");
        }
        status = (int) word;
    }

    private void requireSameSegment(ByteBuffer bytes) {
        VarHandle.acquireFence();
        if (bytes.getLong(FileHeader.NUMBER_OFFSET) != number || bytes.getInt(FileHeader.SHARD_OFFSET) != shard) {
            throw overtaken(path);
        }
    }

    static JournalException overtaken(Path segment) {
        return new JournalException(
                segment, -1, "the follower has been overtaken, as this segment is gone; seek to a later place", null);
    }

    void close() {
        if (followed != null) {
            followed.close();
            followed = null;
        }
    }

    private void checkHeader() {
        if (size < Long.BYTES || window.getLong(0) != FileHeader.MAGIC) {
            throw damage(0, "this is not a file of an AWP recording");
        }
        // Before the checksum, which a later version may keep elsewhere.
        int version = size < FileHeader.KIND_OFFSET ? FileHeader.VERSION : window.getInt(FileHeader.VERSION_OFFSET);
        if (version < FileHeader.FIRST_VERSION || version > FileHeader.VERSION) {
            throw damage(
                    FileHeader.VERSION_OFFSET,
                    "the format's version is " + version + ", but this release reads versions "
                            + FileHeader.FIRST_VERSION + " to " + FileHeader.VERSION
                            + (version > FileHeader.VERSION ? "; use a newer AWP" : ""));
        }
        if (size < FileHeader.BYTES) {
            throw damage(size, "the file ends inside its header");
        }
        if (window.getInt(FileHeader.CRC_OFFSET) != FileHeader.crcOf(window.array())) {
            throw damage(0, "the header fails its checksum");
        }
        long word = window.getLong(FileHeader.STATUS_OFFSET);
        if (word != FileHeader.statusWord((int) word)) {
            throw damage(FileHeader.STATUS_OFFSET, "the status fails its check");
        }
    }

    /** Moves to the record at an offset, and returns whether a sound one lies between there and {@code end}. */
    boolean read(long from, long end) {
        int bytes = claimedSize(from, end);
        if (bytes == 0) {
            return false;
        }
        // The sum is taken piece by piece, so that a false size costs no memory.
        int expected = window.getInt(load(from, Integer.BYTES));
        crc.reset();
        for (int done = Records.SIZE_OFFSET; done < bytes; done += WINDOW_BYTES) {
            int piece = Math.min(WINDOW_BYTES, bytes - done);
            int index = load(from + done, piece);
            crc.update(window.array(), index, piece);
        }
        if ((int) crc.getValue() != expected) {
            return false;
        }
        offset = from;
        at = load(from, bytes);
        return true;
    }

    /** Returns the size that a record at an offset claims, or 0 if its header cannot be right. */
    int claimedSize(long from, long end) {
        long room = Math.min(end, size) - from;
        if (room < Records.BODY_OFFSET) {
            return 0;
        }
        int index = load(from, Records.BODY_OFFSET);
        int bytes = window.getInt(index + Records.SIZE_OFFSET);
        boolean known = RecordType.of(window.get(index + Records.TYPE_OFFSET)) != null;
        return known && bytes >= Records.BODY_OFFSET && bytes <= room ? bytes : 0;
    }

    boolean isZero(long from, int bytes) {
        int index = load(from, bytes);
        return IntStream.range(index, index + bytes).allMatch(i -> window.get(i) == 0);
    }

    /** Brings a stretch that lies within the file into the window, and returns its index there. */
    private int load(long from, int bytes) {
        if (from < windowAt || from + bytes > windowAt + window.limit()) {
            // What lies beyond a followed segment's status has yet to be written.
            long known = followed != null ? RunFormat.endOf(status) : size;
            int wanted = from == 0 ? bytes : (int) Math.max(bytes, Math.min(known - from, 2 * WINDOW_BYTES));
            if (wanted > window.capacity()) {
                window = newWindow(from == 0 ? wanted : Math.max(wanted, 2 * WINDOW_BYTES));
            }
            window.limit(0);
            copyToWindow(from, wanted);
            window.limit(wanted);
            windowAt = from;
        }
        return (int) (from - windowAt);
    }

    private void copyToWindow(long from, int bytes) {
        if (followed != null) {
            followed.bytes().get((int) from, window.array(), 0, bytes);
            requireSameSegment(followed.bytes());
            return;
        }
        try {
            FileAccess.read(path, from, ByteBuffer.wrap(window.array(), 0, bytes));
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    private static ByteBuffer newWindow(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN).limit(0);
    }

    /** The size of the cells that this file's ring records start on. */
    int cellBytes() {
        return version == 1 ? Header.LINE : Header.CELL;
    }

    /** Reads a commit word of this file's ring or slab, in today's layout. */
    long word(ByteBuffer memory, int index) {
        long word = memory.getLong(index);
        return version == 1 ? Header.fromFormat1(word) : word;
    }

    /** Returns a view of the frame at an index of this file's ring or slab. */
    FrameView frame(ByteBuffer memory, int index, long position, long sequence, UnhandledKeys keys) {
        long word = word(memory, index);
        if (version > 1 && !Trailer.matches(memory, index, position, word)) {
            throw damage((long) FileHeader.PAGE + index, "the frame fails its checksum");
        }
        Key key = keys.get(memory.getInt(index + Header.KEY_OFFSET), shard, this, (long) FileHeader.PAGE + index);
        return FrameView.fixed(Region.around(memory, index, Header.length(word)), 0, word, sequence, key, null);
    }

    /** Maps the memory of a ring or a slab, which must have this size. */
    ByteBuffer map(int bytes, FileChannel.MapMode mode) {
        if (size != (long) FileHeader.PAGE + bytes) {
            throw damage(
                    Math.min(size, (long) FileHeader.PAGE + bytes),
                    "the file has " + size + " bytes, but must have " + ((long) FileHeader.PAGE + bytes));
        }
        try {
            return Mapping.forGood(path, mode).slice(FileHeader.PAGE, bytes).order(ByteOrder.LITTLE_ENDIAN);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    // The record that was read.

    RecordType type() {
        return Objects.requireNonNull(RecordType.of(window.get(at + Records.TYPE_OFFSET)));
    }

    int detail() {
        return window.get(at + Records.DETAIL_OFFSET);
    }

    int origin() {
        return window.getChar(at + Records.ORIGIN_OFFSET);
    }

    long location() {
        return RunFormat.location(number, offset);
    }

    int keyId() {
        return window.getInt(at + Records.KEY_OFFSET);
    }

    long value() {
        return window.getLong(at + Records.VALUE_OFFSET);
    }

    long place() {
        return window.getLong(at + Records.PLACE_OFFSET);
    }

    int bodyBytes() {
        return window.getInt(at + Records.SIZE_OFFSET) - Records.BODY_OFFSET;
    }

    /** Where the next record begins. */
    long next() {
        return offset + Records.align(Records.BODY_OFFSET + bodyBytes());
    }

    char bodyChar(int index) {
        return window.getChar(body(index, Character.BYTES));
    }

    int bodyInt(int index) {
        return window.getInt(body(index, Integer.BYTES));
    }

    long bodyLong(int index) {
        return window.getLong(body(index, Long.BYTES));
    }

    /** The chars from an index to the end of the body. */
    String bodyText(int index) {
        int bytes = bodyBytes() - index;
        return window.slice(body(index, bytes), bytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asCharBuffer()
                .toString();
    }

    void copyBody(int index, ByteBuffer target, int targetIndex, int bytes) {
        target.put(targetIndex, window, body(index, bytes), bytes);
    }

    private int body(int index, int bytes) {
        require(bytes >= 0 && index + bytes <= bodyBytes(), "the record is too short for its type");
        return at + Records.BODY_OFFSET + index;
    }

    /** Checks something about the record that was read. */
    void require(boolean holds, String otherwise) {
        if (!holds) {
            throw damage(offset, otherwise);
        }
    }

    JournalException damage(long where, String problem) {
        return new JournalException(path, where, problem, null);
    }

    static JournalException unreadable(Path path, IOException cause) {
        return new JournalException(path, -1, "it cannot be read: " + cause, cause);
    }
}
