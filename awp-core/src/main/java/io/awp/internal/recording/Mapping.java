package io.awp.internal.recording;

import io.awp.internal.ring.Memory;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A whole file in memory, little-endian. Unless it is closed, it stays mapped until a garbage collection, which a program that
 * allocates nothing never has. <b>Before JDK 22, any access after the close crashes the JVM</b>, so only memory that user code
 * never sees may be closed.
 */
public record Mapping(ByteBuffer bytes, AutoCloseable unmapper) {
    private static final boolean HAS_ARENAS = Runtime.version().feature() >= 22;

    /** Maps memory that is never closed. */
    public static ByteBuffer forGood(Path file, FileChannel.MapMode mode) throws IOException {
        return FileAccess.open(file, channel -> channel.map(mode, 0, channel.size()), options(mode))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    public static Mapping of(Path file, FileChannel.MapMode mode) throws IOException {
        if (HAS_ARENAS) {
            return FileAccess.open(file, channel -> inArena(channel, mode), options(mode));
        }
        ByteBuffer bytes = forGood(file, mode);
        return new Mapping(bytes, () -> Memory.free(bytes));
    }

    private static OpenOption[] options(FileChannel.MapMode mode) {
        return mode == FileChannel.MapMode.READ_ONLY
                ? new OpenOption[] {StandardOpenOption.READ}
                : new OpenOption[] {StandardOpenOption.READ, StandardOpenOption.WRITE};
    }

    /** The library is compiled for JDK 17, which has no arenas. */
    private static Mapping inArena(FileChannel channel, FileChannel.MapMode mode) throws IOException {
        try {
            Class<?> type = Class.forName("java.lang.foreign.Arena");
            Method map = FileChannel.class.getMethod("map", FileChannel.MapMode.class, long.class, long.class, type);
            Object arena = type.getMethod("ofShared").invoke(null);
            Object segment = map.invoke(channel, mode, 0L, channel.size(), arena);
            ByteBuffer bytes =
                    (ByteBuffer) map.getReturnType().getMethod("asByteBuffer").invoke(segment);
            return new Mapping(bytes.order(ByteOrder.LITTLE_ENDIAN), (AutoCloseable) arena);
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException("the file cannot be mapped", e);
        }
    }

    public void close() {
        try {
            unmapper.close();
        } catch (Exception e) {
            throw new IllegalStateException("a file cannot be unmapped", e);
        }
    }
}
