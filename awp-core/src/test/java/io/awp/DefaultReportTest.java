package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Snag;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The default error handler and listener get their reports out, whatever state the JDK's logging is in. */
@Tag("large")
class DefaultReportTest {
    @ParameterizedTest
    @ValueSource(strings = {"exiting", "blocked", "throwing"})
    void aFailedFrameAndARestartAreReportedWhenLoggingIs(String state) throws Exception {
        assertThat(ForkedJvm.of(FailingDrain.class).run(state))
                .contains("the handler failed", "sink is closed", "RESTART on shard 0", "1 processed, 1 errors");
    }

    static final class FailingDrain {
        public static void main(String[] args) {
            var gate = new Gate(frame -> {
                if (frame.sequence() == 0) {
                    throw new AssertionError("sink is closed");
                }
            });
            WorkerPool pool = tiny(gate).errorPolicy(ErrorPolicy.RESTART).start();
            submitIds(pool, anyKey(pool), 2);
            Runnable drain = () -> {
                gate.open();
                System.out.println(pool.shutdown(PATIENCE));
            };
            switch (args[0]) {
                case "exiting" -> exitThrough(drain);
                case "blocked" -> withConsole(new Snag(gate)::hold, drain);
                default ->
                    withConsole(
                            () -> {
                                // The JDK's logging would swallow an exception.
                                throw new LinkageError("the console is broken");
                            },
                            drain);
            }
        }

        /** The JDK's logging drops its handlers in a shutdown hook of its own, which goes first here. */
        private static void exitThrough(Runnable drain) {
            var closed = new CompletableFuture<Boolean>();
            System.setErr(new PrintStream(System.err, true, UTF_8) {
                @Override
                public void flush() {
                    super.flush();
                    if (Thread.currentThread().getName().equals("Logging-Cleaner")) {
                        closed.complete(true);
                    }
                }
            });
            System.getLogger("application").log(System.Logger.Level.INFO, "started");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                Await.until("logging is shut down", closed::isDone);
                drain.run();
            }));
            System.exit(0);
        }

        /** The JDK's logging writes to {@link System#err}, so it blocks or throws if that does. */
        private static void withConsole(Runnable onWrite, Runnable drain) {
            System.setErr(new PrintStream(
                    new OutputStream() {
                        @Override
                        public void write(int value) {
                            onWrite.run();
                        }

                        @Override
                        public void write(byte[] bytes, int offset, int length) {
                            onWrite.run();
                        }
                    },
                    true,
                    UTF_8));
            drain.run();
            // Logging's own shutdown hook would wait for the console.
            Runtime.getRuntime().halt(0);
        }
    }
}
