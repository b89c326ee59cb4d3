package io.awp.internal.pool;

import io.awp.ShutdownReport;
import io.awp.WorkerPool;
import io.awp.internal.concurrent.Text;
import io.awp.internal.concurrent.Threads;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Runs the user's traffic through a scratch pool until the JIT compiler has settled. */
final class WarmUp {
    /** The compiler has settled once it has done next to nothing for this long, and over this many frames. */
    private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    private static final long QUIET_FRAMES = 20_000;
    private static final long NEXT_TO_NOTHING_MILLIS = 20;

    /** The rare paths get at most one part in this many of the time. */
    private static final int RARE_PATH_SHARE = 4;

    private static final Duration PATIENCE = Duration.ofSeconds(1);

    /** What {@link WorkerPool.Builder#warmUp} was given. */
    record Settings(Duration limit, Consumer<WorkerPool> traffic) {}

    private final Settings settings;
    private final PoolFactory factory;
    private final long began = System.nanoTime();

    WarmUp(Settings settings, PoolFactory factory) {
        this.settings = settings;
        this.factory = factory;
    }

    void run() {
        Pool scratch = factory.create();
        try {
            drive(scratch);
        } catch (RuntimeException | Error e) {
            try {
                scratch.halt(PATIENCE);
            } catch (RuntimeException suppressed) {
                e.addSuppressed(suppressed);
            }
            throw new IllegalStateException("the warm-up failed: " + Text.of(e), e);
        }
        ShutdownReport report = scratch.halt(PATIENCE);
        if (!report.runningCalls().isEmpty()) {
            throw new IllegalStateException(
                    "the warm-up left a call running: " + report.runningCalls().get(0));
        }
    }

    private void drive(Pool scratch) {
        RarePaths rarePaths = new RarePaths(scratch, factory);
        LongSupplier compiling = compilationTime();
        long limit = Threads.nanos(settings.limit());
        long rareNanos = 0;
        long compiled = compiling.getAsLong();
        long quietSince = began;
        long framesThen = 0;
        long now;
        do {
            settings.traffic().accept(scratch);
            var unused = scratch.awaitHandled(Duration.ofNanos(Math.max(0, limit - (System.nanoTime() - began))));
            now = System.nanoTime();
            if (rareNanos * RARE_PATH_SHARE <= now - began && now - began < limit) {
                rarePaths.drive();
                rareNanos += System.nanoTime() - now;
            }
            long seen = compiling.getAsLong();
            if (seen - compiled > NEXT_TO_NOTHING_MILLIS) {
                compiled = seen;
                quietSince = now;
                framesThen = scratch.finished();
            }
        } while (now - began < limit
                && (now - quietSince < QUIET_NANOS || scratch.finished() - framesThen < QUIET_FRAMES));
    }

    /** A runtime without {@code java.management} cannot tell, so there the time seems to grow for ever. */
    private static LongSupplier compilationTime() {
        if (ModuleLayer.boot().findModule("java.management").isEmpty()) {
            return System::nanoTime;
        }
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        if (compiler == null) {
            return () -> 0;
        }
        return compiler.isCompilationTimeMonitoringSupported() ? compiler::getTotalCompilationTime : System::nanoTime;
    }
}
