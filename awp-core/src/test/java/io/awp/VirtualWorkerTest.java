package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Cpus;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Workers on virtual threads work, and nothing of the pool's depends on their getting a carrier. */
@EnabledForJreRange(minVersion = 21)
class VirtualWorkerTest {
    private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory)
                Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }

    @Test
    void aStalledOneIsReplacedAndTheRestIsHandledInOrder() throws Exception {
        var recorder = new Recorder();
        var snag = new Snag(recorder, 1_000);
        try (WorkerPool pool = watched(snag, event -> {})
                        .errorHandler((frame, error) -> {})
                        .threadFactory(virtualThreads())
                        .start();
                snag) {
            pool.submit(anyKey(pool), Payloads.of(1_000));
            submitIds(pool, anyKey(pool), 500);
        }
        Ids.assertInOrder(recorder.ids(), 500);
    }

    @Test
    void spinningAndYieldingAreRefused() throws Exception {
        for (WaitStrategy greedy : List.of(WaitStrategy.busySpin(), WaitStrategy.yielding())) {
            WorkerPool.Builder builder =
                    tiny(frame -> {}).threadFactory(virtualThreads()).waitStrategy(greedy);
            assertThatIllegalStateException()
                    .isThrownBy(() -> builder.start().close())
                    .withMessageContaining("virtual thread");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void pinningIsRefusedOrWithBestEffortReported() throws Exception {
        var events = new EventLog();
        WorkerPool.Builder builder = tiny(frame -> {})
                .threadFactory(virtualThreads())
                .listener(events)
                .pinTo(Cpus.highest());
        assertThatIllegalStateException()
                .isThrownBy(() -> builder.start().close())
                .withMessageContaining("virtual thread");

        try (WorkerPool pool = builder.pinBestEffort(true).start()) {
            assertThat(events.await(Kind.PIN_FAILURE).cause().orElseThrow()).hasMessageContaining("virtual thread");
            assertThat(pool.metrics().workers().get(0).cpu()).isEmpty();
        }
    }

    @Test
    void aShutdownAndAStartEndWhileAHandlerKeepsTheOnlyCarrier() throws Exception {
        ForkedJvm.of(NoCarrier.class)
                .flags("-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1")
                .run();
    }

    static final class NoCarrier {
        private static volatile boolean spinning;

        public static void main(String[] args) throws ReflectiveOperationException {
            var events = new EventLog();
            FrameHandler endless = frame -> {
                spinning = true;
                while (spinning) {
                    Thread.onSpinWait();
                }
            };
            WorkerPool pool = watched(endless, events)
                    .workers(2)
                    .threadFactory(virtualThreads())
                    .start();
            submitIds(pool, pool.keyForShard(0), 2);
            Await.until("the handler spins", () -> spinning);
            submitIds(pool, pool.keyForShard(1), 1);
            events.await(Kind.RESTART);

            ShutdownReport report = Background.call("shutdown", () -> pool.shutdown(Duration.ofMillis(100)))
                    .join();
            assertCounts(report, 0, 0, 3);

            var laterEvents = new EventLog();
            WorkerPool.Builder later = watched(frame -> {}, laterEvents).threadFactory(virtualThreads());
            Background<WorkerPool> start = Background.call("start", later::start);
            laterEvents.await(Kind.STALL);
            start.thread().interrupt();
            assertThatIllegalStateException().isThrownBy(start::join).withMessageContaining("interrupted");
        }
    }
}
