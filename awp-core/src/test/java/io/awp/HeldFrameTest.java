package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** A frame that a failed shard or an isolated call holds keeps its place and its memory, whatever else goes on. */
class HeldFrameTest {
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final Semaphore replies = new Semaphore(0);

    private static WorkerPool.Builder builder() {
        return WorkerPool.builder()
                .workers(1)
                .stallThreshold(Duration.ofMillis(20))
                .errorHandler((frame, error) -> {})
                .listener(event -> {});
    }

    private void throwTheFirstTime(String call) {
        boolean first = !calls.contains(call);
        calls.add(call);
        if (first) {
            throw new IllegalStateException(call);
        }
    }

    @Test
    void aSkippedFrameStaysSkippedIfAnUrgentTaskFailsTheShardFirst() {
        try (WorkerPool pool = builder()
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .handlerFactory(worker -> frame -> {
                    worker.pool().executor(frame.key()).executeUrgently(() -> throwTheFirstTime("task"));
                    throwTheFirstTime("frame");
                })
                .start()) {
            pool.submit("trades", "A", new byte[0]);
            Await.until("the frame is skipped", () -> pool.skip(0));
            Await.until("the task is retried", () -> pool.retry(0));
        }

        assertThat(calls).containsExactly("frame", "task", "task");
    }

    @Test
    void anIsolatedUrgentTaskIsRetriedBeforeItsKeysNextOne() {
        try (WorkerPool pool = builder()
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .handlerPerKey(context -> frame -> {})
                .start()) {
            KeyExecutor stuck = pool.executor(pool.key("trades", "A"));
            stuck.executeUrgently(() -> {
                replies.acquireUninterruptibly();
                throwTheFirstTime("first");
            });
            stuck.executeUrgently(() -> calls.add("second"));
            pool.executor(pool.key("trades", "B")).executeUrgently(() -> replies.release(2));
            Await.until("the task is retried", () -> pool.retry(0));
        }

        assertThat(calls).containsExactly("first", "first", "second");
    }

    @Test
    void aNewConflatedKeySharesNothingWithOneThatWasIsolated() {
        try (WorkerPool pool = builder()
                .conflatedFeeds(8, "quotes")
                .handlerPerKey(context -> frame -> {
                    calls.add(frame.key().symbol() + frame.sequence());
                    if (frame.length() > 0) {
                        replies.acquireUninterruptibly();
                    }
                })
                .start()) {
            for (String symbol : List.of("A", "B")) {
                pool.submit("quotes", symbol, new byte[1]);
                Await.until("the call begins", () -> calls.contains(symbol + 0));
                pool.executor(pool.key("trades", "other")).execute(replies::release);
                assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            }
            for (String symbol : List.of("C", "C", "A")) {
                pool.submit("quotes", symbol, new byte[0]);
                assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            }
        }

        assertThat(calls).containsExactly("A0", "B0", "C0", "C1", "A1");
    }
}
