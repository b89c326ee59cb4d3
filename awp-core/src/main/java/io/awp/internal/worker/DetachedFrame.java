package io.awp.internal.worker;

import io.awp.Frame;
import io.awp.Key;
import io.awp.internal.ring.PayloadView;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.RecordTarget;
import io.awp.internal.shard.UnprocessedRecord;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A view of a record that is not at a worker's place in its ring: an urgent task, a conflated frame, one left over, or
 * a recorded one.
 */
public final class DetachedFrame extends PayloadView implements Frame, RecordTarget {
    private final @Nullable WorkerInstance instance;
    private @Nullable Key key;
    private @Nullable Runnable task;
    private long position;
    private long word;
    private long sequence;

    DetachedFrame(@Nullable WorkerInstance instance) {
        super(Ring.EMPTY);
        this.instance = instance;
    }

    /** Returns a view that belongs to no worker, and is not open. */
    public static DetachedFrame unbound() {
        return new DetachedFrame(null);
    }

    /** Returns a view that stays valid until it is ended. The key's id must not have been freed yet. */
    public static DetachedFrame of(UnprocessedRecord record, KeyTable keys, @Nullable WorkerInstance reporter) {
        DetachedFrame frame = new DetachedFrame(reporter);
        Runnable task = record.isTask() ? record.task() : null;
        frame.open(record.ring(), record.position(), record.word(), record.sequence(), record.key(keys), task);
        return frame;
    }

    @Override
    public void open(Ring ring, long at, long commitWord, long number, Key of, @Nullable Runnable toRun) {
        pointAt(ring);
        position = at;
        word = commitWord;
        sequence = number;
        key = of;
        task = toRun;
        begin(ring.offset(at), commitWord);
    }

    void close() {
        end();
        task = null;
    }

    /** The record that it shows, if any. */
    @Nullable
    UnprocessedRecord held() {
        return isOpen() ? new UnprocessedRecord(ring(), position, word, sequence, key, task) : null;
    }

    @Nullable
    Runnable ownTask() {
        return task;
    }

    @Override
    public Optional<Runnable> task() {
        requireOpen();
        return Optional.ofNullable(task);
    }

    @Override
    public Key key() {
        requireOpen();
        return Objects.requireNonNull(key);
    }

    @Override
    public long sequence() {
        requireOpen();
        return sequence;
    }

    @Override
    public boolean isAbandoned() {
        return instance != null && instance.isAbandoned();
    }

    @Override
    public String toString() {
        return describe(this, isOpen());
    }

    static String describe(Frame frame, boolean open) {
        return open
                ? "frame " + frame.sequence() + " of " + frame.key() + ", " + frame.length() + " bytes"
                : "frame (ended)";
    }
}
