package io.awp.internal.shard;

import io.awp.Frame;
import io.awp.Key;
import io.awp.internal.concurrent.Handles;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.PayloadView;
import io.awp.internal.ring.Region;
import io.awp.internal.routing.KeyTable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The one {@link Frame}. Each source of frames reuses a view, which is open for as long as the source holds a record. A
 * frame that must outlast its source's place, as in a report, gets a {@link #fixed} view of its own.
 */
public final class FrameView extends PayloadView implements Frame {
    private static final VarHandle KEY = Handles.field(MethodHandles.lookup(), "key", Key.class);

    private long sequence;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    /** Finds the key by the id in the record's header. It is null if the key is always given. */
    private final @Nullable KeyTable keys;

    private volatile @Nullable Key key;
    private @Nullable Runnable task;
    private volatile boolean abandoned;
    private boolean detached;
    private boolean redelivered;

    /** Stands in for the commit word in the memory, unless it is empty. */
    private long word = Header.EMPTY;

    /** Makes a view that is not open. */
    public FrameView(Region region, @Nullable KeyTable keys) {
        super(region);
        this.keys = keys;
    }

    /** Returns a view of one record that stays open. */
    public static FrameView fixed(
            Region region, long position, long word, long sequence, Key key, @Nullable Runnable task) {
        FrameView view = new FrameView(region, null);
        view.word = word;
        view.open(position, word, sequence, key, task);
        return view;
    }

    /** Returns a fixed view of the record that this one shows. */
    public FrameView copy() {
        return fixed(region(), position(), commitWord(), sequence, key(), task);
    }

    /** Shows a frame whose header names its key. */
    public void open(long position, long commitWord, long number) {
        begin(position, commitWord);
        sequence = number;
    }

    /** Shows a frame or a task of the given key. */
    public void open(long position, long commitWord, long number, Key of, @Nullable Runnable toRun) {
        // A volatile store would cost each replayed frame a fence.
        KEY.setRelease(this, of);
        task = toRun;
        open(position, commitWord, number);
    }

    /** Makes the next record stand for a task, or with null, for a frame. */
    public void setTask(@Nullable Runnable toRun) {
        task = toRun;
    }

    /** Leaves the view to a call that its worker goes on without. It keeps its key, though the key's id may be reused. */
    public void detach() {
        key = key();
        detached = true;
    }

    /** Marks all that the view shows from now on. */
    public void markRedelivered() {
        redelivered = true;
    }

    @Override
    public boolean isRedelivered() {
        return redelivered;
    }

    public boolean isDetached() {
        return detached;
    }

    /** Tells the call that the pool no longer waits for it. */
    public void abandon() {
        abandoned = true;
    }

    public @Nullable Runnable taskOrNull() {
        return task;
    }

    @Override
    public long commitWord() {
        long stored = super.commitWord();
        return word == Header.EMPTY ? stored : word;
    }

    @Override
    public Key key() {
        // The table comes first: if it shows a later owner of the id, this view's own key is sure to be visible.
        int id = keyId();
        Key current = keys == null ? null : keys.byId(id);
        Key own = key;
        return own != null ? own : Objects.requireNonNull(current);
    }

    @Override
    public long sequence() {
        requireOpen();
        return sequence;
    }

    @Override
    public boolean isAbandoned() {
        return abandoned;
    }

    @Override
    public Optional<Runnable> task() {
        requireOpen();
        return Optional.ofNullable(task);
    }

    @Override
    public String toString() {
        return isOpen() ? "frame " + sequence + " of " + key() + ", " + length() + " bytes" : "frame (ended)";
    }
}
