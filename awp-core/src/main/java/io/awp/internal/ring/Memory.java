package io.awp.internal.ring;

import static org.jctools.util.UnsafeAccess.UNSAFE;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;
import org.agrona.BufferUtil;
import org.agrona.UnsafeApi;

/**
 * Reads and writes little-endian direct buffers on a frame's path. It is the only class that uses raw addresses.
 *
 * <p>It goes through {@code sun.misc.Unsafe} before JDK 23, where that prints no warning, and through Agrona's access on
 * later ones that have Agrona's flag. Otherwise, or with {@code -Dio.awp.unsafe=false}, it uses the buffer's own methods.
 *
 * <p>Each method takes a buffer and a <i>location</i>, which is that buffer's {@link #address} plus an index. <b>The caller
 * guarantees that the index is in bounds</b>, even if user code races with it. The buffer is kept reachable during the access, so its memory is never freed
 * under it.
 */
// No access throws, so a fence needs no finally block. Unsafe is used only on the JDKs that do not deprecate it.
@SuppressWarnings({"ReachabilityFenceUsage", "removal"})
public final class Memory {
    private static final boolean ALLOWED = !"false".equals(System.getProperty("io.awp.unsafe"))
            && Set.of("amd64", "x86_64", "aarch64").contains(System.getProperty("os.arch"));
    private static final boolean JDK = ALLOWED && Runtime.version().feature() < 23;
    private static final boolean AGRONA =
            ALLOWED && !JDK && Object.class.getModule().isExported("jdk.internal.misc", UnsafeApi.class.getModule());
    private static final long ARRAY_BASE =
            JDK ? UNSAFE.arrayBaseOffset(byte[].class) : AGRONA ? BufferUtil.ARRAY_BASE_OFFSET : 0;
    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Memory() {}

    /** Returns a direct buffer's address, or 0 if addresses are not used. */
    static long address(ByteBuffer buffer) {
        if (!buffer.isDirect()) {
            throw new IllegalArgumentException("the buffer is not direct");
        }
        try {
            return JDK
                    ? UNSAFE.getLong(buffer, UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField("address")))
                    : AGRONA ? BufferUtil.address(buffer) : 0;
        } catch (NoSuchFieldException e) {
            throw new LinkageError("a buffer has no address", e);
        }
    }

    /** Unmaps a mapped buffer, before JDK 22. Nothing may touch it afterwards. */
    public static void free(ByteBuffer buffer) {
        UNSAFE.invokeCleaner(buffer);
    }

    static int getInt(ByteBuffer buffer, long at) {
        int value = JDK ? UNSAFE.getInt(at) : AGRONA ? UnsafeApi.getInt(at) : buffer.getInt((int) at);
        Reference.reachabilityFence(buffer);
        return value;
    }

    static long getLong(ByteBuffer buffer, long at) {
        long value = JDK ? UNSAFE.getLong(at) : AGRONA ? UnsafeApi.getLong(at) : buffer.getLong((int) at);
        Reference.reachabilityFence(buffer);
        return value;
    }

    /** The location is a multiple of 8. */
    static long getLongAcquire(ByteBuffer buffer, long at) {
        long value = JDK
                ? UNSAFE.getLongVolatile(null, at)
                : AGRONA ? UnsafeApi.getLongAcquire(null, at) : (long) WORD.getAcquire(buffer, (int) at);
        Reference.reachabilityFence(buffer);
        return value;
    }

    static void putInt(ByteBuffer buffer, long at, int value) {
        if (JDK) {
            UNSAFE.putInt(at, value);
        } else if (AGRONA) {
            UnsafeApi.putInt(at, value);
        } else {
            buffer.putInt((int) at, value);
        }
        Reference.reachabilityFence(buffer);
    }

    static void putLong(ByteBuffer buffer, long at, long value) {
        if (JDK) {
            UNSAFE.putLong(at, value);
        } else if (AGRONA) {
            UnsafeApi.putLong(at, value);
        } else {
            buffer.putLong((int) at, value);
        }
        Reference.reachabilityFence(buffer);
    }

    /** The location is a multiple of 8. */
    static void putLongRelease(ByteBuffer buffer, long at, long value) {
        if (JDK) {
            UNSAFE.putOrderedLong(null, at, value);
        } else if (AGRONA) {
            UnsafeApi.putLongRelease(null, at, value);
        } else {
            WORD.setRelease(buffer, (int) at, value);
        }
        Reference.reachabilityFence(buffer);
    }

    /** Copies between two buffers. The caller has checked both stretches. */
    static void copy(ByteBuffer source, long from, ByteBuffer target, long to, int length) {
        if (JDK) {
            UNSAFE.copyMemory(from, to, length);
        } else if (AGRONA) {
            UnsafeApi.copyMemory(from, to, length);
        } else {
            target.put((int) to, source, (int) from, length);
        }
        Reference.reachabilityFence(source);
        Reference.reachabilityFence(target);
    }

    /** The caller has checked the slice of the array too. */
    static void putBytes(ByteBuffer buffer, long at, byte[] source, int offset, int length) {
        if (JDK) {
            UNSAFE.copyMemory(source, ARRAY_BASE + offset, null, at, length);
        } else if (AGRONA) {
            UnsafeApi.copyMemory(source, ARRAY_BASE + offset, null, at, length);
        } else {
            buffer.put((int) at, source, offset, length);
        }
        Reference.reachabilityFence(buffer);
    }
}
