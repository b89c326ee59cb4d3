package io.awp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.journal.Journal;
import io.awp.testing.Await;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Stalls;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of open pools when their JVM exits. Each program's last stage prints the ids that reach it. */
@EnabledOnOs({OS.LINUX, OS.MAC})
@Tag("large")
class ExitTest {
    private static final int FRAMES = 300;
    private static final String ALL =
            IntStream.range(0, FRAMES).mapToObj(id -> id + " ").collect(Collectors.joining());
    private static final String READY = "ready\n";
    private static final int SIGTERM_STATUS = 143;
    private static final int EXIT_STATUS = 7;

    @TempDir
    Path directory;

    @Test
    void aSigtermDrainsAPipelineOfTwoPools() throws Exception {
        assertThat(terminate("two pools")).isEqualTo(ALL);
    }

    @Test
    void aSigtermDrainsAPipelineInOneRecordedPool() throws Exception {
        assertThat(terminate("recorded")).isEqualTo(ALL);

        try (Journal journal = Journal.open(directory.resolve("journal"))) {
            assertThat(journal.ending()).isEqualTo(Journal.Ending.CLEAN);
            assertThat(journal.unhandled()).isEmpty();
            assertThat(journal.shards().get(1).calls())
                    .filteredOn(call -> call.frame().isPresent())
                    .hasSize(FRAMES);
        }
    }

    @Test
    void aSigtermDrainsAThreadlessPool() throws Exception {
        assertThat(terminate("threadless")).isEqualTo(ALL);
    }

    @Test
    void aPoolThatOptsOutIsNotDrained() throws Exception {
        assertThat(terminate("opted out")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"hook closes", "hook starts a pool"})
    void aUsersOwnShutdownHookStillWorks(String program) throws Exception {
        assertThat(terminate(program)).isEqualTo(ALL);
    }

    @Test
    void aUsersOwnShutdownHookMaySubmitALastFrame() throws Exception {
        assertThat(terminate("hook submits")).isEqualTo(ALL + FRAMES + " ");
    }

    @Test
    void anExitFromMainDrains() throws Exception {
        assertThat(run("main exits", EXIT_STATUS)).isEqualTo(ALL);
    }

    /** The pools' timeout is an hour, so the JVM ends only if the exit does not wait for the call that asked for it. */
    @ParameterizedTest
    @ValueSource(
            strings = {"handler exits", "handler exits on a shared thread", "key's handler exits", "listener exits"})
    void anExitFromACallbackDrainsTheOtherShardsAndDoesNotWaitForItself(String program) throws Exception {
        assertThat(run(program, EXIT_STATUS)).startsWith(ALL);
    }

    private String terminate(String program) throws Exception {
        return run(program, SIGTERM_STATUS);
    }

