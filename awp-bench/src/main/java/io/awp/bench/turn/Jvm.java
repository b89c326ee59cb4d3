package io.awp.bench.turn;

import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** Watches this JVM's compiler and its use of the CPU. */
public final class Jvm {
    private static final int MIN_WARM_UP_TURNS = 8;
    private static final int MAX_WARM_UP_TURNS = 100;
    private static final int QUIET_TURNS = 3;
    static final int MAX_TRIES = 5;
    private static final long POLL_MILLIS = 5;
    private static final int MAX_POLLS = 1_000;

    /** Less compiling than this in a turn is the harness's own cold code, not a contender's loop. */
    private static final long QUIET_MILLIS = 10;

    private Jvm() {}

    /** Repeats a turn until the compiler has been quiet for several in a row. */
    public static void warmUp(Job<?> turn) throws InterruptedException {
        warmUp(MAX_WARM_UP_TURNS, turn);
    }

    static void warmUp(int maxTurns, Job<?> turn) throws InterruptedException {
        int quiet = 0;
        for (int i = 0; i < maxTurns && (i < MIN_WARM_UP_TURNS || quiet < QUIET_TURNS); i++) {
            long before = compilingMillis();
            turn.run();
            quiet = awaitCompiler(before) ? 0 : quiet + 1;
        }
    }

    /** Runs a turn, and again if the compiler worked meanwhile, up to a few times. Returns the last result. */
    static <T> T undisturbed(int maxTries, Job<T> turn) throws InterruptedException {
        for (int tries = 1; ; tries++) {
            long before = compilingMillis();
            T result = turn.run();
            if (!awaitCompiler(before) || tries == maxTries) {
                return result;
            }
        }
    }

    /**
     * Lets the compiler finish on the core that the producer has left, and returns whether it has worked since a reading. Beside
     * two spinning threads, one compilation can outlast all of a fork's turns.
     */
    private static boolean awaitCompiler(long millisBefore) throws InterruptedException {
        for (int polls = 0; polls < MAX_POLLS && isCompiling(); polls++) {
            Thread.sleep(POLL_MILLIS);
        }
        return compilingMillis() - millisBefore >= QUIET_MILLIS;
    }

    private static long compilingMillis() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return compiler == null ? 0 : compiler.getTotalCompilationTime();
    }

    /** A compilation is counted only when it ends, and may outlast many turns. Linux shows one that is under way. */
    private static boolean isCompiling() {
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            for (Path thread : threads) {
                if (Files.readString(thread.resolve("stat")).contains("(C2 CompilerThre) R")) {
                    return true;
                }
            }
            return false;
        } catch (IOException notLinuxOrTheThreadHasEnded) {
            return false;
        }
    }

    /** Returns the share of one core that the other Java threads use over some time, after a pause to settle. */
    public static double idleShare(long nanos) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(nanos / 10);
        long before = cpuOfOtherThreads();
        long began = System.nanoTime();
        TimeUnit.NANOSECONDS.sleep(nanos);
        return (double) Math.max(0, cpuOfOtherThreads() - before) / (System.nanoTime() - began);
    }

    private static long cpuOfOtherThreads() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getAllThreadIds())
                .filter(id -> id != Thread.currentThread().getId())
                .map(threads::getThreadCpuTime)
                .filter(nanos -> nanos > 0)
                .sum();
    }
}
