package io.awp.bench.work;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The newest frame that one worker has read of each key, for traffic whose older frames may be skipped. A stamp is stored
 * with release, so a thread that has seen every key's last stamp also sees the faults.
 */
public final class LatestFrames {
    private static final VarHandle STAMP = MethodHandles.arrayElementVarHandle(long[].class);

    private final long[] stamps;
    private final int words;
    private long faults;

    public LatestFrames(Traffic traffic) {
        this.stamps = new long[traffic.keys().size()];
        this.words = traffic.words();
    }

    /** The stamp of frame {@code number}, which names its key. It is above the 0 of a key that has had no frame. */
    public static long stamp(int key, long number) {
        return ((number + 1) << Short.SIZE) | key;
    }

    /** Takes a frame, which must be whole and newer than its key's last. */
    public void accept(long stamp, long checksum) {
        int key = (int) stamp & 0xFFFF;
        if (stamp <= stamps[key] || checksum != Words.sum(stamp, Words.of(words))) {
            faults++;
        }
        STAMP.setRelease(stamps, key, stamp);
    }

    /** Returns the first key whose newest frame is not the one in {@code sent}, or -1 if there is none. */
    public int firstBehind(long[] sent) {
        for (int key = 0; key < stamps.length; key++) {
            if ((long) STAMP.getAcquire(stamps, key) != sent[key]) {
                return key;
            }
        }
        return -1;
    }

    /** The number of frames that were torn, repeated or out of order. */
    public long faults() {
        return faults;
    }
}
