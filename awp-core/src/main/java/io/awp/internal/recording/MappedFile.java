package io.awp.internal.recording;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;

/** One file of a recording, with its space reserved and its pages in memory. */
final class MappedFile {
    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    final FileHeader header;
    final Path path;
    final ByteBuffer bytes;

    MappedFile(FileHeader header, Path path, ByteBuffer bytes) {
        this.header = header;
        this.path = path;
        this.bytes = bytes;
    }

    /**
     * Stores the status after all earlier writes. A process that dies has made its stores up to some instruction, and the
     * kernel keeps them all. So a reader that finds this status finds those writes.
     */
    void setStatus(int status) {
        WORD.setRelease(bytes, FileHeader.STATUS_OFFSET, FileHeader.statusWord(status));
    }

    int status() {
        return (int) (long) WORD.getAcquire(bytes, FileHeader.STATUS_OFFSET);
    }

    int size() {
        return bytes.capacity();
    }

    /** Frees its space from an offset on, at once; the mapping would keep it until a garbage collection. */
    void truncate(int size) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(size);
        }
    }
}
