package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;

@EnabledForJreRange(minVersion = 21)
class VirtualThreadTest {
    @Test
    void blockedVirtualProducersLeaveTheirOnlyCarrierFree() throws Exception {
        ForkedJvm jvm = ForkedJvm.of(ManyProducers.class)
                .flags("-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1");
        assertThat(jvm.run()).isEmpty();
    }

    static final class ManyProducers {
        private static final int PRODUCERS = 10_000;

        public static void main(String[] args) throws ReflectiveOperationException {
            var virtual = (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            var recorder = new Recorder();
            var gate = new Gate(recorder);
            var started = new AtomicInteger();
            try (WorkerPool pool = tiny(gate).start();
                    gate) {
                for (long id : Ids.upTo(PRODUCERS)) {
                    virtual.execute(() -> {
                        started.incrementAndGet();
                        pool.submit(anyKey(pool), Payloads.of(id));
                    });
                }
                // Nearly all of them block, so each one that starts shows that the carrier was given back.
                Await.until("every producer has run", () -> started.get() == PRODUCERS);
                virtual.execute(gate::open);
                recorder.awaitCount(PRODUCERS);
            }
            Ids.assertEachOnce(recorder.ids(), PRODUCERS);
        }
    }
}
