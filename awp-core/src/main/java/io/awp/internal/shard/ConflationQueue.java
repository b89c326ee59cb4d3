package io.awp.internal.shard;

import io.awp.Key;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.ring.Header;
import io.awp.internal.routing.IdTable;
import io.awp.internal.routing.InternedKey;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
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
 * shutdown and {@link #mark}. A sealed slot may then be served before its push, and is skipped when that comes.
 */
public final class ConflationQueue {
    private static final VarHandle TOP = Handles.field(MethodHandles.lookup(), "top", ConflationSlot.class);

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
    private volatile @Nullable ConflationSlot top;

    private final Reader reader = new Reader();

    /** The worker's side, away from the producers' cache lines. */
    private static final class Reader extends Padded {
        long collected;
        long served;
        long readingBuffer;

        @Nullable
        ConflationSlot first;

        @Nullable
        ConflationSlot last;

        @Nullable
        ConflationSlot reading;

        /** Sealed slots with a frame, to be served even if their push never comes. */
        final ArrayDeque<ConflationSlot> stragglers = new ArrayDeque<>();

        boolean sealed;
    }

    ConflationQueue(Shard shard, Setup setup, boolean timestamps) {
        this.shard = shard;
        this.flags = shard.flags();
        this.slots = new ConflationSlots(setup.slots, Header.span(Header.shape(setup.maxPayload, timestamps)));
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
                slot.release(index);
            }
        }
        if (outcome == ConflationSlot.Outcome.BECAME_PENDING) {
            push(slot);
        } else if (outcome == ConflationSlot.Outcome.SEALED) {
            throw tooLate(key);
        }
    }

    private void write(
            ConflationSlot slot, int index, Object source, int offset, int length, int userFlags, long stamp) {
        ConflationSlot.Buffer buffer = slot.buffers[index];
        if (buffer == null) {
            buffer = slots.newBuffer();
            slot.buffers[index] = buffer;
        }
        ByteBuffer bytes = buffer.slab().buffer();
        int at = buffer.offset();
        int shape = Header.shape(length, timestamps);
        bytes.putLong(at, Header.word(shape, Header.FRAME, length))
                .putLong(at + Header.KEY_OFFSET, Header.keyAndFlags(slot.key.id(), userFlags));
        if (timestamps) {
            bytes.putLong(at + Header.stampOffset(shape), stamp);
        }
        ShardPublisher.copy(source, offset, bytes, at + Header.PAYLOAD_OFFSET, length);
    }

    /** It needs no more stack than the CAS that has just succeeded, and the frame is accepted, so it must not throw. */
    private void push(ConflationSlot slot) {
        do {
            slot.next = top;
        } while (!TOP.compareAndSet(this, slot.next, slot));
        try {
            shard.wakeSleepers();
        } catch (StackOverflowError e) {
            // The supervisor makes up for the wake-up.
        }
    }

    private RuntimeException tooLate(InternedKey key) {
        return key.isRetired()
                ? new RetiredKeyException(key)
                : shard.refuse(RejectedException.Reason.CLOSED, "is closed");
    }

    int maxPayload() {
        return maxPayload;
    }

    // The worker's side.

    public boolean hasWork() {
        return reader.first != null || top != null || !reader.stragglers.isEmpty();
    }

    /** Any thread may ask. */
    public boolean hasNewKeys() {
        return top != null;
    }

    /** Takes the next key's frame, which must then be {@linkplain #finish finished}. Returns false if there is none. */
    public boolean take(RecordTarget target) {
        for (ConflationSlot slot = next(); slot != null; slot = next()) {
            long state = slot.take();
            int index = ConflationSlot.pendingOf(state);
            if (index >= 0) {
                reader.reading = slot;
                reader.readingBuffer = index;
                show(slot, state, target);
                slot.taken.setRelease(slot.taken.getPlain() + 1);
                return true;
            }
        }
        return false;
    }

    private static void show(ConflationSlot slot, long state, RecordTarget target) {
        ConflationSlot.Buffer buffer = Objects.requireNonNull(slot.buffers[ConflationSlot.pendingOf(state)]);
        long sequence = slot.taken.get() + ConflationSlot.replacedOf(state);
        target.open(buffer.slab(), buffer.offset(), buffer.slab().word(buffer.offset()), sequence, slot.key, null);
    }

    /** Unlinks the slot before its frame is taken, as a producer may push it again right after. */
    private @Nullable ConflationSlot next() {
        if (reader.first == null) {
            collect();
        }
        ConflationSlot slot = reader.first;
        if (slot == null) {
            return reader.stragglers.poll();
        }
        reader.first = slot.next;
        slot.next = null;
        reader.served++;
        return slot;
    }

    /** Moves the stack to the end of the worker's list. Returns how many keys have ever been put there. */
    public long collect() {
        ConflationSlot newest = top == null ? null : (ConflationSlot) TOP.getAndSet(this, (ConflationSlot) null);
        if (newest != null) {
            ConflationSlot oldest = null;
            for (ConflationSlot slot = newest, below; slot != null; slot = below) {
                below = slot.next;
                slot.next = oldest;
                oldest = slot;
                reader.collected++;
            }
            if (reader.first == null || reader.last == null) {
                reader.first = oldest;
            } else {
                reader.last.next = oldest;
            }
            reader.last = newest;
        }
        return reader.collected;
    }

    /** Whether so many keys have been taken from the worker's list. */
    public boolean hasServed(long collected) {
        return reader.served >= collected;
    }

    /** Lets go of the frame that was taken, if any. One that is left to an abandoned call keeps its buffer. */
    public void finish(boolean leftToCall) {
        ConflationSlot slot = reader.reading;
        if (slot != null) {
            reader.reading = null;
            if (leftToCall) {
                slot.buffers[(int) reader.readingBuffer] = null;
            }
            slot.finish((int) reader.readingBuffer);
        }
    }

    /** Refuses a retired key's later frames. Returns true once it has none pending, and forgets it then. */
    public boolean retire(Key key) {
        ConflationSlot slot = slots.seal(key);
        if (slot != null && slot.isPending()) {
            if (!hasWork()) {
                reader.stragglers.add(slot);
            }
            return false;
        }
        if (slot != null) {
            slots.remove(slot);
        }
        return true;
    }

    /** Refuses all later frames. Returns true once none is pending. */
    public boolean sealAll() {
        if (!reader.sealed) {
            reader.stragglers.addAll(slots.sealAll());
            reader.sealed = true;
        }
        return !hasWork();
    }

    // For other threads.

    /** Refuses all later frames, and passes on the pending ones in order. The worker must have stopped. */
    void listLeftOver(RecordTarget target) {
        List<ConflationSlot> pending = slots.sealAll();
        collect();
        Set<ConflationSlot> inOrder = new LinkedHashSet<>();
        for (ConflationSlot slot = reader.first; slot != null; slot = slot.next) {
            inOrder.add(slot);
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
