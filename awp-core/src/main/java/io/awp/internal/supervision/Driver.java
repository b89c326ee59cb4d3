package io.awp.internal.supervision;

import io.awp.ShutdownReport;
import io.awp.internal.worker.Worker;
import java.time.Duration;
import java.util.stream.Stream;

/** What runs a pool's workers and its shutdown: the {@link Supervisor}, or the callers of a threadless pool. */
public interface Driver {

    /** Begins the shutdown, or turns it into a halt. Returns whether this was the first call. */
    boolean beginShutdown(Duration deadline, boolean drain);

    ShutdownReport awaitShutdown();

    /** Whether the caller is in one of this pool's callbacks. */
    boolean isCallbackThread();

    /** Runs the workers once if that is the caller's job, and returns whether it was. */
    boolean helpOut();

    EventFeed events();

    /** The workers whose threads are worth a look, abandoned ones too. */
    Stream<Worker> workers();
}
