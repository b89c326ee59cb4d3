package io.awp.bench;

import io.awp.bench.turn.Footprint;
import io.awp.bench.turn.Fork;
import io.awp.bench.work.Traffic;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import net.openhft.affinity.Affinity;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The command behind {@code scripts/bench}. */
@Command(
        name = "scripts/bench",
        sortOptions = false,
        usageHelpWidth = 100,
        description = "Compares AWP with its peers. The headline rows take about 5 minutes, and need a quiet machine.")
public final class Bench implements Callable<Integer> {
    private static final String MEMORY = "memory";
    private static final String MICRO = "micro";

    private final CommandLine command;

    @Option(names = "--full", description = "Run the other rows too: modes, payloads, threads, rates and JMH.")
    private boolean full;

    @Option(names = "--only", split = ",", paramLabel = "ROW", description = "Run only these rows.")
    private List<String> only = new ArrayList<>();

    @Option(names = "--list", description = "List the rows, and run nothing.")
    private boolean list;

    @Option(
            names = "--capture",
            paramLabel = "FILE",
            description = "A capture whose sizes and bursts two of the full rows imitate. May be repeated.")
    private List<File> captures = new ArrayList<>();

    @Option(
            names = "--cpus",
            split = ",",
            paramLabel = "CPU",
            description = "The CPUs to pin to, producers first. Default: all allowed, highest first.")
    private List<Integer> cpus = new ArrayList<>();

    @Option(names = "--forks", paramLabel = "N", description = "JVMs for each contender. Default: 2.")
    private int forks = 2;

    @Option(names = "--rounds", paramLabel = "N", description = "Turns in each JVM. Default: 7.")
    private int rounds = 7;

    @Option(names = "--turn-millis", paramLabel = "N", description = "The length of a turn. Default: 100.")
    private int turnMillis = 100;

    @Option(
            names = "--jvm-flag",
            paramLabel = "FLAG",
            description = "A flag for every contender's JVM. May be repeated.")
    private List<String> jvmFlags = new ArrayList<>();

    @Option(names = "--out", paramLabel = "DIR", description = "Where the results go. Default: target/bench.")
    private Path folder = Path.of("target", "bench");

    @SuppressWarnings("unused")
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    Bench() {
        command = new CommandLine(this);
    }

    public static void main(String[] args) {
        System.setProperty("java.awt.headless", "true");
        System.exit(new Bench().command().execute(args));
    }

    CommandLine command() {
        return command;
    }

    @Override
    public Integer call() throws RunnerException {
        require(forks >= 1, "--forks is " + forks + ", but must be at least 1");
        require(rounds >= 1, "--rounds is " + rounds + ", but must be at least 1");
        require(
                turnMillis >= 1 && turnMillis <= 5_000,
                "--turn-millis is " + turnMillis + ", but must be from 1 to 5000");
        Suite suite = new Suite(chooseCpus());
        Map<String, Row> rows = new LinkedHashMap<>();
        suite.headline().forEach(row -> rows.put(row.id(), row));
        List<String> ids = new ArrayList<>(rows.keySet());
        ids.add(MEMORY);
        int headline = ids.size();
        for (Row row : suite.rest(recorded())) {
            rows.put(row.id(), row);
            ids.add(row.id());
        }
        ids.add(MICRO);
        if (list) {
            ids.forEach(command.getOut()::println);
            return 0;
        }
        only.forEach(id -> require(
                ids.contains(id),
                "there is no row " + id + "; the rows are " + String.join(", ", ids)
                        + (captures.isEmpty() ? ", and two more with --capture" : "")));
        try {
            run(!only.isEmpty() ? only : full ? ids : ids.subList(0, headline), rows);
            return 0;
        } catch (IOException e) {
            command.getErr()
                    .println("scripts/bench: "
                            + (e instanceof FileSystemException
                                    ? "cannot write to " + folder + ": " + e
                                    : e.getMessage()));
            return 1;
        }
    }

    private void run(List<String> ids, Map<String, Row> rows) throws IOException, RunnerException {
        PrintWriter progress = command.getErr();
        Duration turn = Duration.ofMillis(turnMillis);
        Match match = new Match(forks, rounds, turn, jvmFlags, new HandOff(cpus.get(0), cpus.get(1)), progress);
        Results results = new Results(folder, conditions(), command.getOut());
        if (full && captures.isEmpty()) {
            progress.println("Without --capture, the rows of recorded sizes and bursts are left out.");
        }
        for (int i = 0; i < ids.size(); i++) {
            String id = ids.get(i);
            progress.printf("[%d/%d] %s ", i + 1, ids.size(), id);
            Row row = rows.get(id);
            if (row != null) {
                Outcome outcome = match.run(row);
                progress.println();
                results.add(outcome);
            } else if (id.equals(MEMORY)) {
                progress.println();
                try (Fork fork = new Fork(jvmFlags)) {
                    results.add(fork.run(new Footprint.Measure(10_000_000, 1_000_000)));
                }
            } else {
                progress.println("(JMH reports its progress in jmh.log)");
                results.add(Micro.run(forks, turn.multipliedBy(3), jvmFlags, folder.resolve("jmh.log")));
            }
        }
        try {
            results.drawCharts();
        } catch (RuntimeException | LinkageError | InternalError e) {
            progress.println("No charts were drawn; they need the JDK's font libraries and a font: " + e);
        }
        progress.println("The results are in " + folder);
    }

    private List<Integer> chooseCpus() {
        if (cpus.isEmpty()) {
            cpus = Affinity.getAffinity().stream()
                    .boxed()
                    .sorted(Comparator.reverseOrder())
                    .toList();
        }
        require(
                cpus.size() >= 2 && Set.copyOf(cpus).size() == cpus.size() && Collections.min(cpus) >= 0,
                "the benchmarks need at least 2 different CPUs to pin to, but have " + cpus);
        return cpus;
    }

    private @Nullable Traffic recorded() {
        try {
            return captures.isEmpty() ? null : Traffic.recorded(captures);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command, e.getMessage(), e);
        }
    }

    private String conditions() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        String model = (Files.isReadable(cpuInfo) ? Files.readAllLines(cpuInfo) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
        return "JDK " + System.getProperty("java.version") + " on " + System.getProperty("os.name") + ", " + cpus.size()
                + " CPUs (" + model + "). " + forks + " forks of " + rounds + " turns of " + turnMillis + " ms."
                + (jvmFlags.isEmpty() ? "" : " Flags: " + String.join(" ", jvmFlags) + ".")
                + "\nA ratio is the first line's figure over that line's in the same round: the median, and the quartiles.";
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(command, message);
        }
    }
}
