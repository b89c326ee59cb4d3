package io.awp.internal.shard;

import io.awp.internal.ring.RingMemory;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Where a shard's rings and conflated frames lie. All that it returns is zeroed, page-aligned and little-endian. It may
 * block.
 */
public interface ShardMemory {
    /** Direct memory, which ends with the process. */
    ShardMemory DIRECT = new ShardMemory() {
        @Override
        public ByteBuffer allocateRing(int capacity) {
            return RingMemory.allocate(capacity);
        }

        @Override
        public ByteBuffer allocateSlab(int capacity, int cellBytes) {
            return RingMemory.allocateAligned(capacity + cellBytes);
        }

        @Override
        public boolean outlivesProcess() {
            return false;
        }
    };

    /** A ring that an earlier process has left. Its records from the start to the tail are committed or aborted. */
    record EarlierRing(ByteBuffer memory, long start, long tail) {}

    /**
     * Where a shard begins.
     *
     * @param position where its own ring begins, which follows any earlier ones
     * @param sequence that of its first frame
     */
    record Start(long position, long sequence, List<EarlierRing> rings) {}

    default Start start() {
        return new Start(0, 0, List.of());
    }

    ByteBuffer allocateRing(int capacity);

    /** Returns room for cells of one size, with one more cell of slack after the capacity. */
    ByteBuffer allocateSlab(int capacity, int cellBytes);

    boolean outlivesProcess();
}
