package io.awp.internal.worker;

import io.awp.Frame;
import io.awp.Key;
import io.awp.internal.ring.PayloadView;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.UnprocessedRecord;
import org.jspecify.annotations.Nullable;

/** A view of an {@link UnprocessedRecord}, which stays valid until it is ended. */
public final class RetainedFrame extends PayloadView implements Frame {
    private final Key key;
    private final long sequence;
    private final @Nullable WorkerInstance reporter;

    /** The key's id must not have been freed yet. */
    public RetainedFrame(UnprocessedRecord record, KeyTable keys, @Nullable WorkerInstance reporter) {
        super(record.ring());
        this.key = keys.byId(record.keyId());
        this.sequence = record.sequence();
        this.reporter = reporter;
        begin(record.ring().offset(record.position()), record.word());
    }

    @Override
    public Key key() {
        requireOpen();
        return key;
    }

    @Override
    public long sequence() {
        requireOpen();
        return sequence;
    }

    @Override
    public boolean isAbandoned() {
        return reporter != null && reporter.isAbandoned();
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
