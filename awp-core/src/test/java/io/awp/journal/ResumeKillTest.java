package io.awp.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.WorkerPool;
import io.awp.testing.Await;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills a {@link Ledger} at random, also while it starts, and compares each resumed state with the model's. The property {@code
 * awp.kills} sets how often.
 */
@EnabledOnOs({OS.LINUX, OS.MAC})
class ResumeKillTest {
    private static final int KILLS_PER_RUN = 20;

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS) // The number of kills is open.
    void afterEachResumeTheStateIsThatOfTheModel(@TempDir Path folder) throws Exception {
        int kills = Integer.getInteger("awp.kills", 8);
        for (int seed = 0; seed * KILLS_PER_RUN < kills; seed++) {
            Path run = Files.createDirectory(folder.resolve("run" + seed));
            Random random = new Random(seed);
            long startMillis = live(run, seed, "verified", 50);
            for (int kill = 1; kill < Math.min(KILLS_PER_RUN, kills - seed * KILLS_PER_RUN); kill++) {
                boolean early = random.nextInt(3) == 0;
                long took = live(
                        run,
                        seed,
                        early ? "starting" : "verified",
                        random.nextInt(early ? (int) startMillis + 1 : 200));
                startMillis = early ? startMillis : took;
            }
            live(run, seed, "verified", 0);
        }
    }

    /** Kills a service some time after it has printed a line. Returns the milliseconds from its first line to that one. */
    private static long live(Path run, int seed, String awaited, int millis) throws Exception {
        Path log = run.resolve("log");
        Process service = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Service.class.getName(),
                        run.toString(),
                        Integer.toString(seed))
                .redirectError(log.toFile())
                .start();
        try (BufferedReader lines = service.inputReader(UTF_8)) {
            String line = lines.readLine();
            long began = System.nanoTime();
            while (line != null && !line.equals(awaited)) {
                line = lines.readLine();
            }
            long took = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
            boolean ended = service.waitFor(line == null ? 10_000 : millis, TimeUnit.MILLISECONDS);
            assertThat(ended)
                    .as("whether the service of seed %d has failed:%n%s", seed, Files.readString(log))
                    .isFalse();
            return took;
        } finally {
            service.destroyForcibly().waitFor();
        }
    }

    static final class Service {
        public static void main(String[] args) {
            try {
                serve(Path.of(args[0]), Integer.parseInt(args[1]));
            } catch (Throwable t) {
                t.printStackTrace(System.err);
                Runtime.getRuntime().halt(1);
            }
        }

        private static void serve(Path run, int seed) throws IOException {
            ByteBuffer progress;
            try (FileChannel file = FileChannel.open(
                    run.resolve("progress"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE)) {
                progress = file.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES);
            }
            System.out.println("starting");
            WorkerPool pool = WorkerPool.builder()
                    .workers(3)
                    .threads(1 + seed % 3)
                    .ringBytes(4096 << (seed % 2 * 4))
                    .timestamps(seed % 4 == 1)
                    .conflatedFeeds(64, "quote")
                    .handlerPerKey(Ledger::new)
                    .errorHandler((frame, error) -> {
                        error.printStackTrace(System.err);
                        Runtime.getRuntime().halt(1);
                    })
                    .resumeFrom(run.resolve("journal"))
                    .snapshotEvery(100_000 << seed % 5)
                    .start();
            // Random kills can meet one frame three times.
            Await.until("the backlog and the timers are done", () -> {
                IntStream.range(0, pool.shardCount()).forEach(pool::retry);
                return pool.awaitHandled(Duration.ofMillis(100)) && !Ledger.hasTimersSet();
            });
            long next = verify(seed, progress.getLong(0));
            progress.putLong(0, next);
            System.out.println("verified");
            while (true) {
                Ledger.perform(pool, seed, next);
                progress.putLong(0, ++next);
            }
        }

        /** The operation that was under way may have been accepted or not. Returns the next to perform. */
        private static long verify(int seed, long done) {
            var model = new Ledger.Model();
            LongStream.range(0, done).forEach(operation -> model.perform(seed, operation));
            if (Ledger.state().equals(model.state)) {
                return done;
            }
            model.perform(seed, done);
            assertThat(Ledger.state()).isEqualTo(model.state);
            return done + 1;
        }
    }
}