    private String run(String program, int status) throws Exception {
        Path log = directory.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ForkedJvm.class.getName(),
                        Program.class.getName(),
                        program,
                        directory.resolve("journal").toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        try {
            if (status == SIGTERM_STATUS) {
                Await.until("the JVM is ready", () -> log.toFile().length() > 0 || !process.isAlive());
                process.destroy();
            }
            Await.until("the JVM ends", () -> !process.isAlive());
            String output = Files.readString(log, UTF_8);
            assertThat(process.exitValue())
                    .as("exit code; the JVM printed:%n%s", output)
                    .isEqualTo(status);
            return output.replace(READY, "");
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    /** It holds its frames at a gate until a drain has begun, so that only the exit can deliver them. */
    static final class Program {
        private static final FrameHandler PRINT = frame -> System.out.print(Payloads.idOf(frame) + " ");

        public static void main(String[] args) throws Exception {
            switch (args[0]) {
                case "two pools" -> {
                    WorkerPool sink = roomy(PRINT).ringBytes(Pools.TINY_RING).start();
                    var gate = new Gate(frame -> sink.submit(Pools.anyKey(sink), frame));
                    queue(roomy(gate).start(), gate);
                }
                case "recorded" -> {
                    AtomicReference<WorkerPool> self = new AtomicReference<>();
                    var gate = new Gate(frame -> self.get().submit(self.get().keyForShard(1), frame));
                    self.set(roomy(gate)
                            .workers(2)
                            .handlerFactory(worker -> worker.index() == 0 ? gate : PRINT)
                            .recordTo(Path.of(args[1]))
                            .start());
                    queue(self.get(), gate);
                }
                case "threadless" -> {
                    WorkerPool pool = roomy(PRINT).startThreadless();
                    Pools.submitIds(pool, pool.keyForShard(0), FRAMES);
                    awaitSignal();
                    pool.close();
                }
                case "opted out" -> {
                    var gate = new Gate(PRINT);
                    queue(roomy(gate).drainOnExit(false).start(), gate);
                }
                case "hook closes" -> {
                    var gate = new Gate(PRINT);
                    WorkerPool pool = queue(roomy(gate).start(), gate);
                    onExit(pool::close);
                }
                case "hook submits" -> {
                    var gate = new Gate(PRINT);
                    WorkerPool pool = queue(roomy(gate).start(), gate);
                    onExit(() -> pool.submit(pool.keyForShard(0), Payloads.of(FRAMES)));
                }
                case "hook starts a pool" ->
                    onExit(() -> {
                        try (WorkerPool pool = roomy(PRINT).start()) {
                            Pools.submitIds(pool, pool.keyForShard(0), FRAMES);
                        }
                    });
                case "main exits" -> {
                    var gate = new Gate(PRINT);
                    queue(roomy(gate).start(), gate);
                    System.exit(EXIT_STATUS);
                }
                default -> {
                    exitFromCallback(args[0]);
                    return;
                }
            }
            awaitSignal();
        }

        private static void exitFromCallback(String program) {
            var gate = new Gate(PRINT);
            AtomicBoolean isolated = new AtomicBoolean();
            FrameHandler handler = frame -> {
                if (frame.key().shard() == 0) {
                    gate.onFrame(frame);
                } else if (program.equals("listener exits")) {
                    throw new IllegalStateException("a fatal order");
                } else {
                    Await.until("the call is isolated", () -> isolated.get() || !program.equals("isolated call exits"));
                    System.exit(EXIT_STATUS);
                }
            };
            WorkerPool.Builder builder = roomy(handler)
                    .workers(2)
                    .router((feed, symbol, shards) -> 1)
                    .errorHandler((frame, error) -> {});
            builder.listener(event -> {
                if (event.kind() == PoolEvent.Kind.SHARD_FAILURE) {
                    System.exit(EXIT_STATUS);
                } else if (event.kind() == PoolEvent.Kind.RESTART && event.shard() == 1) {
                    isolated.set(true);
                }
            });
            switch (program) {
                case "handler exits on a shared thread" -> builder.threads(1);
                case "key's handler exits" -> builder.handlerPerKey(context -> handler::onFrame);
                case "isolated call exits" ->
                    builder.handlerPerKey(context -> handler::onFrame).stallThreshold(Stalls.THRESHOLD);
                default -> builder.errorPolicy(ErrorPolicy.FAIL_SHARD);
            }
            WorkerPool pool = queue(builder.start(), gate);
            pool.submit(Pools.anyKey(pool), Payloads.of(0));
        }

        private static WorkerPool.Builder roomy(FrameHandler handler) {
            return Pools.tiny(handler).ringBytes(1 << 17).shutdownTimeout(Duration.ofHours(1));
        }

        private static WorkerPool queue(WorkerPool pool, Gate gate) {
            Pools.submitIds(pool, pool.keyForShard(0), FRAMES);
            Thread opener = new Thread(() -> {
                Await.until(
                        "a drain begins", () -> pool.metrics().shards().get(0).state() == ShardMetrics.State.CLOSED);
                // An idle stage that did not wait for this one would close meanwhile.
                Stalls.letPass(Duration.ofMillis(100));
                gate.open();
            });
            opener.setDaemon(true);
            opener.start();
            return pool;
        }

        private static void onExit(Runnable hook) {
            Runtime.getRuntime().addShutdownHook(new Thread(hook));
        }

        private static void awaitSignal() throws InterruptedException {
            System.out.print(READY);
            new CountDownLatch(1).await();
        }
    }

    @Test
    void theClassLoaderOfAClosedPoolCanBeCollected() throws Exception {
        ForkedJvm.of(Container.class).run();
    }

    /** Runs an application with its own copy of the library, on a thread that outlives it. */
    static final class Container {
        public static void main(String[] args) throws Exception {
            WeakReference<ClassLoader> loader = deployAndUndeploy();
            Await.until("the class loader is collected", () -> {
                System.gc();
                return loader.get() == null;
            });
        }

        private static WeakReference<ClassLoader> deployAndUndeploy() throws IOException, ReflectiveOperationException {
            List<URL> path = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                path.add(Path.of(entry).toUri().toURL());
            }
            try (var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
                loader.loadClass(Application.class.getName())
                        .asSubclass(Runnable.class)
                        .getConstructor()
                        .newInstance()
                        .run();
                return new WeakReference<>(loader);
            }
        }
    }

    /** It is public so that the container can make it. */
    public static final class Application implements Runnable {
        @Override
        public void run() {
            try (WorkerPool pool = Pools.tiny(frame -> {}).start();
                    Producer producer = pool.newProducer()) {
                Pools.submitIds(pool, Pools.anyKey(pool), FRAMES);
                Payloads.write(producer.claim(Pools.anyKey(pool), 32), 0).commit();
            }
        }
    }
}
