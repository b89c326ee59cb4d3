package io.awp.bench.micro;

import io.awp.FrameRing;
import io.awp.Payload;
import io.awp.RingMode;
import java.util.Objects;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A 64-byte frame through the bare ring and back on one thread: the cost of the code, with no cache line moving. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init")
public class RingBench {
    private static final int BATCH = 64;

    @Param
    public RingMode mode;

    private FrameRing.Writer writer;
    private FrameRing.Reader reader;
    private long sum;
    private Consumer<Payload> handler;

    @Setup
    public void open() {
        FrameRing ring = FrameRing.create(mode, 64 * 1024);
        writer = ring.newWriter();
        handler = payload -> sum += payload.getLong(0);
        reader = ring.newReader();
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public long claimAndDrain() {
        for (int n = 0; n < BATCH; n++) {
            Objects.requireNonNull(writer.tryClaim(64)).putLong(0, n).commit();
        }
        return reader.drain(handler, BATCH) + sum;
    }
}
