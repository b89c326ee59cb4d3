package io.awp.internal.shard;

import io.awp.RingMode;
import io.awp.Timing;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingReader;
import io.awp.internal.ring.RingScan;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A shard's rings, and the judge of which records in them were accepted. There is one ring, except after a call was
 * given up on: that call keeps its ring, producers move to a fresh one, and workers follow once the old one is drained.
 * Positions keep growing from ring to ring.
 *
 * <p><b>Commit against close.</b> A producer stores its commit word, fences, then reads the gate. The closing side sets
 * the gate, fences, then reads the ring. So a producer that finds the gate open knows that its frame will be seen.
 * (Checking first would accept frames that nobody counts.) One that finds it closed asks {@link #wasAccepted} under the
 * lock. Workers {@linkplain #advance leave} a ring, and the report {@linkplain #closeBooks counts} it, under that lock
 * too: either they have been, and have recorded what they left out, or they will come and see the frame.
 *
 * <p><b>Leaving a replaced ring.</b> With several producers the seal in the tail makes it final. A lone producer may
 * still be writing to the old ring unseen, so workers stay there until it shows up in the new one.
 */
public final class RingChain {
    private final Object lock;
    private final Gate gate;
    private final RingMode mode;
    private final Timing timing;

    /** The ring that producers write to: the last segment's. */
    private volatile Ring current;

    private volatile Segment first;
    private Segment last;

    /** Positions that a shutdown has passed by: a commit there comes too late. */
    private final List<Stretch> voided = new ArrayList<>();

    private long submitted;
    private boolean booksClosed;

    private record Stretch(long from, long to) {}

    RingChain(Object lock, Gate gate, RingMode mode, int capacity, Timing timing) {
        this.timing = timing;
        this.lock = lock;
        this.gate = gate;
        this.mode = mode;
        this.current = new Ring(mode, capacity, 0, timing);
        this.first = new Segment(current);
        this.last = first;
    }

    public Ring current() {
        return current;
    }

    /** The segment that workers read. */
    public Segment first() {
        return first;
    }

    /** Returns the ring of a record that is still open, or null if a shutdown has left that ring behind. */
    @Nullable
    Ring ringAt(long position) {
        Ring ring = current;
        return position >= ring.start() ? ring : earlierRingAt(position);
    }

    private @Nullable Ring earlierRingAt(long position) {
        synchronized (lock) {
            Ring found = null;
            for (Segment s = first; s != null && s.ring.start() <= position; s = s.next) {
                found = s.ring;
            }
            return found;
        }
    }

    /**
     * Allocates a ring to {@link #append} while a stuck call holds the current one's head. Its positions lie beyond any
     * that the current ring can reach.
     */
    public Ring newRing() {
        Ring old = current;
        return new Ring(mode, old.capacity(), old.tail() + 2L * old.capacity(), timing);
    }

    /** Sends producers to a fresh ring. The caller holds the lock. */
    void append(Ring ring) {
        Segment segment = new Segment(ring);
        Ring old = current;
        last.next = segment;
        last = segment;
        current = ring;
        if (mode.isMultiProducer()) {
            old.seal();
        }
    }

    /** Whether {@link #advance} has anything to do, for a reader that has just peeked and found nothing. */
    public boolean canAdvance(Segment segment, RingReader reader) {
        return segment.end != Segment.NO_END || (takesNoMore(segment) && segment.ring.tail() <= reader.position());
    }

    private boolean takesNoMore(Segment segment) {
        Segment next = segment.next;
        return gate.has(Gate.CLOSED)
                || (next != null && (mode.isMultiProducer() ? segment.ring.isSealed() : isUsed(next.ring)));
    }

    private static boolean isUsed(Ring ring) {
        return ring.tail() > ring.start();
    }

    /** Leaves a drained ring. Returns the segment to read now, which may be the same, or null if the shard is done. */
    public @Nullable Segment advance(Segment segment, RingReader reader) {
        synchronized (lock) {
            if (segment.end == Segment.NO_END) {
                VarHandle.fullFence();
                if (segment.ring.tail() > reader.position() || !reader.end()) {
                    return segment;
                }
                segment.end = reader.position();
                if (gate.has(Gate.CLOSED)) {
                    voidRest(segment, segment.end);
                }
                Segment next = segment.next;
                if (next != null) {
                    next.firstSequence = segment.firstSequence + reader.frames();
                    first = next;
                    segment.next = null;
                }
            }
            return first.end == Segment.NO_END ? first : null;
        }
    }

    /** The position that workers will have reached once every record reserved so far is behind them. */
    public long horizon() {
        synchronized (lock) {
            long horizon = first.limit();
            for (Segment s = first.next; s != null; s = s.next) {
                horizon = isUsed(s.ring) ? s.ring.tail() : horizon;
            }
            return horizon;
        }
    }

    /** Whether a frame that was committed after the gate closed has been, or will be, handled or counted. */
    boolean wasAccepted(long position) {
        synchronized (lock) {
            return voided.stream().noneMatch(stretch -> position >= stretch.from && position < stretch.to);
        }
    }

    /** Counts the accepted frames. It walks the backlog. */
    public long submitted() {
        synchronized (lock) {
            if (!booksClosed) {
                long count = first.firstSequence;
                for (Segment s = first; s != null; s = s.next) {
                    count += RingScan.countFrames(s.ring, s.limit());
                }
                submitted = Math.max(submitted, count);
            }
            return submitted;
        }
    }

    /** The space that unfinished records take. */
    public long depthBytes() {
        synchronized (lock) {
            long bytes = 0;
            for (Segment s = first; s != null; s = s.next) {
                long limit = s.limit();
                bytes += Math.max(0, limit - (s == last ? s.ring.head() : s.ring.cursor()));
            }
            return bytes;
        }
    }

    /** Fixes for good which frames were accepted, and lists those not taken. The workers must have stopped. */
    public List<Leftover> closeBooks() {
        synchronized (lock) {
            VarHandle.fullFence();
            List<Leftover> leftovers = new ArrayList<>();
            long taken = first.firstSequence + first.ring.framesTaken();
            for (Segment s = first; s != null; s = s.next) {
                Ring ring = s.ring;
                long limit = s.limit();
                RingScan.visit(ring, limit, new RingScan.Visitor() {
                    @Override
                    public void frame(long position, long word) {
                        leftovers.add(new Leftover(ring, position, word, taken + leftovers.size()));
                    }

                    @Override
                    public void unfinished(long from, long to) {
                        voided.add(new Stretch(from, to));
                    }
                });
                voidRest(s, limit);
            }
            submitted = taken + leftovers.size();
            booksClosed = true;
            return leftovers;
        }
    }

    /** Refuses whatever is reserved in a segment from a position on. */
    private void voidRest(Segment segment, long from) {
        Segment next = segment.next;
        voided.add(new Stretch(from, next == null ? Long.MAX_VALUE : next.ring.start()));
    }
}
