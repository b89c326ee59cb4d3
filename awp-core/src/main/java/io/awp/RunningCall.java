package io.awp;

import io.awp.internal.event.CallSnapshot;
import java.util.List;
import java.util.Optional;

/** An immutable picture of a thread in user code that the pool was waiting for. Any thread may read it. */
public sealed interface RunningCall permits CallSnapshot {

    /** Returns what was running, in words, such as {@code handler} or {@code error handler}. */
    String activity();

    /** Returns the thread's name. */
    String threadName();

    /** Returns the key of the frame concerned, if there is one. */
    Optional<Key> key();

    /**
     * Returns the thread's stack, innermost call first. It is empty if it could not be had in time, or without the risk
     * of freezing the JVM: for running Java code under the Serial or Parallel collector, and for any runnable thread if
     * the runtime lacks {@code java.management}.
     */
    List<StackTraceElement> stack();
}
