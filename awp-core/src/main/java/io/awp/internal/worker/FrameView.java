package io.awp.internal.worker;

import io.awp.Frame;
import io.awp.Key;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.PayloadView;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.Leftover;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A worker's reusable frame, or a lasting view of one that was left over. */
public final class FrameView extends PayloadView implements Frame {
    private final KeyTable keys;
    private final boolean timestamps;
    private final @Nullable CallGuard guard;
    private long sequence;

    /** Set when the frame outlasts its place in the shard's order, after which its key's id may be reused. */
    private volatile @Nullable Key fixedKey;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    FrameView(WorkerSetup setup, Ring anyRing, @Nullable CallGuard guard) {
        super(anyRing);
        this.guard = guard;
        this.keys = setup.keys();
        this.timestamps = setup.timestamps();
    }

    /** Returns a view that stays valid. The key's id must not have been freed yet. */
    static FrameView lasting(WorkerSetup setup, Leftover leftover) {
        FrameView view = new FrameView(setup, leftover.ring(), null);
        view.begin(leftover);
        view.fixKey(keyOf(setup.keys(), leftover.ring(), leftover.position()));
        return view;
    }

    static Key keyOf(KeyTable keys, Ring ring, long position) {
        return keys.byId(ring.buffer().getInt(ring.offset(position) + Header.KEY_OFFSET));
    }

    void begin(Ring ring, long position, long word, long frameSequence) {
        begin(ring, position, word);
        sequence = frameSequence;
    }

    void begin(Leftover leftover) {
        begin(leftover.ring(), leftover.position(), leftover.word(), leftover.sequence());
    }

    void fixKey(Key key) {
        fixedKey = key;
    }

    @Override
    public Key key() {
        // The table first: if it shows a later owner of the id, the fixed key is sure to be visible.
        Key current = keys.byId(keyId());
        Key fixed = fixedKey;
        return fixed != null ? fixed : current;
    }

    @Override
    public long sequence() {
        requireOpen();
        return sequence;
    }

    @Override
    public long submitNanos() {
        if (!timestamps) {
            throw new IllegalStateException("frames carry no submit time; build the pool with timestamps(true)");
        }
        return stamp();
    }

    @Override
    public boolean isAbandoned() {
        return guard != null && guard.state() == CallGuard.REVOKED;
    }

    @Override
    public Optional<Runnable> task() {
        return Optional.ofNullable(noteOfTask());
    }

    @Override
    public String toString() {
        return isOpen() ? "frame " + sequence + " of " + key() + ", " + length() + " bytes" : "frame (ended)";
    }
}
