package io.awp.internal.emit;

import io.awp.Payload;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.shard.Publication;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;

/** Copies of frames on the heap, and retirements among them, first in, first out. Once it has grown to its usual size it allocates nothing. */
final class FrameQueue {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int RETIREMENT = -1;
    private static final int HEADER_BYTES = 2 * Integer.BYTES;

    /** An array that a burst has grown beyond this is dropped once it is empty. */
    private static final int KEPT_BYTES = 4 << 20;

    private final ArrayDeque<InternedKey> keys = new ArrayDeque<>(0);

    /** Each frame's length, flags and payload. */
    private byte[] bytes = {};

    private int head;
    private int tail;

    /** Copies a frame from the start of a {@code byte[]}, or from a {@link Payload}. */
    void add(InternedKey key, Object source, int length, int flags) {
        makeRoom(HEADER_BYTES + length);
        INT.set(bytes, tail, length);
        INT.set(bytes, tail + Integer.BYTES, flags);
        if (source instanceof byte[] array) {
            System.arraycopy(array, 0, bytes, tail + HEADER_BYTES, length);
        } else {
            ((Payload) source).getBytes(0, bytes, tail + HEADER_BYTES, length);
        }
        keys.add(key);
        tail += HEADER_BYTES + length;
    }

    void addRetirement(InternedKey key) {
        add(key, bytes, 0, 0);
        INT.set(bytes, tail - HEADER_BYTES, RETIREMENT);
    }

    boolean isRetirementFirst() {
        return intAt(head) == RETIREMENT;
    }

    private void makeRoom(int wanted) {
        if (wanted > bytes.length - tail) {
            long needed = (long) byteCount() + wanted;
            byte[] target = needed <= bytes.length / 2 ? bytes : new byte[Math.toIntExact(needed * 2)];
            System.arraycopy(bytes, head, target, 0, byteCount());
            bytes = target;
            tail -= head;
            head = 0;
        }
    }

    /** Sends the first frame under a key that is live. Returns false if it must wait. */
    boolean sendFirst(Publication to, InternedKey key, int origin) {
        return to.tryEmit(key, bytes, head + HEADER_BYTES, intAt(head), intAt(head + Integer.BYTES), origin);
    }

    InternedKey firstKey() {
        return keys.element();
    }

    void removeFirst() {
        keys.remove();
        head += HEADER_BYTES + Math.max(0, intAt(head));
        if (head == tail) {
            head = 0;
            tail = 0;
            bytes = bytes.length > KEPT_BYTES ? new byte[0] : bytes;
        }
    }

    /** Drops the newest frames, back to an earlier size. */
    void truncate(int frames, int byteCount) {
        while (keys.size() > frames) {
            keys.removeLast();
        }
        tail = head + byteCount;
    }

    /** Returns copies of all, each made when it is reached. */
    Iterator<Outbox.Waiting> iterator() {
        int[] next = {head};
        return keys.stream()
                .map(key -> {
                    int at = next[0];
                    next[0] += HEADER_BYTES + Math.max(0, intAt(at));
                    return new Outbox.Waiting(
                            key,
                            Arrays.copyOfRange(bytes, at + HEADER_BYTES, next[0]),
                            intAt(at + Integer.BYTES),
                            intAt(at) == RETIREMENT);
                })
                .iterator();
    }

    private int intAt(int index) {
        return (int) INT.get(bytes, index);
    }

    /** Its size without the retirements. */
    int frames() {
        int frames = 0;
        for (int at = head; at < tail; at += HEADER_BYTES + Math.max(0, intAt(at))) {
            frames += intAt(at) == RETIREMENT ? 0 : 1;
        }
        return frames;
    }

    int size() {
        return keys.size();
    }

    int byteCount() {
        return tail - head;
    }
}
