package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Shutdowns.quiet;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When a pool keeps its JVM alive. Each case has a JVM of its own. */
@Tag("large")
class JvmExitTest {
    @ParameterizedTest
    @ValueSource(strings = {"default", "unsupervised", "factory"})
    void aPoolOutlivesMainUntilItIsShutDown(String threads) throws Exception {
        assertThat(ForkedJvm.of(MainReturns.class).run(threads)).isEqualTo("012");
    }

    static final class MainReturns {
        public static void main(String[] args) {
            Thread main = Thread.currentThread();
            var self = new CompletableFuture<WorkerPool>();
            boolean supervised = !args[0].equals("unsupervised");
            WorkerPool.Builder builder = quiet(frame -> {
                main.join();
                long id = Payloads.idOf(frame);
                dawdle();
                System.out.print(id);
                if (id == 0 && supervised) {
                    throw new AssertionError("fatal, so that for a moment there is no worker");
                }
                if (id == 2) {
                    self.join().close();
                }
            });
            if (args[0].equals("factory")) {
                builder.threadFactory(task -> {
                    dawdle();
                    return Executors.defaultThreadFactory().newThread(task);
                });
            }
            self.complete(builder.errorPolicy(ErrorPolicy.RESTART)
                    .supervised(supervised)
                    .start());
            submitIds(self.join(), anyKey(self.join()), 3);
        }

        /** Gives a JVM that nothing holds the time to exit. */
        private static void dawdle() {
            long start = System.nanoTime();
            Await.until("50 ms have passed", () -> System.nanoTime() - start > 50_000_000);
        }
    }

    @ParameterizedTest
    @CsvSource({"shutdown,3", "request,''", "hook,3", "daemons,''"})
    void aStuckHandlerDoesNotPreventTheExit(String how, String printed) throws Exception {
        assertThat(ForkedJvm.of(StuckForGood.class).run(how)).isEqualTo(printed);
    }

    static final class StuckForGood {
        public static void main(String[] args) {
            var gate = new Gate(frame -> {});
            WorkerPool.Builder builder = quiet(gate).drainOnExit(false);
            if (args[0].equals("daemons")) {
                builder.threadFactory(StuckForGood::daemon);
            }
            WorkerPool pool = builder.start();
            submitIds(pool, anyKey(pool), 3);
            gate.awaitArrivals(1);
            Runnable shutDown =
                    () -> System.out.print(pool.shutdown(Duration.ZERO).unprocessed());
            switch (args[0]) {
                case "shutdown" -> shutDown.run();
                case "request" -> pool.requestShutdown(Duration.ZERO);
                case "hook" -> {
                    Runtime.getRuntime().addShutdownHook(new Thread(shutDown));
                    System.exit(0);
                }
                default -> {} // A pool of daemons needs no shutdown.
            }
        }

        private static Thread daemon(Runnable task) {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        }
    }
}
