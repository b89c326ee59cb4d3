package io.awp.internal.keyed;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A worker's timers, earliest first: a binary heap whose entries know their place.
 *
 * <p>Most timers are put off with every frame, and never fire. So putting one off, or cancelling it, leaves the heap alone,
 * and the entry is moved only when it comes to the top. A timer wheel would not do: Agrona's scans a slot to schedule,
 * allocates as slots fill, and steps through every tick when a test's clock jumps.
 */
final class TimerHeap {
    private KeyTimer[] heap = new KeyTimer[16];
    private int size;

    /** The timers that exist, for all of which there is room. */
    private int registered;

    private long lastOrder;

    /** Makes room for one more timer, so that scheduling never allocates. */
    void register() {
        if (registered == heap.length) {
            heap = Arrays.copyOf(heap, 2 * registered);
        }
        registered++;
    }

    void unregister(KeyTimer timer) {
        disarm(timer);
        registered--;
    }

    void schedule(KeyTimer timer, long deadline) {
        timer.armed = true;
        timer.deadline = deadline;
        timer.order = ++lastOrder;
        if (timer.heapIndex == KeyTimer.NOT_IN_HEAP || deadline < timer.heapDeadline) {
            timer.heapDeadline = deadline;
            timer.heapOrder = timer.order;
            siftUp(timer, timer.heapIndex == KeyTimer.NOT_IN_HEAP ? size++ : timer.heapIndex);
        }
    }

    /** Gives a timer that is set the place among equal deadlines which it had in an earlier process. */
    void reorder(KeyTimer timer, long order) {
        disarm(timer);
        long latest = Math.max(lastOrder, order);
        lastOrder = order - 1;
        schedule(timer, timer.deadline);
        lastOrder = latest;
    }

    /** Takes a timer out at once. */
    @SuppressWarnings("NullAway") // Places from the size on are never read.
    void disarm(KeyTimer timer) {
        timer.armed = false;
        int index = timer.heapIndex;
        if (index != KeyTimer.NOT_IN_HEAP) {
            timer.heapIndex = KeyTimer.NOT_IN_HEAP;
            KeyTimer last = heap[--size];
            heap[size] = null;
            if (last != timer) {
                siftDown(last, index);
                siftUp(last, last.heapIndex);
            }
        }
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** No timer is due before this. */
    long lowerBound() {
        return heap[0].heapDeadline;
    }

    /** Returns the first entry if it is the earliest timer. Otherwise puts that entry in its place, and returns null. */
    @Nullable
    KeyTimer settleFirst() {
        KeyTimer first = heap[0];
        if (!first.armed) {
            disarm(first);
        } else if (first.heapOrder != first.order) {
            first.heapDeadline = first.deadline;
            first.heapOrder = first.order;
            siftDown(first, 0);
        } else {
            return first;
        }
        return null;
    }

    private void siftUp(KeyTimer timer, int from) {
        int index = from;
        while (index > 0 && timer.isBefore(heap[(index - 1) / 2])) {
            put(heap[(index - 1) / 2], index);
            index = (index - 1) / 2;
        }
        put(timer, index);
    }

    private void siftDown(KeyTimer timer, int from) {
        int index = from;
        for (int child = 2 * index + 1; child < size; child = 2 * index + 1) {
            child += child + 1 < size && heap[child + 1].isBefore(heap[child]) ? 1 : 0;
            if (!heap[child].isBefore(timer)) {
                break;
            }
            put(heap[child], index);
            index = child;
        }
        put(timer, index);
    }

    private void put(KeyTimer timer, int index) {
        heap[index] = timer;
        timer.heapIndex = index;
    }
}
