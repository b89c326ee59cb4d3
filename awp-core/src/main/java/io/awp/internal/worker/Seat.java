package io.awp.internal.worker;

import io.awp.Key;
import io.awp.Timing;
import io.awp.internal.recording.Samples;
import io.awp.internal.ring.Handles;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Padded;
import io.awp.internal.ring.RingReader;
import io.awp.internal.shard.Leftover;
import io.awp.internal.shard.Segment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What outlives a worker's thread: its place in the shard and its counters. One thread at a time owns it, as {@link
 * CallGuard} decides; any thread may read the counters.
 */
public class Seat extends Padded {
    private static final VarHandle PROCESSED = Handles.field(MethodHandles.lookup(), "processed", long.class);

    final Crew crew;
    final RingReader reader;
    final AtomicLong callbackErrors = new AtomicLong();
    private final int place;
    private final int index;
    private final AtomicLong errors = new AtomicLong();
    private final AtomicLong restarts = new AtomicLong();
    private final AtomicLong stalls = new AtomicLong();
    private final AtomicLong parks = new AtomicLong();
    private final AtomicLong budgetViolations = new AtomicLong();
    private final Progress progress = new Progress();
    private final @Nullable Samples samples;

    /** Guarded by the shard's lock. */
    private final ArrayDeque<Barrier> barriers = new ArrayDeque<>();

    Segment segment;

    /** An abandoned call's frame, until the error handler has had it. */
    @Nullable
    Owed owed;

    /** A barrier whose hook is being called. */
    @Nullable
    Barrier passing;

    volatile int cpu = Pinning.UNPINNED;

    /** The first barrier's position. */
    private volatile long nextBarrier = Long.MAX_VALUE;

    private volatile long processed;
    private volatile @Nullable Worker worker;

    record Owed(Leftover frame, Throwable error) {}

    private Seat(Crew crew, int place, int index) {
        this.crew = crew;
        this.place = place;
        this.index = index;
        this.samples = crew.setup().extras().timing() == Timing.OFF ? null : new Samples();
        this.segment = crew.shard().rings().first();
        this.reader = RingReader.of(segment.ring());
    }

    static Seat of(Crew crew, int place, int index) {
        return new Seat(crew, place, index) {
            @SuppressWarnings("unused")
            private long q0, q1, q2, q3, q4, q5, q6, q7;
        };
    }

    /** Makes a worker the one that serves this seat. */
    final void assign(Worker next) {
        worker = next;
        crew.shard().seat(place, next.thread());
    }

    /** The latest worker, which may have ended. */
    public final Worker worker() {
        return Objects.requireNonNull(worker);
    }

    final void countProcessed() {
        PROCESSED.setRelease(this, (long) PROCESSED.get(this) + 1);
    }

    final void countError() {
        errors.incrementAndGet();
    }

    final long sequence() {
        return segment.firstSequence() + reader.frames();
    }

    final @Nullable Key heldKey() {
        if (owed != null) {
            return FrameView.keyOf(crew.setup().keys(), owed.frame.ring(), owed.frame.position());
        }
        if (passing != null) {
            return passing.retired();
        }
        return reader.isHolding() ? FrameView.keyOf(crew.setup().keys(), reader.ring(), reader.position()) : null;
    }

    /** Whether the frame being handled lies in the ring that producers write to. */
    public final boolean holdsCurrentRing() {
        return reader.isHolding() && reader.ring() == crew.shard().rings().current();
    }

    /** Settles the frame, if any, of a call that has been abandoned, so that the next worker can go on. */
    final void writeOff(Activity activity, Throwable error) {
        if (owed == null && !reader.isHolding()) {
            return;
        }
        Leftover frame = Objects.requireNonNull(surrender());
        if (activity == Activity.ERROR_HANDLER) {
            countError();
        } else {
            owed = new Owed(frame, error);
        }
    }

    /** Counts a frame that a dying worker still holds, as on a full heap, so that the next does not take it again. */
    final void dropHeld() {
        if (reader.isHolding()) {
            if (Header.isAccepted(reader.held())) {
                countError();
            }
            reader.finish();
            reader.release();
        }
    }

    /** Gives up the unfinished frame, if any. Neither it nor anything after it in its ring is ever freed. */
    public final @Nullable Leftover surrender() {
        Leftover unfinished = owed != null ? owed.frame : null;
        owed = null;
        if (reader.isHolding()) {
            unfinished = new Leftover(reader.ring(), reader.position(), reader.held(), sequence());
        }
        reader.abandon();
        return unfinished;
    }

    final boolean isBarrierDue() {
        return reader.position() >= nextBarrier;
    }

    final void addBarrier(Barrier barrier) {
        barriers.add(barrier);
        nextBarrier = barriers.element().position();
    }

    final Barrier takeBarrier() {
        synchronized (crew.shard().lock()) {
            Barrier barrier = barriers.remove();
            nextBarrier =
                    barriers.isEmpty() ? Long.MAX_VALUE : barriers.element().position();
            return barrier;
        }
    }

    public final Crew crew() {
        return crew;
    }

    public final int index() {
        return index;
    }

    public final long processed() {
        return processed;
    }

    public final long errors() {
        return errors.get();
    }

    public final long finished() {
        return processed() + errors();
    }

    /** The more often this is called, the more exact it is. */
    public final long nanosSinceProgress() {
        return progress.observe(finished());
    }

    public final @Nullable Samples samples() {
        return samples;
    }

    final void countPark() {
        parks.incrementAndGet();
    }

    public final long parks() {
        return parks.get();
    }

    final void countBudgetViolation() {
        budgetViolations.incrementAndGet();
    }

    public final long budgetViolations() {
        return budgetViolations.get();
    }

    public final long callbackErrors() {
        return callbackErrors.get();
    }

    public final int cpu() {
        return cpu;
    }

    public final int place() {
        return place;
    }

    public final void countRestart() {
        restarts.incrementAndGet();
    }

    public final long restarts() {
        return restarts.get();
    }

    final void countStall() {
        stalls.incrementAndGet();
    }

    public final long stalls() {
        return stalls.get();
    }
}
