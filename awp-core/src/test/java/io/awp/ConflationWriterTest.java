package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Breakpoint;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers of conflated frames that are held up half way, are abandoned, or run out of stack. */
class ConflationWriterTest {
    private static final String FEED = "quotes";

    private static Breakpoint breakAt(String shardClass, String method) throws Exception {
        return Breakpoint.at(Class.forName("io.awp.internal.conflation." + shardClass), method);
    }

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

    @Test
    void aTimerWaitsForItsKeysFrameThoughAnotherWriterHasYetToQueueTheKey() throws Exception {
        Breakpoint.debuggable(UnqueuedKey.class).run();
    }

    static final class UnqueuedKey {
        public static void main(String[] args) throws Exception {
            var clock = new AtomicLong();
            List<String> calls = new ArrayList<>();
            ThreadlessPool pool = WorkerPool.builder()
                    .workers(1)
                    .conflatedFeeds(256, FEED)
                    .clock(clock::get)
                    .handlerPerKey(context -> new KeyHandler() {
                        @Override
                        public void onFrame(Frame frame) {
                            calls.add("frame " + Payloads.idOf(frame));
                            context.schedule(0, 10);
                        }

                        @Override
                        public void onTimer(int timer, long deadlineNanos) {
                            calls.add("timer");
                        }
                    })
                    .startThreadless();
            pool.submit(FEED, "A", Payloads.of(0));
            pool.drain();

            Background<?> slow;
            try (Breakpoint queueing = breakAt("PendingStack", "push")) {
                slow = Background.run("slow", () -> pool.submit(FEED, "A", Payloads.of(1)));
                queueing.awaitHit();
                pool.submit(FEED, "A", Payloads.of(2));
                clock.set(10);
                pool.drain();
            }
            slow.join();
            pool.drain();

            assertThat(calls).containsExactly("frame 0", "frame 2", "timer");
            pool.close();
        }
    }

    @Test
    void aRetiredKeysMemoryIsReusedOnceItsLateWriterHasGone() throws Exception {
        Breakpoint.debuggable(LateWriter.class).run();
    }

    /** At this size a slab has room for one key's cells and no more. */
    static final class LateWriter {
        private static final int MAX_PAYLOAD = 1 << 20;

        public static void main(String[] args) throws Exception {
            var sink = new Recorder();
            ThreadlessPool pool = tiny(sink).conflatedFeeds(MAX_PAYLOAD, FEED).startThreadless();
            Key key = pool.key(FEED, "A");
            pool.submit(key, Payloads.of(0));
            long before = directBytes();

            Background<Throwable> late;
            try (Breakpoint publishing = breakAt("ConflationSlot", "publish")) {
                late = Background.call("late", () -> catchThrowable(() -> pool.submit(key, Payloads.of(1))));
                publishing.awaitHit();
                pool.retire(key);
                pool.drain();
            }
            assertThat(late.join()).isInstanceOf(RetiredKeyException.class);
            pool.submit(FEED, "B", Payloads.of(2));
            pool.close();

            assertThat(sink.ids()).containsExactly(0L, 2L);
            assertThat(directBytes() - before).isLessThan(MAX_PAYLOAD);
        }

        private static long directBytes() {
            return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                    .mapToLong(BufferPoolMXBean::getTotalCapacity)
                    .sum();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"20000", "300000"})
    void aKeyStillFlowsOrItsShardFailsVisiblyAfterItsWritersStacksOverflow(String warmingSubmits) throws Exception {
        ForkedJvm.of(FullStack.class).flags("-Xss256k", "-Xbatch").run(warmingSubmits);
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
