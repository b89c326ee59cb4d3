package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Allocations;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a pool keeps, and what its calls cost, does not grow with its history. */
class RetentionTest {
    @ParameterizedTest
    @EnumSource(names = {"SPSC", "MPSC"})
    @Tag("large")
    void quietProducersDoNotKeepReplacedRings(RingMode mode) throws Exception {
        ForkedJvm.of(QuietProducers.class).flags("-XX:MaxDirectMemorySize=22m").run(mode.name());
    }

    /** There is memory for four rings: one for each shard, one for an abandoned call, and one on its way out. */
    static final class QuietProducers {
        private static final int STALLS = 4;

        public static void main(String[] args) {
            var stuck = new AtomicReference<Thread>();
            FrameHandler handler = frame -> {
                while (frame.length() == 1 && !frame.isAbandoned()) {
                    stuck.set(Thread.currentThread());
                    Thread.interrupted();
                    LockSupport.parkNanos(1_000_000);
                }
            };
            var events = new EventLog();
            WorkerPool pool = watched(handler, events)
                    .errorHandler((frame, error) -> {})
                    .workers(2)
                    .ringMode(RingMode.valueOf(args[0]))
                    .ringBytes(4 << 20)
                    .start();
            List<Producer> quiet = new ArrayList<>();
            for (int stall = 1; stall <= STALLS; stall++) {
                // One never writes to the shard that stalls, and the other has written to it once.
                for (int shard = 0; shard < 2; shard++) {
                    Producer producer = pool.newProducer();
                    producer.claim(pool.keyForShard(shard), 8).commit();
                    quiet.add(producer);
                }
                pool.submit(pool.keyForShard(0), new byte[1]);
                int restarts = stall;
                Await.until(
                        "the stall is dealt with",
                        () -> events.all(Kind.RESTART).size() >= restarts
                                || events.kinds().contains(Kind.SHARD_FAILURE));
                assertThat(events.all(Kind.SHARD_FAILURE)).isEmpty();
                Await.until("the abandoned thread ends", () -> !stuck.get().isAlive());
                pool.submit(pool.keyForShard(0), new byte[8]);
                assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            }

            quiet.forEach(producer -> producer.claim(pool.keyForShard(0), 8).commit());
            assertCounts(pool.shutdown(PATIENCE), 5 * STALLS, STALLS, 0);
        }
    }

    @Test
    void anApplicationsClassLoaderIsCollectedAfterItsThreadHasWaitedForRoom() throws Exception {
        ForkedJvm.of(Container.class).run();
    }

    /** Runs an application and the library in a loader of their own, on a thread that lives on. */
    static final class Container {
        public static void main(String[] args) throws Exception {
            WeakReference<ClassLoader> loader = deploy();
            Await.until("the loader is collected", () -> {
                System.gc();
                return loader.refersTo(null);
            });
        }

        private static WeakReference<ClassLoader> deploy() throws Exception {
            List<URL> urls = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                urls.add(Path.of(entry).toUri().toURL());
            }
            try (var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
                var main = loader.loadClass(Application.class.getName()).getMethod("main", String[].class);
                main.setAccessible(true);
                main.invoke(null, (Object) new String[0]);
                return new WeakReference<>(loader);
            }
        }
    }

    static final class Application {
        public static void main(String[] args) {
            Thread feed = Thread.currentThread();
            var gate = new Gate(frame -> {});
            try (WorkerPool pool = tiny(gate).start()) {
                pool.newProducer().claim(anyKey(pool), 8).abort();
                int next = Pools.fill(pool, anyKey(pool), gate);
                Background<Object> opener = Background.run("opener", () -> {
                    Await.parked(feed);
                    gate.open();
                });
                pool.submit(anyKey(pool), Payloads.of(next));
                opener.join();
                assertThat(pool.metrics().shards().get(0).producerBlocks()).isEqualTo(1);
            }
        }
    }

    /** A cost that grows with the count shows in the bytes that a copied list takes, which no other load can change. */
    @Test
    void theLastOfFortyThousandUnclosedProducersCostsNoMoreThanTheFirst() {
        int batch = 4_000;
        long[] bytes = new long[10];
        try (WorkerPool pool = quiet(frame -> {}).ringBytes(1 << 20).start()) {
            Key key = anyKey(pool);
            for (int round = 0; round < bytes.length; round++) {
                long before = Allocations.bytesOf(Thread.currentThread());
                for (int i = 0; i < batch; i++) {
                    pool.newProducer().claim(key, 8).commit();
                }
                bytes[round] = Allocations.bytesOf(Thread.currentThread()) - before;
            }
            assertCounts(pool.shutdown(PATIENCE), (long) batch * bytes.length, 0, 0);
        }
        assertThat(bytes[bytes.length - 1]).isLessThan(2 * bytes[0]);
    }

    @Test
    void submitToAllAllocatesNothing() throws Exception {
        // Escape analysis would hide an allocation, but only in some programs.
        ForkedJvm.of(Broadcasts.class).flags("-XX:-DoEscapeAnalysis").run();
    }

    static final class Broadcasts {
        private static final int CALLS = 2_000;

        public static void main(String[] args) {
            byte[] payload = Payloads.of(1, 32);
            long least = Long.MAX_VALUE;
            try (WorkerPool pool =
                    quiet(frame -> {}).workers(3).ringBytes(1 << 20).start()) {
                // The first rounds also load and link code.
                for (int round = 0; round < 20 && least > 0; round++) {
                    long before = Allocations.bytesOf(Thread.currentThread());
                    for (int i = 0; i < CALLS; i++) {
                        pool.submitToAll(payload);
                    }
                    least = Math.min(least, Allocations.bytesOf(Thread.currentThread()) - before);
                    assertThat(pool.awaitHandled(PATIENCE)).isTrue();
                    assertThat(pool.metrics().processed()).isEqualTo(3L * CALLS * (round + 1));
                }
            }
            assertThat(least).as("bytes allocated in the best round").isZero();
        }
    }
}
