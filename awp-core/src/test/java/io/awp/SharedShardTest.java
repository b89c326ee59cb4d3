package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Recorder.Delivery;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Several workers on one ring. */
@ParameterizedClass
@EnumSource(
        names = {"SPMC", "MPMC"},
        value = RingMode.class)
class SharedShardTest {
    private final RingMode mode;
    private final Recorder recorder = new Recorder();

    SharedShardTest(RingMode mode) {
        this.mode = mode;
    }

    private WorkerPool.Builder threeOnOneRing(FrameHandler handler) {
        return tiny(handler).ringMode(mode).workers(3).workersPerShard(3);
    }

    @Test
    void workersAreDividedAmongFewerShards() {
        try (WorkerPool pool = threeOnOneRing(recorder).workers(6).start()) {
            assertThat(pool.shardCount()).isEqualTo(2);
            assertThat(pool.metrics().workers())
                    .extracting(WorkerMetrics::shard)
                    .containsExactlyInAnyOrder(0, 0, 0, 1, 1, 1);
        }
    }

    @Test
    void everyFrameGoesToExactlyOneWorkerWithASequenceOfItsOwn() {
        int frames = 30_000;
        int producers = mode.isMultiProducer() ? 3 : 1;
        WorkerPool pool = threeOnOneRing(recorder).start();
        try (pool) {
            Background.runMany("feed", producers, first -> {
                        try (Producer producer = pool.newProducer()) {
                            for (int id = first; id < frames; id += producers) {
                                if (id % 5 == 0) {
                                    producer.claim(anyKey(pool), 100).abort();
                                }
                                pool.submit(anyKey(pool), Payloads.of(id));
                            }
                        }
                    })
                    .forEach(Background::join);
        }
        Ids.assertEachOnce(recorder.ids(), frames);
        Ids.assertEachOnce(
                recorder.deliveries().stream().map(Delivery::sequence).toList(), frames);
        assertThat(pool.metrics().processed()).isEqualTo(frames);
        assertThat(pool.metrics().shards().get(0).depthBytes()).isZero();
    }

    @Test
    void parkedWorkersAllWakeForABurst() {
        var gate = new Gate(recorder);
        Queue<Thread> workers = new ConcurrentLinkedQueue<>();
        HandlerFactory factory = worker -> {
            workers.add(Thread.currentThread());
            return gate;
        };
        try (WorkerPool pool = threeOnOneRing(gate).handlerFactory(factory).start();
                Producer producer = pool.newProducer();
                gate) {
            // One commit uncovers all three frames.
            Claim first = producer.claim(anyKey(pool), 64);
            pool.submit(anyKey(pool), Payloads.of(1));
            pool.submit(anyKey(pool), Payloads.of(2));
            workers.forEach(Await::parked);
            Payloads.write(first, 0).commit();
            gate.awaitArrivals(3);
        }
        assertThat(recorder.deliveries()).extracting(Delivery::thread).containsExactlyInAnyOrderElementsOf(workers);
    }

    @Test
    void aSlowCallKeepsItsBytesWhileTheOthersGoOn() {
        var gate = new Gate(recorder);
        FrameHandler firstIsSlow = frame -> (frame.sequence() == 0 ? gate : recorder).onFrame(frame);
        int frames;
        try (WorkerPool pool = threeOnOneRing(firstIsSlow).start();
                gate) {
            frames = fill(pool, anyKey(pool), gate);
            recorder.awaitCount(frames - 1);
            assertThat(pool.trySubmit(anyKey(pool), Payloads.of(9_999))).isFalse();
        }
        Ids.assertEachOnce(recorder.ids(), frames);
    }

    @Test
    void everyWorkerHearsOfARetirementAfterTheKeysLastCall() {
        var gate = new Gate(recorder);
        Map<Thread, Integer> framesBeforeHook = new ConcurrentHashMap<>();
        var handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) throws Exception {
                (frame.sequence() == 0 ? gate : recorder).onFrame(frame);
            }

            @Override
            public void onKeyRetired(Key key) {
                framesBeforeHook.merge(Thread.currentThread(), recorder.count(), Integer::sum);
            }
        };
        try (WorkerPool pool = threeOnOneRing(handler).start();
                gate) {
            submitIds(pool, anyKey(pool), 5);
            pool.retire(anyKey(pool));
            recorder.awaitCount(4);
            recorder.deliveries().forEach(delivery -> Await.parked(delivery.thread()));
            assertThat(pool.metrics().keyCount()).isEqualTo(1);

            gate.open();
            Await.until("the id is free", () -> pool.metrics().keyCount() == 0);
            assertThat(framesBeforeHook.values()).containsExactly(5, 5, 5);
        }
    }
}
