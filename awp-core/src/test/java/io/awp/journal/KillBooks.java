package io.awp.journal;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.awp.Frame;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * What a recording JVM has done, by its own account. It is a mapped file, so it outlives the JVM, and uses no code of
 * the pool.
 */
final class KillBooks {
    static final int MAX_PRODUCERS = 3;
    static final int MAX_STEPS = 100_000;

    private static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final int LINE = 128;
    private static final int CLAIM_OPEN = MAX_PRODUCERS * LINE;
    private static final int CALLS = CLAIM_OPEN + LINE;
    private static final int BYTES = CALLS + MAX_PRODUCERS * MAX_STEPS * KillScript.MAX_UNIT * Integer.BYTES;

    private final ByteBuffer bytes;

    KillBooks(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            bytes = channel.map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
        }
    }

    /** Returns a digest, never 0, of what the pool added to a frame. */
    static int digest(Frame frame, KillPlan plan) {
        return (int) KillScript.hash(31 * frame.sequence() + (plan.timestamps() ? frame.submitNanos() : 0)) | 1;
    }

    void begin(KillScript.Step step) {
        set(step.producer() * LINE, step.index() + 1);
    }

    void finish(KillScript.Step step) {
        set(step.producer() * LINE + Integer.BYTES, step.index() + 1);
    }

    int stepsBegun(int producer) {
        return get(producer * LINE);
    }

    int stepsFinished(int producer) {
        return get(producer * LINE + Integer.BYTES);
    }

    void noteOpenClaim() {
        set(CLAIM_OPEN, 1);
    }

    boolean hasOpenClaim() {
        return get(CLAIM_OPEN) != 0;
    }

    void noteCall(int id, int digest) {
        set(CALLS + id * Integer.BYTES, digest);
    }

    /** Returns the {@link #digest} of the frame as its handler saw it, or 0 if none began. */
    int callOf(int id) {
        return get(CALLS + id * Integer.BYTES);
    }

    private void set(int offset, int value) {
        INT.setVolatile(bytes, offset, value);
    }

    private int get(int offset) {
        return (int) INT.getVolatile(bytes, offset);
    }
}
