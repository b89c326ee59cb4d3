package io.awp.internal.conflation;

import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Trailer;
import io.awp.internal.routing.IdTable;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.shard.Bypass;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import org.jspecify.annotations.Nullable;

/**
 * The producers' side of a shard's conflated keys. A producer puts a frame in its key's {@link ConflationSlot}, and if that had
 * none pending, pushes the slot on a stack for the {@link ConflatedSource}. The push is also the fence for the wake-up in
 * {@link Shard}.
 */
public final class ConflationQueue implements Bypass {
    private final Shard shard;
    private final ShardFlags flags;
    private final ConflationSlots slots;
    private final int maxPayload;
    private final boolean timestamps;
    private final int trailerBytes;
    private final PendingStack stack = new PendingStack();

    private ConflationQueue(Shard shard, IdTable<ConflationSlot> byId, int maxPayload, boolean timestamps) {
        this.shard = shard;
        this.flags = shard.flags();
        this.trailerBytes = shard.memory().outlivesProcess() ? Trailer.BYTES : 0;
        this.slots = new ConflationSlots(
                byId, ConflationCell.size(maxPayload + trailerBytes, timestamps), maxPayload, shard.memory());
        this.maxPayload = maxPayload;
        this.timestamps = timestamps;
    }

    /** Plugs conflation into each shard and worker of a group that has not started. */
    public static void install(WorkerGroup group, int maxPayload) {
        PoolContext context = group.context();
        IdTable<ConflationSlot> byId = new IdTable<>(context.keys().idLimit());
        for (Worker worker : group.workers()) {
            ConflationQueue queue = new ConflationQueue(
                    worker.shard(), byId, maxPayload, context.config().rings().timestamps());
            worker.shard().setBypass(queue);
            worker.addFrameSource(new ConflatedSource(queue.slots, queue.stack, worker), true);
        }
    }

    @Override
    public int maxPayload() {
        return maxPayload;
    }

    @Override
    public void requireFits(InternedKey key, int length) {
        if (length < 0 || length > maxPayload) {
            throw new IllegalArgumentException("payload length is " + length + " bytes, but must be from 0 to "
                    + maxPayload + " for key " + key + "; that is the maxPayloadBytes of conflatedFeeds");
        }
    }

    @Override
    public void requireAdmitted(InternedKey key, int length) {
        requireFits(key, length);
        if (flags.has(ShardFlags.REFUSING | ShardFlags.CLOSING)) {
            shard.requireOpen();
        }
        if (key.isRetired()) {
            throw new RetiredKeyException(key);
        }
    }

    @Override
    public void submit(InternedKey key, Object source, int offset, int length, int userFlags, long stamp) {
        requireAdmitted(key, length);
        ConflationSlot slot = slots.find(key);
        slot = slot != null ? slot : slots.create(key, 0);
        int index = slot == null ? -1 : slot.acquire();
        if (slot == null || index < 0) {
            throw tooLate(key);
        }
        ConflationSlot.Outcome outcome = ConflationSlot.Outcome.SEALED;
        try {
            ConflationCell cell = slot.cell(index);
            if (cell == null) {
                cell = slots.newCell();
                slot.assign(index, cell);
            }
            int at = cell.offset + ConflationCell.RECORD;
            int shape = Header.shape(length + trailerBytes, timestamps, Header.CELL);
            cell.slab.putHeader(at, Header.word(shape, Header.FRAME, length), key.id(), userFlags);
            cell.slab.putStamp(at, shape, stamp);
            cell.slab.putPayload(at, source, offset, length);
            if (trailerBytes > 0) {
                Trailer.put(cell.bytes, at, 0, Header.word(shape, Header.FRAME, length), Trailer.OUTSIDE);
            }
            outcome = slot.publish(index);
        } finally {
            if (outcome == ConflationSlot.Outcome.SEALED) {
                slot.release(index);
            }
        }
        if (outcome == ConflationSlot.Outcome.BECAME_PENDING) {
            stack.push(slot);
            shard.wakeSleepers();
        } else if (outcome == ConflationSlot.Outcome.SEALED) {
            throw tooLate(key);
        }
    }

    /** Has a key's sequences carry on from an earlier process's, with the frame that was pending there, if any. */
    public void inherit(InternedKey key, long sequence, @Nullable FrameView pending) {
        slots.create(key, sequence);
        if (pending != null) {
            long stamp = Header.isStamped(pending.commitWord()) ? pending.submitNanos() : System.nanoTime();
            submit(key, pending, 0, pending.length(), pending.flags(), stamp);
        }
    }

    private RuntimeException tooLate(InternedKey key) {
        return key.isRetired()
                ? new RetiredKeyException(key)
                : shard.refuse(RejectedException.Reason.CLOSED, "is closed");
    }
}
