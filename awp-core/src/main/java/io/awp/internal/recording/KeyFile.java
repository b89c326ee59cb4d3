package io.awp.internal.recording;

import io.awp.Key;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.agrona.collections.LongArrayList;

/**
 * The labels of each key id's latest owner. That is enough for the frames in the rings, as an id is used again only once no
 * frame carries it.
 *
 * <p>An id keeps its place for as long as its labels fit there, so the file does not grow with retirements. Each place is
 * written by one system call and lies within one page, so a death cannot tear it.
 */
final class KeyFile {
    private final RandomAccessFile file;
    private final byte[] bytes = new byte[FileHeader.PAGE];
    private final Records records = new Records(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));

    /** By id: the offset of its place, plus the base 2 logarithm of that place's size. */
    private final LongArrayList places = new LongArrayList();

    private long end = FileHeader.BYTES;

    KeyFile(RandomAccessFile file) {
        this.file = file;
    }

    /** Ids come in order, apart from those that are used again. */
    void write(Key key) throws IOException {

        int used = records.putKey(0, key, 0);
        if (key.id() == places.size()) {
            places.addLong(0);
        }
        long place = places.getLong(key.id());
        long offset = place & -RunFormat.KEY_BLOCK;
        int size = 1 << (place - offset);
        if (size < used) {
            size = Math.max(RunFormat.KEY_BLOCK, BitUtil.findNextPositivePowerOfTwo(used));
            offset = BitUtil.align(end, size);
            end = offset + size;
            places.setLong(key.id(), offset + Integer.numberOfTrailingZeros(size));
        }
        Arrays.fill(bytes, used, size, (byte) 0);
        file.seek(offset);
        file.write(bytes, 0, size);
    }
}
