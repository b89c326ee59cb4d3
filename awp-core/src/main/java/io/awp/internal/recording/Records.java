package io.awp.internal.recording;

import io.awp.Key;
import io.awp.internal.routing.InternedKey;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The layout of a record, and a writer of records into one buffer. It allocates nothing.
 *
 * <pre>
 *  0  int   CRC32C of the record's other bytes
 *  4  int   size, without the padding that takes it to a multiple of 8
 *  8  byte  {@link RecordType}
 *  9  byte  detail
 * 10  short origin
 * 12  int   key id
 * 16  long  value
 * 24  long  place: in the ring, among the shard's conflated frames, or in time
 * 32        body
 * </pre>
 */
public final class Records {
    public static final int SIZE_OFFSET = 4;
    public static final int TYPE_OFFSET = 8;
    public static final int DETAIL_OFFSET = 9;
    public static final int ORIGIN_OFFSET = 10;
    public static final int KEY_OFFSET = 12;
    public static final int VALUE_OFFSET = 16;
    public static final int PLACE_OFFSET = 24;
    public static final int BODY_OFFSET = 32;
    public static final int ALIGNMENT = 8;

    public static final int NO_KEY = -1;

    // The details of a key.
    public static final int ROUTED = 0;
    public static final int UNLABELLED = 1;
    public static final int ON_EACH_SHARD = 2;

    // The details of a worker's start, and of a lost handler.
    public static final int FIRST = 0;
    public static final int AFTER_ERROR = 1;
    public static final int AFTER_STALL = 2;

    // The details of a place.
    public static final int KEPT = 0;
    public static final int PASSED = 1;

    // The details of a redelivery.
    public static final int BEGUN = 0;
    public static final int THREW = 1;
    public static final int SKIPPED = 2;

    /** The detail of a frame that has its submit time. */
    public static final int STAMPED = 1;

    /** A label of 256 UTF-8 bytes has at most as many chars. */
    public static final int MAX_LABEL_CHARS = 256;

    static final int MAX_KEY_BYTES = align(BODY_OFFSET + Character.BYTES * (1 + 2 * MAX_LABEL_CHARS));

    final ByteBuffer bytes;

    /** The JDK sums between a buffer's position and limit. */
    private final ByteBuffer window;

    private final CRC32C crc = new CRC32C();

    /** The buffer is little-endian. */
    Records(ByteBuffer bytes) {
        this.bytes = bytes;
        this.window = bytes.duplicate();
    }

    public static int align(int size) {
        return (size + ALIGNMENT - 1) & -ALIGNMENT;
    }

    /** Joins a frame's origin to a detail. */
    static int withOrigin(int detail, int origin) {
        return detail | origin << Byte.SIZE;
    }

    /** Writes all but the body, which must be in place. Returns where the next record begins. */
    int put(int at, RecordType type, int detail, int keyId, long value, long place, int bodyBytes) {
        int size = BODY_OFFSET + bodyBytes;
        bytes.putInt(at + SIZE_OFFSET, size)
                .putLong(at + TYPE_OFFSET, (long) keyId << 32 | detail << 8 | type.code)
                .putLong(at + VALUE_OFFSET, value)
                .putLong(at + PLACE_OFFSET, place);
        crc.reset();
        crc.update(window.limit(at + size).position(at + SIZE_OFFSET));
        bytes.putInt(at, (int) crc.getValue());
        return at + align(size);
    }

    /** Labels are kept as chars, so that they come back as they were even if they are not valid Unicode. */
    int putKey(int at, Key key, long ordinal, long place) {
        bytes.putChar(at + BODY_OFFSET, (char) key.feed().length());
        int end = putChars(putChars(at + BODY_OFFSET + Character.BYTES, key.feed()), key.symbol());
        return put(
                at,
                RecordType.KEY,
                detailOf(key),
                key.id(),
                key.shard() | ordinal << RunFormat.SHARD_BITS,
                place,
                end - at - BODY_OFFSET);
    }

    public static int detailOf(Key key) {
        return key.isRouted() ? ROUTED : key.isLabelled() ? ON_EACH_SHARD : UNLABELLED;
    }

    public static InternedKey.Kind kindOf(int detail) {
        return detail == ROUTED
                ? InternedKey.Kind.ROUTED
                : detail == UNLABELLED ? InternedKey.Kind.UNLABELLED : InternedKey.Kind.ONE_OF_EACH_SHARD;
    }

    /** Returns where the text ends. */
    int putChars(int at, String text) {
        for (int i = 0; i < text.length(); i++) {
            bytes.putChar(at + i * Character.BYTES, text.charAt(i));
        }
        return at + text.length() * Character.BYTES;
    }
}
