package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JVM shutdown hook that drains a pool. */
class DrainOnExitTest {
    private static final int FRAMES = 300;

    /** Runs the JVM, and succeeds only if that ends with the status of a SIGTERM. */
    private static final String[] EXPECTING_SIGTERM = {"sh", "-c", "\"$@\"; test $? = 143", "sh"};

    @ParameterizedTest
    @ValueSource(strings = {"default", "method"})
    @EnabledOnOs(OS.LINUX)
    void aSigtermDrainsTheQueuedFrames(String setting) throws Exception {
        assertThat(terminate(setting))
                .isEqualTo(IntStream.range(0, FRAMES).mapToObj(id -> id + " ").collect(Collectors.joining()));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aPoolCanOptOut() throws Exception {
        assertThat(terminate("property")).isEmpty();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aStuckHandlerIsLoggedAndDoesNotPreventTheExit() throws Exception {
        assertThat(terminate("stuck")).contains("unclean shutdown", FRAMES + " unprocessed");
    }

    private static String terminate(String setting) throws Exception {
        return ForkedJvm.of(Terminated.class).under(EXPECTING_SIGTERM).run(setting);
    }

    /** It holds its frames until a shutdown has begun, and sends itself a SIGTERM. */
    static final class Terminated {
        public static void main(String[] args) throws Exception {
            var gate = new Gate(frame -> System.out.print(Payloads.idOf(frame) + " "));
            WorkerPool.Builder builder = Pools.tiny(gate).ringBytes(1 << 17).stallThreshold(Duration.ofHours(1));
            Properties properties = new Properties();
            properties.setProperty("awp.drainOnExit", "false");
            switch (args[0]) {
                case "method" -> builder.drainOnExit(true);
                case "property" -> builder.configure(properties, "awp.");
                case "stuck" -> builder.drainOnExit(true).shutdownTimeout(Duration.ofMillis(10));
                default -> {} // It is on unless the pool opts out.
            }
            WorkerPool pool = builder.start();
            Key key = Pools.anyKey(pool);
            Pools.submitIds(pool, key, FRAMES);
            gate.awaitArrivals(1);

            long self = ProcessHandle.current().pid();
            new ProcessBuilder("sh", "-c", "kill -TERM " + self).start();
            if (!args[0].equals("stuck")) {
                Await.until("the hook closes the pool", () -> isClosed(pool, key));
                gate.open();
            }
            new CountDownLatch(1).await();
        }

        /** Its claims are aborted, so it adds no frame. */
        private static boolean isClosed(WorkerPool pool, Key key) {
            try (Producer producer = pool.newProducer()) {
                var unused = producer.tryClaim(key, 0);
                return false;
            } catch (RejectedException e) {
                return true;
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"close", "halt", "request", "threadless"})
    void aShutdownRemovesTheHookSoThatThePoolCanBeCollected(String how) {
        WeakReference<WorkerPool> pool = startAndShutDown(how);

        Await.until("the pool is collected", () -> {
            System.gc();
            return pool.get() == null;
        });
    }

    private static WeakReference<WorkerPool> startAndShutDown(String how) {
        WorkerPool.Builder builder = Pools.tiny(frame -> {}).drainOnExit(true);
        WorkerPool pool = how.equals("threadless") ? builder.startThreadless() : builder.start();
        switch (how) {
            case "halt" -> pool.halt(Await.PATIENCE);
            case "request" -> pool.requestShutdown(Await.PATIENCE);
            default -> pool.close();
        }
        return new WeakReference<>(pool);
    }
}
