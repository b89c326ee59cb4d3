package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.Failures;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Shutdowns;
import io.awp.testing.Stalls;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Many calls last about as long as the stall threshold, so that isolations race with returns, moves and retirements. */
class IsolationRaceTest {
    private static final int STEPS = 3_000;
    private static final int SYMBOLS = 8;

    private final Failures failures = new Failures();
    private final Queue<String> faults = new ConcurrentLinkedQueue<>();
    private final Map<Key, Book> books = new ConcurrentHashMap<>();

    /** Its fields are plain, as each call must see the last one's writes. */
    private final class Book implements KeyHandler {
        private final KeyContext context;
        private final AtomicBoolean busy = new AtomicBoolean();
        private long last = -1;
        private boolean armed;
        private boolean retired;

        Book(KeyContext context) {
            this.context = context;
            check(books.put(context.key(), this) == null, "got a second handler");
        }

        @Override
        public void onFrame(Frame frame) {
            call(() -> {
                advanceTo(Payloads.idOf(frame));
                if (!armed) {
                    armed = true;
                    context.schedule(0, context.nanoTime() + 200_000);
                }
            });
        }

        void advanceTo(long id) {
            check(context.key().feed().equals("quotes") ? id > last : id == last + 1, "got " + id + " after " + last);
            last = id;
        }

        @Override
        public void onTimer(int timer, long deadlineNanos) {
            call(() -> {
                check(armed, "got a timer twice");
                armed = false;
            });
        }

        @Override
        public void onRetired() {
            call(() -> retired = true);
        }

        void call(Runnable work) {
            check(busy.compareAndSet(false, true) && !retired, "got a call beside another, or after its last");
            int draw = ThreadLocalRandom.current().nextInt(120);
            if (draw == 0) {
                // A crowded machine's pauses do not count towards a stall, so some calls make sure of one.
                WorkerContext worker = context.worker();
                for (int i = 0; i < 200 && context.worker() == worker; i++) {
                    Stalls.letPass(Duration.ofMillis(1));
                }
            }
            if (draw < 4) {
                Stalls.letPass(Duration.ofNanos(ThreadLocalRandom.current().nextLong(8_000_000)));
            }
            work.run();
            busy.set(false);
        }

        private void check(boolean condition, String fault) {
            if (!condition) {
                faults.add(context.key() + " " + fault);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1,1", "3,2"})
    void noCallOverlapsOrOvertakesAnotherAndNothingIsLost(int workers, int threads) {
        WorkerPool pool = Pools.tiny(frame -> {})
                .handlerPerKey(Book::new)
                .workers(workers)
                .threads(threads)
                .conflatedFeeds(256, "quotes")
                .stallThreshold(Duration.ofMillis(2))
                .restartBudget(10_000, Duration.ofSeconds(1))
                .errorHandler(failures)
                .listener(event -> {})
                .start();
        Map<Key, Long> lastSent = new ConcurrentHashMap<>();
        Random random = new Random(workers);
        try (pool) {
            for (int step = 0; step < STEPS; step++) {
                Key key = pool.key(random.nextInt(4) == 0 ? "quotes" : "trades", "S" + random.nextInt(SYMBOLS));
                long id = lastSent.merge(key, 0L, (last, unused) -> last + 1);
                if (id > 0 && key.feed().equals("trades") && random.nextInt(10) == 0) {
                    pool.executor(key)
                            .execute(() ->
                                    books.get(key).call(() -> books.get(key).advanceTo(id)));
                } else {
                    assertThat(pool.trySubmit(key, Payloads.of(id), Await.PATIENCE))
                            .as(pool::dump)
                            .isTrue();
                }
                switch (random.nextInt(150)) {
                    case 0 -> pool.retire(key);
                    case 1 -> pool.moveWorker(random.nextInt(workers), random.nextInt(threads));
                    case 2 -> {
                        assertThat(pool.awaitHandled(Await.PATIENCE))
                                .as(pool::dump)
                                .isTrue();
                        assertAllHandled(lastSent);
                    }
                    default -> {}
                }
            }
        }

        failures.assertNone();
        assertThat(faults).isEmpty();
        assertAllHandled(lastSent);
        books.forEach((key, book) -> assertThat(book.retired).isEqualTo(key.isRetired()));
        PoolMetrics metrics = pool.metrics();
        assertThat(metrics.callbackErrors()).isZero();
        assertThat(metrics.restarts()).isPositive();
        assertThat(metrics.processed() + metrics.conflated()).isEqualTo(STEPS);
        Shutdowns.awaitNoThreads(pool);
    }

    private void assertAllHandled(Map<Key, Long> lastSent) {
        lastSent.forEach((key, id) -> assertThat(books.containsKey(key) ? books.get(key).last : -1)
                .as("the last frame of %s", key)
                .isEqualTo(id));
    }
}
