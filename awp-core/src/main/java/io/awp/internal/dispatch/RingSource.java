package io.awp.internal.dispatch;

import io.awp.Key;
import io.awp.internal.event.Activity;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.RingReader;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.shard.ShardRing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Yields the frames and tasks of a shard's rings, in order. It stops at each of the shard's {@link Barriers}, and follows the
 * shard from ring to ring. It takes no locked instruction, unless several workers share the ring.
 */
public final class RingSource extends RingReader implements Source {
    /** The number of the shard's frames in earlier rings. */
    private long firstSequence;

    /** The greatest depth that it has told the shard of. */
    private long maxDepth;

    /** Whether it has read the tail in this turn. */
    private boolean depthSampled;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    private final Shard shard;
    private final ShardFlags flags;
    private final KeyTable keys;
    private final Barriers.Cursor barriers;
    private final int frameCall;
    private final int taskCall;

    /** It is open during a call. */
    private FrameView frame;

    /** Whether the shard is closed, and its last record has been taken. */
    private boolean drained;

    RingSource(Shard shard, KeyTable keys, Barriers.Cursor barriers, Invoker invoker) {
        super(shard.rings().first());
        this.firstSequence = shard.rings().first().firstSequence();
        this.shard = shard;
        this.flags = shard.flags();
        this.keys = keys;
        this.barriers = barriers;
        this.frameCall = invoker.callOf(Activity.FRAME);
        this.taskCall = invoker.callOf(Activity.TASK);
        this.frame = new FrameView(ring().region(), keys);
    }

    @Override
    public int poll(Invoker invoker, int limit) {
        int records = 0;
        while (records < limit) {
            long word = peek();
            // This is read after the word, so a halt, an urgent task, a barrier or a move from before the commit comes
            // first.
            int seen = flags.get();
            long barrier = (seen & ShardFlags.BARRIERS) == 0 ? Long.MAX_VALUE : barriers.nextPosition();
            if (!Header.isReady(word)
                    || (seen & ShardFlags.URGENT) != 0
                    || position() >= barrier
                    || !invoker.mayCall()) {
                break;
            }
            if (take(word)) {
                int most = (seen & ShardFlags.ROOM_WANTED) != 0 ? 1 : limit - records;
                int taken = Header.isUntimedFrame(word) && !isShared()
                        ? deliverRun(invoker, word, seen, most, Math.min(runEnd(), barrier))
                        : deliverOne(invoker, word);
                if (taken == 0) {
                    break;
                }
                records += taken;
                if (isReleaseDue() || flags.has(ShardFlags.ROOM_WANTED)) {
                    releaseRoom();
                }
            }
        }
        return records;
    }

    /** The hot loop. It delivers frames in a row for as long as the shard's flags stay as they were, and returns how many. */
    private int deliverRun(Invoker invoker, long firstWord, int seen, int limit, long end) {
        long before = frames();
        long last = before + limit;
        // Few variables live across the call, so that the compiler has registers left for the handler's code.
        for (long word = firstWord; ; ) {
            long next = position() + Header.span(word);
            frame.open(position(), word, firstSequence + frames());
            boolean counted = invoker.deliver(frame, frameCall);
            frame.end();
            if (!counted) {
                break;
            }
            finishFrame(next);
            if (frames() == last || next >= end) {
                break;
            }
            word = frame.wordAt(next);
            if (!Header.isUntimedFrame(word) || flags.get() != seen) {
                break;
            }
        }
        return (int) (frames() - before);
    }

    /** Takes an aborted record, a task, a timed frame or any record of a shared ring. Returns 0 if that must stay where it is. */
    private int deliverOne(Invoker invoker, long word) {
        if (Header.isAccepted(word)) {
            boolean isTask = show(word);
            boolean counted = invoker.deliver(frame, isTask ? taskCall : frameCall, commitTime(position(), word));
            frame.end();
            frame.setTask(null);
            if (!counted) {
                return 0;
            }
            if (isTask) {
                ring().notes().setTask(position(), null);
            }
        }
        finish(word);
        return 1;
    }

    /** Opens the view on the record that was taken, and returns whether that is a task. */
    private boolean show(long word) {
        boolean isTask = Header.state(word) == Header.TASK;
        frame.setTask(isTask ? ring().notes().task(position()) : null);
        frame.open(position(), word, firstSequence + frames());
        return isTask;
    }

    private long commitTime(long position, long word) {
        return Header.isTimed(word) ? ring().notes().time(position) : Invoker.NOT_SAMPLED;
    }

    /** Follows the polls of a turn. Room is given back in larger steps, as that writes to memory near the producers'. */
    void endTurn() {
        depthSampled = false;
        if (isShared()) {
            releaseRoom();
        } else {
            publishCursor();
        }
    }

    /** Gives back the space of all finished records. */
    void releaseFinished() {
        if (hasUnreleased() && !isShared()) {
            releaseRoom();
        }
    }

    private void releaseRoom() {
        long depth = position() - ring().head();
        // Reading the tail takes its cache line from the producers, so a turn does that once at most.
        if (isReleaseDue() && !depthSampled) {
            depthSampled = true;
            depth = ring().depthBytes();
        }
        if (depth > maxDepth) {
            maxDepth = depth;
            shard.counters().sawDepth(depth);
        }
        release();
        shard.signalRoom();
    }

    /** Whether the reader has come to a drained ring's end, or to a claim that it may step over. */
    boolean canAdvance() {
        return !drained && !hasTaken() && shard.rings().canAdvance((ShardRing) ring(), this);
    }

    /** Takes that step. */
    void advance() {
        ShardRing ring = (ShardRing) ring();
        ShardRing next = shard.advance(ring, this);
        if (next == null) {
            drained = true;
            // Other workers may have drained later rings, and this one must still pass the barriers there.
            next = shard.rings().first();
        }
        if (next != ring) {
            moveTo(next);
            firstSequence = next.firstSequence();
            frame = new FrameView(next.region(), keys);
        }
    }

    /** Whether a call's frame is the one that this source holds. */
    boolean holds(@Nullable FrameView view) {
        return view == frame;
    }

    @Override
    public boolean hasWork() {
        return Header.isReady(peek());
    }

    @Override
    public boolean isDrained() {
        return drained;
    }

    @Override
    public void callLost(Activity call, @Nullable Key key, boolean abandoned) {
        if (frame.isDetached()) {
            leaveBehind(frame.commitWord());
            frame = new FrameView(ring().region(), keys);
        }
    }

    @Override
    public void listLeftOver(List<FrameView> left) {
        if (hasTaken() && Header.isAccepted(peek())) {
            show(peek());
            left.add(frame.copy());
        }
        publishCursor();
    }
}
