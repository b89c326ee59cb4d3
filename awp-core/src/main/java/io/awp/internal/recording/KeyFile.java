package io.awp.internal.recording;

import io.awp.Key;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.agrona.BitUtil;
import org.agrona.collections.LongArrayList;

/**
 * The labels of each key id's latest owner. That is enough for the frames in the rings, as an id is used again only once no
 * frame carries it. In a pool that resumes, a key is written again when its retirement is accepted.
 *
 * <p>An id keeps its place for as long as its labels fit there, so the file does not grow with retirements. Each place is
 * written by one system call and lies within one page, so a death cannot tear it. The status says how long the file is at least.
 */
public final class KeyFile {
    private final Path path;
    private final ByteBuffer bytes = ByteBuffer.allocate(FileHeader.PAGE).order(ByteOrder.LITTLE_ENDIAN);
    private final Records records = new Records(bytes);

    /** By id: the offset of its place, plus the base 2 logarithm of that place's size. */
    private final LongArrayList places = new LongArrayList();

    /** By shard: the retirements that have been accepted. */
    private final long[] retirements;

    private long end = FileHeader.BYTES;

    KeyFile(RunDirectory directory, int shards) {
        this.path = directory.pathOf(FileHeader.Kind.KEYS, 0, 0);
        this.retirements = new long[shards];
    }

    /** Takes over the next id's record, which an earlier process has written. */
    public void inherit(long offset, int used) {
        places.addLong(offset + Integer.numberOfTrailingZeros(sizeFor(used)));
        end = Math.max(end, offset + sizeFor(used));
    }

    public void inheritRetirements(int shard, long accepted) {
        retirements[shard] = accepted;
    }

    /** Ids come in order, apart from those that are used again. */
    void add(Key key) throws IOException {
        write(key, records.putKey(0, key, retirements[key.shard()], 0));
    }

    /** Notes that a key is retired behind a position of its shard's ring. */
    void retire(Key key, long position) throws IOException {
        write(key, records.putKey(0, key, ++retirements[key.shard()], position + 1));
    }

    private static int sizeFor(int used) {
        return Math.max(RunFormat.KEY_BLOCK, BitUtil.findNextPositivePowerOfTwo(used));
    }

    private void write(Key key, int used) throws IOException {
        if (key.id() == places.size()) {
            places.addLong(0);
        }
        long place = places.getLong(key.id());
        int had = 1 << (place & (RunFormat.KEY_BLOCK - 1));
        boolean grows = had < used;
        int size = grows ? sizeFor(used) : had;
        long offset = grows ? BitUtil.align(end, size) : place & -RunFormat.KEY_BLOCK;
        bytes.put(used, new byte[size - used]);
        ByteBuffer status = ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(0, FileHeader.statusWord((int) ((offset + size) / RunFormat.KEY_BLOCK)));
        FileAccess.open(
                path,
                channel -> FileAccess.write(channel, offset, bytes.slice(0, size))
                        && (!grows || FileAccess.write(channel, FileHeader.STATUS_OFFSET, status)),
                StandardOpenOption.WRITE);
        if (grows) {
            end = offset + size;
            places.setLong(key.id(), offset + Integer.numberOfTrailingZeros(size));
        }
    }
}
