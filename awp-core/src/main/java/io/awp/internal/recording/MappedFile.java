package io.awp.internal.recording;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;

/** One file of a recording, with its space reserved and its pages in memory. */
record MappedFile(FileHeader header, Path path, Mapping mapping) {
    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /**
     * Stores a file's status after all earlier writes. A process that dies has made its stores up to some instruction, and the
     * kernel keeps them all. So a reader that finds this status finds those writes.
     */
    static void setStatus(ByteBuffer file, int status) {
        WORD.setRelease(file, FileHeader.STATUS_OFFSET, FileHeader.statusWord(status));
    }

    static int status(ByteBuffer file) {
        return (int) (long) WORD.getAcquire(file, FileHeader.STATUS_OFFSET);
    }

    ByteBuffer bytes() {
        return mapping.bytes();
    }

    int size() {
        return bytes().capacity();
    }
}
