package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.awaitClosed;
import static io.awp.testing.Shutdowns.awaitNoThreads;
import static io.awp.testing.Shutdowns.quiet;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.io.IOException;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shutdowns that the pool's own callbacks ask for. */
class CallbackShutdownTest {
    private final CompletableFuture<WorkerPool> self = new CompletableFuture<>();
    private final Recorder recorder = new Recorder();

    @Test
    void aHandlerAnErrorHandlerTheListenerAndFourThreadsTogetherGetOneReport() {
        for (int round = 0; round < 20; round++) {
            shutDownFromEverywhere();
        }
    }

    private static void shutDownFromEverywhere() {
        int callers = 7;
        var started = new CompletableFuture<WorkerPool>();
        var arrived = new AtomicInteger();
        Queue<ShutdownReport> reports = new ConcurrentLinkedQueue<>();
        Runnable shutDown = () -> {
            arrived.incrementAndGet();
            Await.until("all callers are there", () -> arrived.get() >= callers);
            reports.add(started.join().shutdown(PATIENCE));
        };
        FrameHandler handler = frame -> {
            switch (frame.key().shard()) {
                case 0 -> shutDown.run();
                case 1 -> throw new IOException();
                default -> throw new AssertionError("fatal, so that the listener hears of a restart");
            }
        };
        try (WorkerPool pool = quiet(handler)
                .errorPolicy(ErrorPolicy.RESTART)
                .workers(3)
                .errorHandler((frame, error) -> {
                    if (error instanceof IOException) {
                        shutDown.run();
                    }
                })
                .listener(event -> shutDown.run())
                .start()) {
            started.complete(pool);
            submitIds(pool, pool.keyForShard(0), 3);
            submitIds(pool, pool.keyForShard(1), 3);
            submitIds(pool, pool.keyForShard(2), 1);
            Background.runMany("caller", 4, index -> shutDown.run()).forEach(Background::join);
            awaitNoThreads(pool);

            ShutdownReport report = pool.shutdown(PATIENCE);
            assertThat(reports)
                    .hasSize(callers)
                    .allSatisfy(each -> assertThat(each).isSameAs(report));
            assertThat(report.duration()).isLessThan(PATIENCE);
            assertThat(report.runningCalls())
                    .extracting(RunningCall::activity)
                    .containsExactly("handler", "error handler", "listener");
            assertCounts(report, 0, 1, 6);
        }
    }

    @Test
    void otherShardsDrainWhileAHandlerWaitsForTheReport() {
        var others = new Gate(recorder);
        FrameHandler waits = frame -> self.join().shutdown(PATIENCE);
        try (WorkerPool pool = quiet(waits)
                        .workers(2)
                        .handlerFactory(worker -> worker.shard() == 0 ? waits : others)
                        .start();
                others) {
            submitIds(pool, pool.keyForShard(0), 2);
            submitIds(pool, pool.keyForShard(1), 10);
            self.complete(pool);
            awaitClosed(pool);
            others.open();

            assertCounts(pool.shutdown(PATIENCE), 10, 0, 2);
            Ids.assertInOrder(recorder.ids(), 10);
        }
    }

    @ParameterizedTest
    @CsvSource({"handler,request", "error handler,request", "error handler,close", "listener,request", "listener,close"
    })
    void aCallbackThatOnlyAsksLeavesTheShutdownClean(String asker, String form) {
        Consumer<String> ask = place -> {
            if (place.equals(asker) && form.equals("close")) {
                self.join().close();
            } else if (place.equals(asker)) {
                self.join().requestShutdown(PATIENCE);
            }
        };
        FrameHandler handler = frame -> {
            ask.accept("handler");
            if (Payloads.idOf(frame) == 2) {
                throw new AssertionError("fatal");
            }
        };
        try (WorkerPool pool = quiet(handler)
                .errorPolicy(ErrorPolicy.RESTART)
                .errorHandler((frame, error) -> ask.accept("error handler"))
                .listener(event -> ask.accept("listener"))
                .start()) {
            submitIds(pool, anyKey(pool), 5);
            self.complete(pool);
            awaitNoThreads(pool);

            assertThat(pool.shutdown(Duration.ZERO).isClean()).isTrue();
            assertCounts(pool.shutdown(Duration.ZERO), 4, 1, 0);
        }
    }

    @Test
    void aStopHookMayWaitForTheShutdownThatCalledIt() {
        var seen = new CompletableFuture<ShutdownReport>();
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {}

            @Override
            public void onStop(WorkerContext worker) {
                seen.complete(self.join().halt(PATIENCE));
            }
        };
        try (WorkerPool pool = quiet(handler).errorPolicy(ErrorPolicy.RESTART).start()) {
            self.complete(pool);
            ShutdownReport report = pool.shutdown(PATIENCE);
            awaitNoThreads(pool);

            assertThat(seen).isCompletedWithValue(report);
            assertThat(report.duration()).isLessThan(PATIENCE);
            assertThat(report.runningCalls()).extracting(RunningCall::activity).containsExactly("onStop");
        }
    }
}
