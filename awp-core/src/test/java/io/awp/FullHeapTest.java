package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A handler fills the heap and leaves it full, so that the library's own way out cannot allocate either. */
@Tag("large")
class FullHeapTest {

    @ParameterizedTest
    @EnumSource(ErrorPolicy.class)
    void theFrameIsCountedOnceAndShutdownEnds(ErrorPolicy policy) throws Exception {
        ForkedJvm.of(Hog.class).flags("-Xmx16m", "-XX:+UseSerialGC").run(policy.name());
    }

    @Test
    void aReplacementWhoseThreadStartsOnAFullHeapRunsOnceThereIsRoom() throws Exception {
        ForkedJvm.of(Latecomer.class)
                .flags("-Xmx16m", "-XX:+UseSerialGC", "-XX:-UseTLAB")
                .run();
    }

    static final class Latecomer {
        private static volatile boolean replaced;
        private static volatile Thread starved;

        public static void main(String[] args) {
            AtomicInteger threads = new AtomicInteger();
            WorkerPool pool = Pools.tiny(frame -> {
                        if (frame.sequence() == 0) {
                            throw new LinkageError("ends the first worker");
                        }
                    })
                    .errorPolicy(ErrorPolicy.RESTART)
                    .threadFactory(task -> new Thread(threads.getAndIncrement() == 0 ? task : () -> starve(task)))
                    .errorHandler((frame, error) -> {})
                    .listener(event -> {})
                    .start();
            pool.submit(Pools.anyKey(pool), Payloads.of(0));
            pool.submit(Pools.anyKey(pool), Payloads.of(1));
            Await.until("the restart", () -> pool.metrics().restarts() == 1);

            // Links the wait's code while there is still room for that.
            boolean hasGivenUpOrWaits = Thread.currentThread().getState() != Thread.State.RUNNABLE;
            LockSupport.parkNanos(1);
            replaced = true;
            while (!hasGivenUpOrWaits) {
                LockSupport.parkNanos(1_000_000);
                hasGivenUpOrWaits = starved != null && starved.getState() != Thread.State.RUNNABLE;
            }
            Hog.held = null;

            assertThat(pool.shutdown(Await.PATIENCE).processed()).isEqualTo(1);
        }

        private static void starve(Runnable task) {
            Await.until("the restart is over", () -> replaced);
            Thread self = Thread.currentThread();
            var unused = Hog.fillHeap();
            starved = self;
            task.run();
        }
    }

    static final class Hog {
        private static volatile Object[] held;
        private static volatile Thread culprit;
        private static volatile boolean full;

        public static void main(String[] args) {
            List<Long> seen = new CopyOnWriteArrayList<>();
            WorkerPool pool = Pools.tiny(frame -> {
                        seen.add(frame.sequence());
                        if (frame.sequence() == 0) {
                            culprit = Thread.currentThread();
                            OutOfMemoryError error = fillHeap();
                            full = true;
                            throw error;
                        }
                    })
                    .errorPolicy(ErrorPolicy.valueOf(args[0]))
                    .errorHandler((frame, error) -> {
                        throw new IllegalStateException("there is no room for this either");
                    })
                    .listener(event -> {})
                    .start();
            BooleanSupplier resting = () -> {
                Thread worker = full ? culprit : Thread.currentThread();
                return worker.getState() != Thread.State.RUNNABLE;
            };
            // Links the wait's code while there is still room for that.
            long start = System.nanoTime();
            Await.until("the wait has parked", () -> resting.getAsBoolean() || System.nanoTime() - start > 20_000_000);
            String what = "the worker dies or sleeps";
            Key key = Pools.anyKey(pool);
            Producer producer = pool.newProducer();
            Claim first = producer.claim(key, 0);
            pool.submit(key, Payloads.of(1));
            first.commit();
            Await.until(what, resting);
            held = null;

            ShutdownReport report = pool.shutdown(Await.PATIENCE);

            assertThat(report.duration()).isLessThan(Await.PATIENCE);
            assertThat(report.runningCalls()).isEmpty();
            assertThat(report.errors() + report.processed() + report.unprocessed())
                    .isEqualTo(2);
            assertThat(report.processed()).isLessThan(2);
            assertThat(report.isClean() || report.shards().get(0).failure().isPresent())
                    .isTrue();
            assertThat(seen).doesNotHaveDuplicates();
        }

        private static OutOfMemoryError fillHeap() {
            for (int size = 1 << 16; ; size /= 2) {
                try {
                    while (true) {
                        Object[] more = new Object[size];
                        more[0] = held;
                        held = more;
                    }
                } catch (OutOfMemoryError e) {
                    if (size == 1) {
                        return e;
                    }
                }
            }
        }
    }
}
