package io.awp.internal.event;

import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.RunningCall;
import io.awp.ShutdownReport;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The flight-recorder events. Their names and fields are public, as recordings are kept and read by tools. */
@SuppressWarnings("unused")
final class FlightEvents {
    private FlightEvents() {}

    @Category("AWP")
    @StackTrace(false)
    abstract static class PoolFact extends Event {
        @Label("Pool")
        @Nullable
        String pool;
    }

    abstract static class ShardFact extends PoolFact {
        @Label("Shard")
        int shard;
    }

    abstract static class Incident extends ShardFact {
        @Label("Worker")
        int worker;

        @Label("Lasted")
        @Timespan
        long lasted;

        @Label("Key")
        @Nullable
        String key;

        @Label("Call")
        @Nullable
        String call;

        @Label("Cause")
        @Nullable
        String cause;
    }

    @Name("io.awp.Stall")
    @Label("Stall")
    static final class Stall extends Incident {}

    @Name("io.awp.Restart")
    @Label("Restart")
    static final class Restart extends Incident {}

    @Name("io.awp.ShardFailure")
    @Label("Shard Failure")
    static final class ShardFailure extends Incident {}

    @Name("io.awp.Move")
    @Label("Worker Moved")
    static final class Move extends Incident {
        @Label("From Thread")
        int fromThread;

        @Label("To Thread")
        int toThread;

        Move(PoolEvent event) {
            fromThread = event.previousThread().orElse(-1);
            toThread = event.thread().orElse(-1);
        }
    }

    @Name("io.awp.OverBudget")
    @Label("Call over the Handler Budget")
    static final class OverBudget extends Incident {
        @Label("Sequence")
        long sequence;

        OverBudget(PoolEvent event) {
            sequence = event.sequence().orElse(-1);
        }
    }

    @Name("io.awp.Backpressure")
    @Label("Producer Parked on a Full Ring")
    @StackTrace(true)
    @Threshold("1 ms")
    static final class Backpressure extends ShardFact {}

    @Name("io.awp.Shutdown")
    @Label("Shutdown")
    static final class Shutdown extends PoolFact {
        @Label("Clean")
        boolean clean;

        @Label("Lasted")
        @Timespan
        long lasted;

        @Label("Submitted")
        long submitted;

        @Label("Unprocessed")
        long unprocessed;
    }

    static void incident(String pool, PoolEvent event) {
        Incident incident = switch (event.kind()) {
            case STALL -> new Stall();
            case RESTART -> new Restart();
            case SHARD_FAILURE -> new ShardFailure();
            case MOVE -> new Move(event);
            case OVER_BUDGET -> new OverBudget(event);
            default -> null;
        };
        if (incident != null && incident.isEnabled()) {
            incident.pool = pool;
            incident.shard = event.shard();
            incident.worker = event.worker().orElse(-1);
            incident.lasted = event.duration().toNanos();
            incident.key =
                    event.call().flatMap(RunningCall::key).map(Key::toString).orElse(null);
            incident.call = event.call().map(RunningCall::toString).orElse(null);
            incident.cause =
                    event.cause().map(cause -> cause.getClass().getName()).orElse(null);
            incident.commit();
        }
    }

    static @Nullable Object beginWait() {
        if (!WaitType.TYPE.isEnabled()) {
            return null;
        }
        Backpressure wait = new Backpressure();
        wait.begin();
        return wait;
    }

    private static final class WaitType {
        static final EventType TYPE = EventType.getEventType(Backpressure.class);
    }

    static void endWait(Object begun, String pool, int shard) {
        Backpressure wait = (Backpressure) begun;
        wait.pool = pool;
        wait.shard = shard;
        wait.commit();
    }

    static void shutdown(String pool, ShutdownReport report) {
        Shutdown event = new Shutdown();
        if (!event.isEnabled()) {
            // Asking for the counts would walk the backlog.
            return;
        }
        event.pool = pool;
        event.clean = report.isClean();
        event.lasted = report.duration().toNanos();
        event.submitted = report.submitted();
        event.unprocessed = report.unprocessed();
        event.commit();
    }
}
