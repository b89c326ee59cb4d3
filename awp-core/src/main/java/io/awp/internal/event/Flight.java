package io.awp.internal.event;

import io.awp.ShutdownReport;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Sends events to JDK Flight Recorder. Until that has been started, it loads none of their classes and allocates nothing. */
public final class Flight {
    /** A trimmed runtime may lack the module. */
    private static final boolean PRESENT =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Flight() {}

    private static boolean isOn() {
        return PRESENT && FlightRecorder.isInitialized();
    }

    static void event(Event event) {
        if (isOn()) {
            FlightEvents.incident(event.poolName(), event);
        }
    }

    /** Returns what to pass to {@link #endWait}, for a producer that is about to park. */
    public static @Nullable Object beginWait() {
        return isOn() ? FlightEvents.beginWait() : null;
    }

    public static void endWait(@Nullable Object wait, String pool, int shard) {
        if (wait != null) {
            FlightEvents.endWait(wait, pool, shard);
        }
    }

    /**
     * The event has the report's counts, which take a walk over the backlog. A long walk would overrun the deadline, so it
     * gets a thread of its own. That is no daemon, or the event would be lost whenever the JVM exits next.
     */
    public static void shutdown(String pool, ShutdownReport report, boolean slowToCount) {
        if (!isOn()) {
            return;
        }
        if (slowToCount) {
            Thread counter = new Thread(() -> FlightEvents.shutdown(pool, report), pool + "-flight");
            counter.setDaemon(false);
            counter.start();
        } else {
            FlightEvents.shutdown(pool, report);
        }
    }
}
