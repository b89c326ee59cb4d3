package io.awp.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.journal.KillAudit.Count;
import io.awp.testing.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills recording JVMs under load, and finds each accepted frame once, whole and in order.
 *
 * <p>For a longer run, pass {@code -Dawp.kills=500}. The rounds take their seeds in turn from {@code -Dawp.killSeed}. A
 * seed fixes the settings and the traffic, but not how the threads interleave, so a failed round's files are kept.
 */
class KillTest {
    private static final int USUAL_KILLS = 10;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // The number of rounds is open, and each has a deadline of its own.
    void nothingAcceptedIsMissingDoubledTornOrOutOfOrder() throws Exception {
        int kills = Integer.getInteger("awp.kills", USUAL_KILLS);
        long firstSeed = Long.getLong("awp.killSeed", 1);
        Map<Count, Long> totals = new EnumMap<>(Count.class);

        for (int i = 0; i < kills; i++) {
            KillPlan plan = KillPlan.of(firstSeed + i);
            Path round = Files.createDirectory(directory.resolve("seed" + plan.seed()));
            try {
                KillBooks books = runAndKill(plan, round);
                try (Journal journal = Journal.open(round.resolve("run"))) {
                    KillAudit.check(plan, books, journal, totals);
                }
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(e.getMessage() + "\nin " + round + ", with " + plan, e);
            }
            delete(round);
        }

        System.out.println(kills + " kills from seed " + firstSeed + ": " + totals);
        if (kills >= USUAL_KILLS) {
            // The others depend on the very moment of a kill.
            assertThat(List.of(
                            Count.FRAMES,
                            Count.CONFLATED,
                            Count.UNHANDLED,
                            Count.TASKS,
                            Count.RETIREMENTS,
                            Count.THROWS,
                            Count.RESTARTS,
                            Count.RUNNING_CALLS,
                            Count.OPEN_CLAIMS,
                            Count.STARTS_GONE))
                    .allSatisfy(count ->
                            assertThat(totals.get(count)).as("%s", count).isPositive());
        }
    }

    private static KillBooks runAndKill(KillPlan plan, Path round) throws IOException, InterruptedException {
        Path booksFile = round.resolve("books");
        Path log = round.resolve("log");
        KillBooks books = new KillBooks(booksFile);
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // A killed JVM would leave its file of performance data behind.
        command.addAll(List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
        command.addAll(plan.jit().flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), KillVictim.class.getName()));
        command.addAll(List.of(Long.toString(plan.seed()), round.resolve("run").toString(), booksFile.toString()));
        Process victim = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            awaitKillStep(plan, books, victim);
            LockSupport.parkNanos(plan.killDelayNanos());
            assertThat(victim.isAlive())
                    .as("whether the JVM lived; it printed:%n%s", Files.readString(log))
                    .isTrue();
        } finally {
            victim.destroyForcibly().waitFor();
        }
        return books;
    }

    /** Returns early if the JVM ends. It fails only if the first producer stands still, however slow the machine. */
    private static void awaitKillStep(KillPlan plan, KillBooks books, Process victim) {
        int steps = 0;
        long lastProgress = System.nanoTime();
        while (victim.isAlive() && !isAtKillStep(plan, books)) {
            LockSupport.parkNanos(500_000);
            int now = books.stepsBegun(0);
            if (now != steps) {
                steps = now;
                lastProgress = System.nanoTime();
            } else if (System.nanoTime() - lastProgress > 2 * Await.PATIENCE.toNanos()) {
                throw new AssertionError("the JVM hangs at step " + steps + " of its first producer");
            }
        }
    }

    private static boolean isAtKillStep(KillPlan plan, KillBooks books) {
        return switch (plan.finale()) {
            case NONE -> books.stepsBegun(0) > plan.killStep();
            case OPEN_CLAIM -> books.hasOpenClaim();
            case STUCK_CALL -> books.callOf(KillScript.finaleId(plan)) != 0;
        };
    }

    private static void delete(Path round) throws IOException {
        try (Stream<Path> files = Files.walk(round)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
