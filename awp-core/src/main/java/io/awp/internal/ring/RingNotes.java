package io.awp.internal.ring;

import io.awp.Timing;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What some records carry outside the ring: a task, or the time of their commit. A note is written before its
 * record's commit and read before its release, so the ring's own protocol orders it.
 *
 * <p>A record is timed if a Fibonacci hash of its position is below a threshold. That needs no counter, and favours no
 * size and no key of a repeating order. The positions that it samples are at least 233 cells apart, so one slot for each
 * 128 cells is enough. A task spans a whole cache line, and so does each record if all are timed, so
 * one slot for each line is enough for those.
 */
public final class RingNotes {
    private static final int GOLDEN_RATIO_PER_CELL = 0x9E3779B9 >>> 4 | 1;
    private static final int HASH_BITS = 9;
    private static final int SAMPLE_SLOT_BYTES = 128 * Header.CELL;

    private final int capacity;
    private final int slotShift;
    private final long[] times;
    private volatile @Nullable Runnable @Nullable [] tasks;

    RingNotes(int capacity, Timing timing) {
        this.capacity = capacity;
        this.slotShift = Integer.numberOfTrailingZeros(timing == Timing.EVERY_FRAME ? Header.LINE : SAMPLE_SLOT_BYTES);
        this.times = new long
                [switch (timing) {
                    case OFF -> 0;
                    case SAMPLED -> capacity / (SAMPLE_SLOT_BYTES / 2);
                    case EVERY_FRAME -> capacity / Header.LINE;
                }];
    }

    public static int threshold(Timing timing) {
        return switch (timing) {
            case OFF -> Integer.MIN_VALUE;
            case SAMPLED -> Integer.MIN_VALUE + (1 << (Integer.SIZE - HASH_BITS));
            case EVERY_FRAME -> Integer.MAX_VALUE;
        };
    }

    public static boolean isTimed(long position, int threshold) {
        return (int) position * GOLDEN_RATIO_PER_CELL < threshold;
    }

    public void setTime(long position, long nanos) {
        times[timeSlot(position)] = nanos;
    }

    public long time(long position) {
        return times[timeSlot(position)];
    }

    private int timeSlot(long position) {
        return (int) (position >>> slotShift) & (times.length - 1);
    }

    /** Returns the table of tasks, which is made on first use, so that a pool without tasks does not pay for it. */
    public @Nullable Runnable[] tasks() {
        @Nullable Runnable[] table = tasks;
        return table != null ? table : createTasks();
    }

    private synchronized @Nullable Runnable[] createTasks() {
        @Nullable Runnable[] table = tasks;
        if (table == null) {
            table = new Runnable[capacity / Header.LINE];
            tasks = table;
        }
        return table;
    }

    public void setTask(long position, @Nullable Runnable task) {
        tasks()[taskSlot(position)] = task;
    }

    public Runnable task(long position) {
        return Objects.requireNonNull(tasks()[taskSlot(position)]);
    }

    private int taskSlot(long position) {
        return ((int) position & (capacity - 1)) / Header.LINE;
    }
}
