package io.awp.internal.shard;

import static io.awp.internal.shard.PendingStack.NO_KEY;

import io.awp.Key;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.ring.Header;
import io.awp.internal.routing.IdTable;
import io.awp.internal.routing.InternedKey;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A conflated frame's way through a shard. A producer puts it in its key's {@link ConflationSlot}, and if that had none
 * pending, pushes the slot on a stack. The worker takes the whole stack and turns it round, and so serves the keys in the
 * order in which they became pending. The push is also the fence for the wake-up in {@link Shard}.
 *
 * <p>A slot is pending a moment before it is pushed. So what must not miss a frame asks the slots themselves: a retirement, a
 * shutdown and {@link #mark}. The worker then waits for the push, as it does for an open claim.
 *
 * <p>A producer whose stack overflows half way may be unable to call anything. So it leaves a note of the push or the release
 * that it owes, and the worker or a later writer makes up for it.
 */
public final class ConflationQueue {

    /** What the queues of a pool's shards have in common. */
    public static final class Setup {
        final int maxPayload;
        private final IdTable<ConflationSlot> slots;

        public Setup(int maxPayload, int ids) {
            this.maxPayload = maxPayload;
            this.slots = new IdTable<>(ids);
        }
    }

    private final Shard shard;
    private final ShardFlags flags;
    private final ConflationSlots slots;
    private final int maxPayload;
    private final boolean timestamps;
    private final PendingStack stack = new PendingStack();
    private final Reader reader = new Reader();

    /** The worker's side, away from the producers' cache lines. It holds keys by their ids. */
    private static final class Reader extends Padded {
        long collected;
        long served;
        int first = NO_KEY;
        int last = NO_KEY;
        int reading = NO_KEY;

        /** Once all are sealed, the slots that may still have a frame pending. */
        @Nullable
        ArrayDeque<ConflationSlot> draining;
    }

    ConflationQueue(Shard shard, Setup setup, boolean timestamps, ShardMemory memory) {
        this.shard = shard;
        this.flags = shard.flags();
        this.slots = new ConflationSlots(setup.slots, ConflationCell.size(setup.maxPayload, timestamps), memory);
        this.maxPayload = setup.maxPayload;
        this.timestamps = timestamps;
    }

    // The producers' side.

    /** Throws unless a frame could be submitted now. */
    public void requireAdmitted(InternedKey key, int length) {
        if (length < 0 || length > maxPayload) {
            throw new IllegalArgumentException("payload length is " + length + " bytes, but must be from 0 to "
                    + maxPayload + " for key " + key + "; that is the maxPayloadBytes of conflatedFeeds");
        }
        if (flags.has(ShardFlags.REFUSING)) {
            shard.requireOpen();
        }
        if (key.isRetired()) {
            throw new RetiredKeyException(key);
        }
    }

    /** Copies a frame in, from a source that {@link ShardPublisher#submit} would take. */
    public void submit(InternedKey key, Object source, int offset, int length, int userFlags) {
        submit(key, source, offset, length, userFlags, stamp());
    }

    /** The submit time of a frame that begins now. */
    long stamp() {
        return timestamps ? System.nanoTime() : 0;
    }

    void submit(InternedKey key, Object source, int offset, int length, int userFlags, long stamp) {
        requireAdmitted(key, length);
        ConflationSlot slot = slots.find(key);
        slot = slot != null ? slot : slots.create(key);
        int index = slot == null ? -1 : slot.acquire();
        if (slot == null || index < 0) {
            throw tooLate(key);
        }
        ConflationSlot.Outcome outcome = ConflationSlot.Outcome.SEALED;
        try {
            write(slot, index, source, offset, length, userFlags, stamp);
            outcome = slot.publish(index);
        } finally {
            if (outcome == ConflationSlot.Outcome.SEALED) {
                try {
                    slot.release(index);
                } catch (StackOverflowError e) {
                    synchronized (slot) {
                        slot.unreleased |= 1L << index;
                    }
                }
            }
        }
        if (outcome == ConflationSlot.Outcome.BECAME_PENDING) {
            boolean pushed = false;
            try {
                stack.push(slot);
                pushed = true;
                shard.wakeSleepers();
            } catch (StackOverflowError e) {
                // The frame is accepted, so this must not throw. The supervisor makes up for the wake-up.
                if (!pushed) {
                    synchronized (stack) {
                        slot.nextAside = stack.unpushed;
                        stack.unpushed = slot;
                    }
                }
            }
        } else if (outcome == ConflationSlot.Outcome.SEALED) {
            throw tooLate(key);
        }
    }

    private void write(
            ConflationSlot slot, int index, Object source, int offset, int length, int userFlags, long stamp) {
        ConflationCell cell = slot.cell(index);
        if (cell == null) {
            cell = slots.newCell();
            slot.assign(index, cell);
        }
        ByteBuffer bytes = cell.bytes;
        int at = cell.offset + ConflationCell.RECORD;
        int shape = Header.shape(length, timestamps);
        bytes.putLong(at, Header.word(shape, Header.FRAME, length))
                .putLong(at + Header.KEY_OFFSET, Header.keyAndFlags(slot.key.id(), userFlags));
        if (timestamps) {
            bytes.putLong(at + Header.stampOffset(shape), stamp);
        }
        ShardPublisher.copy(source, offset, bytes, at + Header.PAYLOAD_OFFSET, length);
    }

    private RuntimeException tooLate(InternedKey key) {
        return key.isRetired()
                ? new RetiredKeyException(key)
                : shard.refuse(RejectedException.Reason.CLOSED, "is closed");
    }

    public int maxPayload() {
        return maxPayload;
    }

    // The worker's side.

    public boolean hasWork() {
        return reader.first != NO_KEY || hasNewKeys();
    }

    /** Any thread may ask. */
    public boolean hasNewKeys() {
        return !stack.isEmpty();
    }

    /** Takes the next key's frame, which must then be {@linkplain #finish finished}. Returns false if there is none. */
    public boolean take(RecordTarget target) {
        if (reader.first == NO_KEY && collect() == reader.served) {
            return false;
        }
        // The link is read first, as a producer may push the slot again once its frame is taken.
        ConflationSlot slot = slots.queued(reader.first);
        reader.reading = reader.first;
        reader.first = slot.next();
        show(slot, slot.take(++reader.served), target);
        slot.countTaken();
        return true;
    }

    private static void show(ConflationSlot slot, long state, RecordTarget target) {
        ConflationCell cell = Objects.requireNonNull(slot.cell(ConflationCell.pendingOf(state)));
        int at = cell.offset + ConflationCell.RECORD;
        long sequence = slot.taken() + ConflationCell.replacedOf(state);
        target.open(cell.slab, at, cell.bytes.getLong(at), sequence, slot.key, null);
    }

    /** Moves the stack to the end of the worker's list. Returns how many keys have ever been put there. */
    public long collect() {
        if (hasNewKeys()) {
            int newest = stack.popAll();
            int oldest = NO_KEY;
            for (int id = newest, below; id != NO_KEY; id = below) {
                ConflationSlot slot = slots.queued(id);
                below = slot.next();
                slot.setNext(oldest);
                oldest = id;
                reader.collected++;
            }
            if (reader.first == NO_KEY) {
                reader.first = oldest;
            } else {
                slots.queued(reader.last).setNext(oldest);
            }
            reader.last = newest;
        }
        return reader.collected;
    }

    /** How many frames the worker has taken. */
    public long takes() {
        return reader.served;
    }

    /** Whether so many keys have been taken from the worker's list. */
    public boolean hasServed(long collected) {
        return reader.served >= collected;
    }

    /** Whether a key has a frame pending, and has not been served since the worker had made so many takes. */
    public boolean isUnservedSince(Key key, long takes) {
        ConflationSlot slot = slots.find((InternedKey) key);
        return slot != null && slot.lastTake() <= takes && slot.isPending();
    }

    /** Lets go of the frame that was taken, if any. One that is left to an abandoned call keeps its buffer. */
    public void finish(boolean leftToCall) {
        if (reader.reading != NO_KEY) {
            ConflationSlot slot = slots.queued(reader.reading);
            reader.reading = NO_KEY;
            slot.finish(leftToCall);
        }
    }

    /** Refuses a retired key's later frames. Returns true once it has none pending, and forgets it then. */
    public boolean retire(Key key) {
        ConflationSlot slot = slots.seal((InternedKey) key);
        if (slot != null && slot.isPending()) {
            return false;
        }
        if (slot != null) {
            slots.remove(slot);
        }
        return true;
    }

    /** Refuses all later frames. Returns true once none is pending. */
    public boolean sealAll() {
        ArrayDeque<ConflationSlot> draining = reader.draining;
        if (draining == null) {
            draining = new ArrayDeque<>(slots.sealAll());
            reader.draining = draining;
        }
        while (!draining.isEmpty() && !draining.element().isPending()) {
            draining.remove();
        }
        return draining.isEmpty();
    }

    // For other threads.

    /** Refuses all later frames, and passes on the pending ones in order. The worker must have stopped. */
    void listLeftOver(RecordTarget target) {
        List<ConflationSlot> pending = slots.sealAll();
        collect();
        Set<ConflationSlot> inOrder = new LinkedHashSet<>();
        for (int id = reader.first; id != NO_KEY; id = slots.queued(id).next()) {
            inOrder.add(slots.queued(id));
        }
        inOrder.addAll(pending);
        inOrder.stream().filter(ConflationSlot::isPending).forEach(slot -> show(slot, slot.state(), target));
    }

    /** Does {@link ConflationSlots#mark}. */
    public BooleanSupplier mark() {
        return slots.mark();
    }

    long submitted() {
        return slots.submitted();
    }

    public long replaced() {
        return slots.replaced();
    }
}
