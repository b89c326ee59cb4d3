package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.Gate;
import io.awp.testing.Pools;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.concurrent.IdleStrategy;
import org.junit.jupiter.api.Test;

/** One of a shard's two workers is still in the ring before a restart when the other has drained the ring after it. */
class LaggingWorkerTest {

    @Test
    void stillHearsOfAKeyRetiredInTheLaterRing() {
        var hooks = new AtomicInteger();
        var idles = new AtomicInteger();
        var stuck = new Gate(frame -> {});
        var lagging = new Gate(frame -> {});
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) throws Exception {
                if (frame.sequence() == 0) {
                    stuck.onFrame(frame);
                }
            }

            @Override
            public void onKeyRetired(Key key) {
                hooks.incrementAndGet();
            }
        };
        WorkerPool pool = Pools.tiny(handler)
                .ringMode(RingMode.MPMC)
                .waitStrategy(WaitStrategy.idling(() -> counting(idles)))
                .workers(2)
                .workersPerShard(2)
                .stallPolicy(StallPolicy.RESTART)
                .stallThreshold(Duration.ofMillis(500))
                .errorHandler((frame, error) -> holdAt(lagging, frame))
                .listener(event -> {})
                .start();
        try (stuck;
                lagging) {
            Key key = Pools.anyKey(pool);
            Pools.submitIds(pool, key, 1);
            lagging.awaitArrivals(1);
            Pools.submitIds(pool, key, 1);
            Await.until(
                    "the other worker is in the new ring", () -> pool.metrics().processed() == 1);
            pool.retire(key);
            pool.requestShutdown(Await.PATIENCE);
            int before = idles.get();
            Await.until("it has drained that ring", () -> idles.get() > before + 2);
        }

        ShutdownReport report = pool.shutdown(Await.PATIENCE);

        assertThat(hooks).hasValue(2);
        assertThat(report.duration()).isLessThan(Await.PATIENCE);
    }

    private static IdleStrategy counting(AtomicInteger idles) {
        return new IdleStrategy() {
            @Override
            public void idle(int workCount) {
                idle();
            }

            @Override
            public void idle() {
                idles.incrementAndGet();
                Thread.yield();
            }

            @Override
            public void reset() {}
        };
    }

    private static void holdAt(Gate gate, Frame frame) {
        try {
            gate.onFrame(frame);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
