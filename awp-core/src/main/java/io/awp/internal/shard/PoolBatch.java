package io.awp.internal.shard;

import io.awp.Batch;
import io.awp.Claim;
import io.awp.Frame;
import io.awp.Key;
import io.awp.Payload;
import io.awp.RejectedBatchException;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Batch}. It gathers each shard's frames in a {@link Stage}, outside the ring, so it holds nobody up. A stage is sent
 * when it is full, and at the close.
 */
public final class PoolBatch extends Padded implements Batch {
    private static final long CLOSED = 0;
    private static final long OPEN = 1;
    private static final long CLAIMING = 2;

    private static final int MAX_CAUSES = 16;

    private long state = CLOSED;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    private final Lease lease;
    private final KeyTable keys;
    private final @Nullable Stage[] stages;

    /** The shards whose stages this batch has used, in the order of their first frames. */
    private final int[] used;

    private int usedCount;

    /**
     * The keys of the staged frames, by id. Storing a reference for each frame instead would cost a garbage collector's
     * barrier. An entry stays until another key has its id.
     */
    private InternedKey[] known = {};

    private final List<Frame> refused = new ArrayList<>();
    private final List<RuntimeException> causes = new ArrayList<>();

    private final FrameCopies copies = new FrameCopies();

    PoolBatch(Lease lease, KeyTable keys) {
        this.lease = lease;
        this.keys = keys;
        this.stages = new Stage[lease.shards.length];
        this.used = new int[stages.length];
    }

    Batch open() {
        state = OPEN;
        return this;
    }

    boolean isOpen() {
        return state != CLOSED;
    }

    @Override
    public Claim claim(Key key, int length) {
        Stage stage = stageWithRoom(key, length);
        if (stage == null) {
            return openBypassClaim((InternedKey) key, length);
        }
        state = CLAIMING;
        return stage.open(key.id(), length);
    }

    void claimEnded() {
        state = OPEN;
    }

    @Override
    public void submit(Key key, byte[] payload) {
        copyIn(key, payload, 0, payload.length, 0);
    }

    @Override
    public void submit(Key key, byte[] source, int offset, int length) {
        submit(key, source, offset, length, 0);
    }

    @Override
    public void submit(Key key, byte[] source, int offset, int length, int flags) {
        copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.length), length, flags);
    }

    @Override
    public void submit(Key key, Payload frame) {
        copyIn(key, frame, 0, frame.length(), frame.flags());
    }

    @Override
    public void submit(Key key, ByteBuffer source) {
        copyIn(key, source, source.position(), source.remaining(), 0);
    }

    @Override
    public void submit(Key key, DirectBuffer source, int offset, int length) {
        copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.capacity()), length, 0);
    }

    private void copyIn(Key key, Object source, int offset, int length, int flags) {
        Stage stage = stageWithRoom(key, length);
        if (stage != null) {
            stage.add(key.id(), source, offset, length, flags);
            return;
        }
        try (BypassClaim claim = openBypassClaim((InternedKey) key, length)) {
            claim.copyIn(source, offset);
            claim.flags(flags).commit();
        }
    }

    /** Returns the key's stage, once it has room for a payload; or null if the key's frames bypass the ring. */
    private @Nullable Stage stageWithRoom(Key anyKey, int length) {
        InternedKey key = (InternedKey) anyKey;
        InternedKey[] byId = known;
        int id = key.id();
        if (state == OPEN && id < byId.length && byId[id] == key && !key.isRetired()) {
            Stage stage = stages[key.shard()];
            if (stage != null && stage.takesPlainly(length)) {
                return stage;
            }
        }
        return makeRoom(keys.own(key), length);
    }

    private @Nullable Stage makeRoom(InternedKey key, int length) {
        if (state != OPEN) {
            throw state == CLOSED
                    ? new IllegalStateException("this batch is closed; get another from batch()")
                    : RingClaim.stillOpen();
        }
        if (key.isConflated()) {
            return null;
        }
        Publication publication = lease.shards[key.shard()].publication();
        int span = Header.span(publication.shape(length));
        learn(key);
        Stage stage = stages[key.shard()];
        if (stage != null && stage.isInUse() && !stage.hasRoom(length)) {
            stage.send();
        }
        if (stage == null || !stage.isInUse()) {
            used[usedCount++] = key.shard();
        }
        if (stage == null || stage.capacity() < span) {
            stage = new Stage(this, publication, span, stage);
            stages[key.shard()] = stage;
        }
        stage.use(key);
        return stage;
    }

    private void learn(InternedKey key) {
        if (key.id() >= known.length) {
            known = Arrays.copyOf(known, BitUtil.findNextPositivePowerOfTwo(key.id() + 1));
        }
        InternedKey earlier = known[key.id()];
        if (earlier != key) {
            // Staged frames may still name the key that had this id.
            Stage stage = earlier == null ? null : stages[earlier.shard()];
            if (stage != null) {
                stage.send();
            }
            known[key.id()] = key;
        }
    }

    private BypassClaim openBypassClaim(InternedKey key, int length) {
        lease.shards[key.shard()].bypass().requireFits(key, length);
        BypassClaim claim = lease.bypassClaim();
        claim.open(key, length);
        state = CLAIMING;
        return claim;
    }

    InternedKey keyOf(int id) {
        return known[id];
    }

    /** Keeps a copy of a frame that was refused, for the close to report. */
    void refuse(Region from, long position, long word, Key key, RuntimeException cause) {
        refused.add(copies.copy(from, position, word, refused.size(), key, null));
        if (causes.size() < MAX_CAUSES && !causes.contains(cause)) {
            causes.add(cause);
        }
    }

    @Override
    public void close() {
        if (state == CLOSED) {
            return;
        }
        if (state == CLAIMING) {
            lease.abortBypassClaim();
        }
        for (int i = 0; i < usedCount; i++) {
            Objects.requireNonNull(stages[used[i]]).finish();
        }
        usedCount = 0;
        state = CLOSED;
        lease.setBusy(false);
        if (!refused.isEmpty()) {
            RejectedBatchException refusal = new RejectedBatchException(refused, causes.get(0));
            causes.stream().skip(1).forEach(refusal::addSuppressed);
            refused.clear();
            causes.clear();
            throw refusal;
        }
    }
}
