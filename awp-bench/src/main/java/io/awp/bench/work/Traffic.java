package io.awp.bench.work;

import io.awp.examples.demo.Recording;
import java.io.File;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The sizes of successive frames and, for an open loop, the gaps between them. Both repeat. */
public final class Traffic implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int MAX_MESSAGES = 200_000;
    private static final int MAX_BYTES = 256 * 1024;

    /** Recorded time runs this much faster, and longer lulls are cut, so that a short turn holds many bursts. */
    private static final int SPEED_UP = 1_000;

    private static final long MAX_GAP_NANOS = 20_000;

    private final int[] words;
    private final long[] gapNanos;

    private Traffic(int[] words, long[] gapNanos) {
        this.words = words;
        this.gapNanos = gapNanos;
    }

    /** Frames of one size, sent as fast as they are taken. */
    public static Traffic of(int bytes) {
        return new Traffic(new int[] {bytes / Long.BYTES}, new long[0]);
    }

    /** The sizes, rounded up to whole words, and the bursts of some captures. */
    public static Traffic recorded(List<File> captures) {
        IntStream.Builder words = IntStream.builder();
        LongStream.Builder gaps = LongStream.builder();
        for (File capture : captures) {
            long[] last = {0};
            Recording.read(capture, MAX_MESSAGES, (bytes, nanos) -> {
                if (bytes > MAX_BYTES) {
                    throw new IllegalArgumentException(capture + ": a message has " + bytes + " bytes, over the "
                            + MAX_BYTES + " that a default ring takes");
                }
                words.add((bytes + Long.BYTES - 1) / Long.BYTES);
                gaps.add(nanos < 0 ? MAX_GAP_NANOS : Math.min(MAX_GAP_NANOS, Math.max(0, nanos - last[0]) / SPEED_UP));
                last[0] = nanos;
            });
        }
        return new Traffic(words.build().toArray(), gaps.build().toArray());
    }

    public Traffic atRate(int perSecond) {
        return new Traffic(words, new long[] {TimeUnit.SECONDS.toNanos(1) / perSecond});
    }

    public Traffic flatOut() {
        return new Traffic(words, new long[0]);
    }

    public boolean isPaced() {
        return gapNanos.length > 0;
    }

    public int[] words() {
        return words;
    }

    public int maxWords() {
        return Arrays.stream(words).max().orElseThrow();
    }

    /** Returns when each frame of a turn is due, from its start. */
    public long[] schedule(long turnNanos, int maxFrames) {
        LongStream.Builder due = LongStream.builder();
        long at = 0;
        for (int n = 0; at < turnNanos && n < maxFrames; n++) {
            due.add(at);
            at += gapNanos[n % gapNanos.length];
        }
        return due.build().toArray();
    }
}
