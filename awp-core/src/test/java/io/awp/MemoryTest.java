package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Payloads;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Memory comes back when nothing can reach it, and not before. Each case has a JVM of its own. */
class MemoryTest {
    @Test
    @Tag("large")
    void closedPoolsGiveTheirRingsBackAndOneTooLargeSaysWhatItNeeds() throws Exception {
        ForkedJvm.of(ManyPools.class).flags("-XX:MaxDirectMemorySize=128m").run();
    }

    static final class ManyPools {
        public static void main(String[] args) {
            WorkerPool.Builder builder = tiny(frame -> {}).name("in-turn").ringBytes(16 << 20);
            assertThatIllegalStateException()
                    .isThrownBy(builder.workers(16)::start)
                    .withMessageContaining("MaxDirectMemorySize")
                    .withMessageMatching("(?s).*\\b33\\d,?\\d{3},?\\d{3} bytes.*"); // 16 rings of 1.25 x 16 MiB
            assertThat(threadsOf("in-turn")).isEmpty();

            for (int i = 0; i < 200; i++) {
                try (WorkerPool pool = builder.workers(2).start()) {
                    submitIds(pool, anyKey(pool), 10);
                    pool.newProducer().claim(anyKey(pool), 8).commit();
                }
            }
        }
    }

    @Test
    @Timeout(420)
    void keyChurnUnderTrafficKeepsMemoryFlatAndFramesUnderTheirKeys() throws Exception {
        ForkedJvm.of(KeyChurn.class)
                .flags("-Xmx48m", "-XX:+ExitOnOutOfMemoryError")
                .withinSeconds(400)
                .run(System.getProperty("awp.churnRounds", "20"));
    }

    /** Makes far more keys than the heap could hold. For a longer run, pass {@code -Dawp.churnRounds=200}. */
    static final class KeyChurn {
        private static final int KEYS = 50_000;

        public static void main(String[] args) {
            int total = KEYS * Integer.parseInt(args[0]);
            var wrong = new AtomicInteger();
            FrameHandler check = frame -> {
                if (Long.parseLong(frame.key().symbol()) != frame.getLong(0)
                        || frame.key().id() > 3 * KEYS) {
                    wrong.incrementAndGet();
                }
            };
            try (WorkerPool pool = tiny(check).workers(2).ringBytes(1 << 20).start();
                    Producer producer = pool.newProducer()) {
                Key[] live = new Key[KEYS];
                for (int serial = 0; serial < total; serial++) {
                    if (serial >= KEYS) {
                        pool.retire(live[serial % KEYS]);
                    }
                    Key key = pool.key("options", Integer.toString(serial));
                    live[serial % KEYS] = key;
                    producer.claim(key, 8).putLong(0, serial).commit();
                }
                Await.until("retirement catches up", () -> pool.metrics().keyCount() == KEYS);
                assertThat(pool.shutdown(PATIENCE).processed()).isEqualTo(total);
            }
            assertThat(wrong).hasValue(0);
        }
    }

    @Test
    void whatIsTouchedAfterShutdownGivesValidBytesOrThrows() throws Exception {
        ForkedJvm.of(AfterShutdown.class)
                .flags("--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED")
                .run();
    }

    /** Uses rings so large that freeing one unmaps it, and a stray access would crash the JVM. */
    static final class AfterShutdown {
        private static final int RING_BYTES = 64 << 20;

        public static void main(String[] args) {
            ByteBuffer view = viewFromAClosedPool();
            Claim claim = claimFromAClosedPool();
            System.gc();
            tiny(frame -> {}).ringBytes(RING_BYTES).start().close();

            assertThat(view.get(new byte[view.remaining()]).position()).isEqualTo(64);
            assertThat(view.getLong(0)).isEqualTo(7);
            assertRejected(Reason.CLOSED, () -> {
                claim.asDirectBuffer().putLong(0, 1);
                Payloads.write(claim, 1).commit();
            });
        }

        private static ByteBuffer viewFromAClosedPool() {
            ThreadlessPool pool = tiny(frame -> {}).ringBytes(RING_BYTES).startThreadless();
            pool.submit(anyKey(pool), Payloads.of(7, 64));
            return pool.halt(Duration.ZERO)
                    .shards()
                    .get(0)
                    .unprocessedFrames()
                    .get(0)
                    .asByteBuffer();
        }

        private static Claim claimFromAClosedPool() {
            WorkerPool pool = tiny(frame -> {}).ringBytes(RING_BYTES).start();
            Claim claim = pool.newProducer().claim(anyKey(pool), 64);
            assertThat(pool.shutdown(Duration.ZERO).submitted()).isZero();
            return claim;
        }
    }
}
