package io.awp.internal.conflation;

import io.awp.internal.ring.Region;
import io.awp.internal.routing.IdTable;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.shard.ShardMemory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/** All of a shard's {@link ConflationSlot}s, and the direct memory of their cells. It is the cold side, under one lock. */
final class ConflationSlots {
    private static final int MIN_SLAB_BYTES = 64 * 1024;
    private static final int MAX_GROWN_SLAB_BYTES = 16 << 20;
    private static final int FIRST_BUFFERS = 3;

    private final IdTable<ConflationSlot> byId;
    private final int cellBytes;
    private final int maxPayload;
    private final ShardMemory memory;

    // Guarded by this object's monitor.
    private final List<ConflationSlot> all = new ArrayList<>();
    private final ArrayList<ConflationCell> free = new ArrayList<>();

    /** The removed slots in which a late writer still had a buffer. */
    private final List<ConflationSlot> lingering = new ArrayList<>();

    private int slabsMade;

    private int cellsMade;
    private int lastSerial;
    private boolean sealed;
    private long retiredSubmitted;
    private long retiredReplaced;
    private long submitted;

    ConflationSlots(IdTable<ConflationSlot> byId, int cellBytes, int maxPayload, ShardMemory memory) {
        this.maxPayload = maxPayload;
        this.memory = memory;
        this.byId = byId;
        this.cellBytes = cellBytes;
    }

    /** Returns null if the key has had no frame, or is retired. */
    @Nullable
    ConflationSlot find(InternedKey key) {
        ConflationSlot slot = byId.get(key.id());
        return slot != null && slot.key == key ? slot : null;
    }

    /** The slot of a key that is in the queue. */
    ConflationSlot queued(int keyId) {
        return Objects.requireNonNull(byId.get(keyId));
    }

    /** Returns null if the key is retired or the shard is closed. */
    synchronized @Nullable ConflationSlot create(InternedKey key, long firstSequence) {
        ConflationSlot slot = find(key);
        if (slot != null || sealed || key.isRetired()) {
            return slot;
        }
        byId.reserve(key.id());
        stock(FIRST_BUFFERS);
        slot = new ConflationSlot(key, ++lastSerial, free.get(free.size() - 1), firstSequence);
        // The sequence starts as a count of replaced frames, which this process has not replaced.
        retiredReplaced -= firstSequence;
        all.add(slot);
        free.remove(free.size() - 1);
        slot.index = all.size() - 1;
        for (int i = 1; i < FIRST_BUFFERS; i++) {
            slot.assign(i, newCell());
        }
        byId.set(key.id(), slot);
        return slot;
    }

    synchronized ConflationCell newCell() {
        stock(1);
        return free.remove(free.size() - 1);
    }

    synchronized void giveBack(ConflationCell cell) {
        free.add(cell);
    }

    private void stock(int cells) {
        if (free.size() < cells) {
            lingering.removeIf(slot -> slot.freeCells(free));
        }
        if (free.size() < cells) {
            // Slabs grow with the keys, as a recording has a file for each.
            int grown = (int) Math.min(MAX_GROWN_SLAB_BYTES, Long.highestOneBit((long) cellsMade * cellBytes / 8));
            int least = Math.max(MIN_SLAB_BYTES, BitUtil.findNextPositivePowerOfTwo(FIRST_BUFFERS * cellBytes));
            int capacity = Math.max(least, grown);
            Region slab = new Region(memory.allocateSlab(capacity, cellBytes), capacity, maxPayload);
            int number = slabsMade++;
            cellsMade += capacity / cellBytes;
            for (int offset = 0; offset + cellBytes <= capacity; offset += cellBytes) {
                free.add(new ConflationCell(slab, number, offset));
            }
        }
    }

    /** Seals a retired key's slot, and returns it if there is one. */
    synchronized @Nullable ConflationSlot seal(InternedKey key) {
        ConflationSlot slot = find(key);
        if (slot != null) {
            slot.seal();
        }
        return slot;
    }

    /** Forgets a sealed slot that has no frame left. */
    synchronized void remove(ConflationSlot slot) {
        ConflationSlot last = all.remove(all.size() - 1);
        if (last != slot) {
            all.set(slot.index, last);
            last.index = slot.index;
        }
        retiredSubmitted += slot.taken();
        retiredReplaced += ConflationCell.replacedOf(slot.state());
        slot.remove();
        if (!slot.freeCells(free)) {
            lingering.add(slot);
        }
        byId.set(slot.key.id(), null);
    }

    /** Seals every slot, and returns those that have a frame pending. */
    synchronized List<ConflationSlot> sealAll() {
        sealed = true;
        all.forEach(ConflationSlot::seal);
        return all.stream().filter(ConflationSlot::isPending).toList();
    }

    /** Returns a test of whether all frames accepted so far have been handled, or replaced by ones that have. */
    synchronized BooleanSupplier mark() {
        ArrayDeque<BooleanSupplier> busy = new ArrayDeque<>();
        for (ConflationSlot slot : all) {
            // Read in this order, a frame that finishes in between is counted twice rather than missed.
            int unfinished = slot.unfinished();
            long enough = slot.finished() + unfinished;
            if (unfinished > 0) {
                busy.add(() -> slot.unfinished() == 0 || slot.finished() >= enough);
            }
        }
        return () -> {
            while (!busy.isEmpty() && busy.element().getAsBoolean()) {
                busy.remove();
            }
            return busy.isEmpty();
        };
    }

    /** The frames that replaced none. One that the worker is just taking may be missed, but none is counted twice. */
    synchronized long submitted() {
        long count = retiredSubmitted;
        for (ConflationSlot slot : all) {
            count += slot.taken();
            count += slot.isPending() ? 1 : 0;
        }
        submitted = Math.max(submitted, count);
        return submitted;
    }

    synchronized long replaced() {
        return retiredReplaced
                + all.stream()
                        .mapToLong(slot -> ConflationCell.replacedOf(slot.state()))
                        .sum();
    }
}
