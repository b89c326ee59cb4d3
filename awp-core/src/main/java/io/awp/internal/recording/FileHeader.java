package io.awp.internal.recording;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.zip.CRC32C;

/**
 * The first bytes of each file of a recording.
 *
 * @param run a random number that all files of one run share
 * @param unit a ring's capacity, or the size of a slab's cells
 * @param number counts the shard's files of this kind from 0
 */
public record FileHeader(Kind kind, long run, int shard, int unit, long number) {
    /** "AWPJ", a high bit, and the line ends that a copy in text mode would change. */
    public static final long MAGIC = 0x0A0A_0D89_4A50_5741L;

    public static final int VERSION = 2;

    /** The oldest version that is still read. */
    public static final int FIRST_VERSION = 1;

    public static final int VERSION_OFFSET = 8;
    public static final int KIND_OFFSET = 12;
    public static final int RUN_OFFSET = 16;
    public static final int SHARD_OFFSET = 24;
    public static final int UNIT_OFFSET = 28;
    public static final int NUMBER_OFFSET = 32;
    public static final int CRC_OFFSET = 60;

    /** The one word that changes. It holds a value and its complement, so that one store covers the value and its check. */
    public static final int STATUS_OFFSET = 64;

    /** Where the records of a file begin. */
    public static final int BYTES = 128;

    /** Where the memory of a ring or a slab begins. */
    public static final int PAGE = 4096;

    public static final String SUFFIX = ".awp";

    /** What a file holds. The codes are part of the format. */
    public enum Kind {
        RUN(1, "run"),
        KEYS(2, "keys"),
        SEGMENT(3, "journal"),
        RING(4, "ring"),
        SLAB(5, "conflated"),
        SNAPSHOT(6, "snapshot");

        public final int code;
        public final String prefix;

        Kind(int code, String prefix) {
            this.code = code;
            this.prefix = prefix;
        }

        /** The name of a file that a run has one of. */
        public String fileName() {
            return prefix + SUFFIX;
        }

        public String fileName(int shard, long number) {
            return String.format(Locale.ROOT, "%s-%04d-%08d%s", prefix, shard, number, SUFFIX);
        }
    }

    static boolean isFileName(String name) {
        return name.matches("(run|keys|(journal|ring|conflated|snapshot)-[0-9]+-[0-9]+)\\.awp");
    }

    String fileName() {
        return kind == Kind.RUN || kind == Kind.KEYS ? kind.fileName() : kind.fileName(shard, number);
    }

    ByteBuffer encode(int status) {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putLong(0, MAGIC)
                .putInt(VERSION_OFFSET, VERSION)
                .putInt(KIND_OFFSET, kind.code)
                .putLong(RUN_OFFSET, run)
                .putInt(SHARD_OFFSET, shard)
                .putInt(UNIT_OFFSET, unit)
                .putLong(NUMBER_OFFSET, number);
        return bytes.putInt(CRC_OFFSET, crcOf(bytes.array())).putLong(STATUS_OFFSET, statusWord(status));
    }

    public static int crcOf(byte[] header) {
        CRC32C crc = new CRC32C();
        crc.update(header, 0, CRC_OFFSET);
        return (int) crc.getValue();
    }

    public static long statusWord(int status) {
        return (long) ~status << 32 | Integer.toUnsignedLong(status);
    }
}
