package io.awp;

import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Who may write to a single-producer shard. */
@ParameterizedClass
@EnumSource(
        names = {"SPSC", "SPMC"},
        value = RingMode.class)
class SingleProducerTest {
    private final Recorder recorder = new Recorder();
    private final WorkerPool pool;
    private final Key key;

    SingleProducerTest(RingMode mode) {
        pool = tiny(recorder).ringMode(mode).workers(2).start();
        key = pool.keyForShard(0);
    }

    @AfterEach
    void closePool() {
        pool.close();
    }

    @Test
    void aSecondThreadIsRefusedWithBothNames() {
        pool.submit(key, Payloads.of(0));
        List<Runnable> writes = List.of(
                () -> pool.submit(key, Payloads.of(99)),
                () -> pool.trySubmit(key, Payloads.of(99)),
                () -> pool.newProducer().claim(key, 64));
        for (Runnable write : writes) {
            assertThatIllegalStateException()
                    .isThrownBy(Background.run("late-feed", write)::join)
                    .withMessageContainingAll(
                            "late-feed", Thread.currentThread().getName());
        }
        pool.submit(key, Payloads.of(1));
        pool.close();
        Ids.assertInOrder(recorder.ids(), 2);
    }

    @Test
    void ofThreadsThatRaceForAShardExactlyOneWins() {
        int threads = 4;
        var finished = new AtomicInteger();
        var refused = new AtomicInteger();
        Background.runMany("feed", threads, index -> {
                    try {
                        submitIds(pool, key, 2_000);
                    } catch (IllegalStateException e) {
                        refused.incrementAndGet();
                    }
                    finished.incrementAndGet();
                    Await.until("all have tried while the owner lives", () -> finished.get() == threads);
                })
                .forEach(Background::join);
        pool.close();
        assertThat(refused).hasValue(threads - 1);
        Ids.assertInOrder(recorder.ids(), 2_000);
    }

    @Test
    void eachShardHasAnOwnerOfItsOwn() {
        pool.submit(key, Payloads.of(0));
        Background.run("other", () -> pool.submit(pool.keyForShard(1), Payloads.of(1)))
                .join();
        pool.close();
        Ids.assertEachOnce(recorder.ids(), 2);
    }

    @Test
    void theShardPassesOnWhenItsOwnerClosesItsProducerOrDies() {
        try (Producer producer = pool.newProducer()) {
            Payloads.write(producer.claim(key, 64), 0).commit();
        }
        Background.run("after-close", () -> pool.submit(key, Payloads.of(1))).join();
        pool.submit(key, Payloads.of(2));
        pool.close();
        Ids.assertInOrder(recorder.ids(), 3);
    }

    @Test
    void aProducerMayBeMadeOnOneThreadAndUsedOnAnother() {
        Producer producer = pool.newProducer();
        Background.run("feed", () -> Payloads.write(producer.claim(key, 64), 0).commit())
                .join();
        pool.close();
        Ids.assertInOrder(recorder.ids(), 1);
    }
}
