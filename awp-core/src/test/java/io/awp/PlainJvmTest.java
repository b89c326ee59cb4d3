package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.onOneFrame;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.testing.ForkedJvm;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A JVM started with no flags at all. */
class PlainJvmTest {
    @Test
    void anUnpinnedPoolPrintsNothingAndLoadsNoNativeCode() throws Exception {
        assertThat(ForkedJvm.of(EverydayUse.class).run()).isEmpty();
    }

    static final class EverydayUse {
        public static void main(String[] args) throws IOException {
            for (RingMode mode : RingMode.values()) {
                use(mode, WaitStrategy.parking());
            }
            use(RingMode.MPSC, WaitStrategy.idling(BackoffIdleStrategy::new));
            Path maps = Path.of("/proc/self/maps");
            if (Files.exists(maps)) {
                assertThat(Files.readAllLines(maps)).noneMatch(line -> line.matches(".*(jna\\d+\\.tmp|jnidispatch).*"));
            }
        }

        private static void use(RingMode mode, WaitStrategy strategy) {
            var recorder = new Recorder();
            try (WorkerPool pool = tiny(recorder)
                            .ringMode(mode)
                            .waitStrategy(strategy)
                            .workers(2)
                            .start();
                    Producer producer = pool.newProducer()) {
                Key key = anyKey(pool);
                submitIds(pool, key, 1_000);
                Claim claim = producer.claim(key, 64);
                claim.asByteBuffer().put(Payloads.of(1_000, 64));
                claim.commit();
                pool.retire(key);
                assertThat(pool.metrics().submitted()).isEqualTo(1_001);
            }
            Ids.assertInOrder(recorder.ids(), 1_001);
        }
    }

    @Test
    void agronaViewsNameTheFlagThatTheyNeed() throws Exception {
        assertThat(ForkedJvm.of(AgronaViews.class).run()).isEmpty();
    }

    static final class AgronaViews {
        public static void main(String[] args) {
            onOneFrame(
                    pool -> {
                        Claim claim = pool.newProducer().claim(anyKey(pool), 64);
                        assertNamesTheFlag(claim::asDirectBuffer);
                        assertNamesTheFlag(claim::asDirectBuffer);
                        Payloads.write(claim, 1).commit();
                    },
                    frame -> {
                        assertNamesTheFlag(frame::asDirectBuffer);
                        assertThat(Payloads.idOf(frame)).isEqualTo(1);
                    });
        }

        private static void assertNamesTheFlag(ThrowingCallable view) {
            assertThatIllegalStateException()
                    .isThrownBy(view)
                    .withMessageContainingAll("--add-opens", "java.base/jdk.internal.misc");
        }
    }
}
