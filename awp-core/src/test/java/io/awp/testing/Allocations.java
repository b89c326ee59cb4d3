package io.awp.testing;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Reads the JVM's count of the heap bytes that a thread has allocated. It goes by reflection because tests compile
 * inside the library's module, which does not read {@code jdk.management}.
 */
public final class Allocations {
    private static final MethodHandle BY_THREAD_ID = find("getThreadAllocatedBytes", long.class);
    private static final MethodHandle BY_CALLER = find("getCurrentThreadAllocatedBytes");

    private Allocations() {}

    /** Returns the bytes that a live thread has allocated so far. Asking about oneself allocates nothing. */
    public static long bytesOf(Thread thread) {
        long bytes;
        try {
            bytes = thread == Thread.currentThread()
                    ? (long) BY_CALLER.invokeExact()
                    : (long) BY_THREAD_ID.invokeExact(thread.getId());
        } catch (Throwable t) {
            throw new AssertionError(t);
        }
        if (bytes < 0) {
            throw new AssertionError("the JVM has no allocation count for " + thread.getName());
        }
        return bytes;
    }

    /**
     * Returns the least that a thread allocates in one of some rounds. The first load classes, and the compiler may
     * allocate in any.
     */
    public static long leastBytes(Thread thread, Runnable round) {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 20 && least > 0; i++) {
            long before = bytesOf(thread);
            round.run();
            least = Math.min(least, bytesOf(thread) - before);
        }
        return least;
    }

    private static MethodHandle find(String name, Class<?>... parameters) {
        try {
            Object bean = Class.forName("java.lang.management.ManagementFactory")
                    .getMethod("getThreadMXBean")
                    .invoke(null);
            return MethodHandles.publicLookup()
                    .findVirtual(
                            Class.forName("com.sun.management.ThreadMXBean"),
                            name,
                            MethodType.methodType(long.class, parameters))
                    .bindTo(bean);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM does not count allocation", e);
        }
    }
}
