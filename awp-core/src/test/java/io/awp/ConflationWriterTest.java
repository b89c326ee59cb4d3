package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers of conflated frames that are held up half way, are abandoned, or run out of stack. */
class ConflationWriterTest {
    private static final String FEED = "quotes";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAbandonedCallsLateCommitDoesNotReplaceItsSuccessorsFrame(boolean sharedProducer) {
        var sink = new Recorder();
        var snag = new Snag(sink);
        var lateCommit = new CompletableFuture<Throwable>();
        try (WorkerPool second = tiny(sink).conflatedFeeds(256, FEED).start()) {
            Producer shared = second.newProducer();
            FrameHandler forward = frame -> {
                long id = Payloads.idOf(frame);
                Producer producer = sharedProducer ? shared : second.newProducer();
                Claim claim = Payloads.write(producer.claim(second.key(FEED, "A"), 16), id);
                if (id == 0) {
                    snag.hold();
                    lateCommit.complete(catchThrowable(claim::commit));
                } else {
                    claim.commit();
                }
            };
            try (WorkerPool first = Stalls.watched(forward, new EventLog())
                            .errorHandler(new Failures())
                            .start();
                    snag) {
                first.submit(anyKey(first), Payloads.of(0));
                first.submit(anyKey(first), Payloads.of(1));
                sink.awaitCount(1);
                snag.release();
                Await.until("the old call commits", lateCommit::isDone);
            }
        }
        assertThat(lateCommit.join()).isInstanceOf(IllegalStateException.class).hasMessageContaining("abandoned");
        assertThat(sink.ids()).containsExactly(1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"20000", "300000"})
    @Tag("large")
    void aKeyStillFlowsOrItsShardFailsVisiblyAfterItsWritersStacksOverflow(String warmingSubmits) throws Exception {
        ForkedJvm.of(FullStack.class)
                .flags("-Xss256k", "-Xbatch", "-XX:TieredStopAtLevel=4")
                .run(warmingSubmits);
    }

    /** Replacing a frame is compiled first, so that the steps which follow a first frame need more stack than it does. */
    static final class FullStack {
        private final Recorder sink = new Recorder();
        private final ThreadlessPool pool = tiny(sink).conflatedFeeds(256, FEED).startThreadless();
        private final Key key = pool.key(FEED, "A");
        private final byte[] filler = Payloads.of(1_000);

        public static void main(String[] args) {
            new FullStack().run(Integer.parseInt(args[0]));
        }

        private void run(int warmingSubmits) {
            for (int i = 0; i < warmingSubmits; i++) {
                pool.submit(key, filler);
            }
            pool.drain();
            for (long id = 0; id < 20; id++) {
                Background.run("deep", this::submitOnAFullStack).join();
                pool.drain();
                if (pool.metrics().shards().get(0).state() == ShardMetrics.State.FAILED) {
                    assertThat(pool.shutdown(Duration.ofMillis(100))
                                    .shards()
                                    .get(0)
                                    .failure())
                            .containsInstanceOf(StackOverflowError.class);
                    return;
                }
                pool.submit(key, Payloads.of(id));
                pool.drain();
                assertThat(sink.ids()).endsWith(id);
            }
            assertThat(pool.shutdown(PATIENCE).isClean()).isTrue();
        }

        @SuppressWarnings("InfiniteRecursion")
        private void submitOnAFullStack() {
            try {
                submitOnAFullStack();
            } catch (StackOverflowError e) {
                pool.submit(key, filler);
            }
        }
    }
}
