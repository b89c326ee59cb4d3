package io.awp.internal.concurrent;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.List;
import java.util.Set;

/**
 * Takes other threads' stacks for reports, but never at the price of freezing the JVM.
 *
 * <p>A thread must stop before its stack can be read, and on JDK 17 all others stop and wait with it. Under the Serial and
 * Parallel collectors a compiled counted loop cannot be stopped, so there a thread that is running Java code is left alone.
 * Even so a call may take a while, so neither the supervisor nor a thread that keeps a deadline makes one.
 */
public final class Stacks {
    private Stacks() {}

    /** Returns a thread's stack, or an empty list if it cannot be had safely. */
    public static List<StackTraceElement> of(Thread thread) {
        try {
            boolean stopsAtOnce = thread == Thread.currentThread()
                    || thread.getState() != Thread.State.RUNNABLE
                    || (ModuleLayer.boot().findModule("java.management").isPresent() && Management.canStop(thread));
            return stopsAtOnce ? List.of(thread.getStackTrace()) : List.of();
        } catch (SecurityException e) {
            return List.of();
        }
    }

    /** It is a class of its own, so that it loads only where {@code java.management} exists. */
    private static final class Management {
        private static final Set<String> COLLECTORS_WITHOUT_LOOP_POLLS = Set.of("Copy", "PS Scavenge");

        @SuppressWarnings("deprecation") // JDK 17 has no threadId().
        static boolean canStop(Thread thread) {
            if (ManagementFactory.getGarbageCollectorMXBeans().stream()
                    .noneMatch(collector -> COLLECTORS_WITHOUT_LOOP_POLLS.contains(collector.getName()))) {
                return true;
            }
            // Without a stack depth, this stops no thread.
            ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
            return info != null && info.isInNative();
        }
    }
}
