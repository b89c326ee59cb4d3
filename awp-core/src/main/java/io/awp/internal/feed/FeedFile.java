package io.awp.internal.feed;

import io.awp.internal.recording.FileAccess;
import io.awp.internal.recording.Mapping;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The mapping of a feed's file, which its writer may change or cut short at any moment. One thread at a time uses it.
 *
 * <p>An access beyond the end of a file does not throw at once. The JVM skips it, and throws an {@link InternalError} at some
 * later point of that thread, which may be in a handler. So each access is followed by a {@link #copy} that shows whether the page
 * is still there, and which has the error thrown there and then if it is not. Callers catch it along with {@link
 * BadFeedException}.
 */
final class FeedFile {
    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Stays at the end of a target if the copy has broken off. No writer knows it. */
    private static final long UNWRITTEN = ThreadLocalRandom.current().nextLong();

    @SuppressWarnings("unused") // It keeps the compiler from dropping an allocation.
    private static volatile byte[][][] sink = {};

    private static volatile int one = 1;

    private final Mapping mapping;
    private final ByteBuffer memory;
    private final byte[] probe = new byte[Long.BYTES];
    private final int capacity;

    private FeedFile(Mapping mapping, int capacity) {
        this.mapping = mapping;
        this.memory = mapping.bytes();
        this.capacity = capacity;
    }

    /** Checks a regular file's header and size, and maps it. */
    static FeedFile open(Path path, long size) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(FeedFormat.CELL).order(ByteOrder.LITTLE_ENDIAN);
        var unused = access(path, channel -> channel.read(header.clear(), 0));
        if (header.getLong(0) >>> Byte.SIZE != FeedFormat.MARK >>> Byte.SIZE) {
            throw new BadFeedException("it is not a feed's file");
        }
        if (header.get(0) != FeedFormat.VERSION) {
            throw new BadFeedException("it has version " + Byte.toUnsignedInt(header.get(0))
                    + ", but this release reads version " + FeedFormat.VERSION);
        }
        long capacity = header.getLong(FeedFormat.CAPACITY);
        if (Long.bitCount(capacity) != 1
                || capacity < FeedFormat.MIN_CAPACITY
                || capacity > FeedFormat.MAX_CAPACITY
                || size != FeedFormat.RING + capacity + Long.BYTES) {
            throw new BadFeedException("it has " + size + " bytes, and claims a ring of " + capacity);
        }
        Mapping mapping = Mapping.of(path, FileChannel.MapMode.READ_WRITE);
        if (mapping.bytes().capacity() != size) {
            mapping.close();
            throw cutShort();
        }
        return new FeedFile(mapping, (int) capacity);
    }

    /** Whether another process holds a file's lock. */
    static boolean isLocked(Path path) throws IOException {
        return access(path, channel -> channel.tryLock(0, Long.MAX_VALUE, true) == null);
    }

    /** It opens for writing too, so that a pipe which has taken the file's place cannot block it. */
    private static <T> T access(Path path, FileAccess.Operation<T> operation) throws IOException {
        return FileAccess.open(
                path, operation, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    }

    /** Loads a word with acquire. It means nothing until a {@link #copy} of the same place has succeeded. */
    long peek(int offset) {
        return (long) WORD.getAcquire(memory, offset);
    }

    long load(int offset) throws BadFeedException {
        long word = peek(offset);
        copy(offset, probe, Long.BYTES);
        return word;
    }

    /** Stores a word with release. */
    void store(int offset, long word) throws BadFeedException {
        WORD.setRelease(memory, offset, word);
        copy(offset, probe, Long.BYTES);
    }

    /** Copies at least 8 bytes to the start of an array. A cut within a page leaves zeroes, which the end mark gives away. */
    void copy(int offset, byte[] target, int length) throws BadFeedException {
        LONG.set(target, length - Long.BYTES, UNWRITTEN);
        memory.get(offset, target, 0, length);
        boolean whole = longAt(target, length - Long.BYTES) != UNWRITTEN;
        VarHandle.loadLoadFence();
        LONG.set(probe, 0, 0L);
        memory.get(FeedFormat.RING + capacity, probe, 0, Long.BYTES);
        if (!whole || longAt(probe, 0) != FeedFormat.MARK) {
            raiseFault();
            throw cutShort();
        }
    }

    static long longAt(byte[] copy, int index) {
        return (long) LONG.get(copy, index);
    }

    static BadFeedException cutShort() {
        return new BadFeedException("its file was cut short, or has lost its end mark");
    }

    /**
     * Has the JVM throw any error that it owes this thread. JDK 17 throws it on the return from a call into its
     * runtime, which an array of several dimensions always needs; later ones do so on the return from a native method too.
     */
    private static void raiseFault() {
        sink = new byte[one][one][one];
        Thread.yield();
    }

    int capacity() {
        return capacity;
    }

    int size() {
        return memory.capacity();
    }

    /** Nothing may use the file afterwards. */
    void unmap() {
        mapping.close();
    }
}
