package io.awp.bench;

import com.fasterxml.jackson.core.JsonPointer;
import io.awp.bench.report.Details;
import io.awp.bench.report.Figure;
import io.awp.bench.report.Outcome;
import io.awp.bench.report.Result;
import io.awp.bench.report.Results;
import io.awp.bench.work.Capture;
import io.awp.bench.work.RecordingPlace;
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
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import net.openhft.affinity.Affinity;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The command behind {@code scripts/bench}. */
@Command(
        name = "scripts/bench",
        sortOptions = false,
        usageHelpWidth = 100,
        description =
                "Compares AWP with its peers. The headline rows take about 9 minutes with --forks 1, and need a quiet machine.")
public final class Bench implements Callable<Integer> {
    private static final int JDK = Runtime.version().feature();

    private final CommandLine command;

    @Option(
            names = "--full",
            description =
                    "Run the other rows too: more shapes, Aeron, executors, modes, payloads, threads, rates and JMH.")
    private boolean full;

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "ROW",
            description = "Run only these rows. The row even-load, which takes a minute, runs only when it is named.")
    private List<String> only = new ArrayList<>();

    @Option(names = "--list", description = "List the rows, and run nothing.")
    private boolean list;

    @Option(
            names = "--report",
            description = "Run nothing. Make the tables and charts from the saved results, and print the summary.")
    private boolean reportOnly;

    @Option(
            names = "--capture",
            paramLabel = "FILE",
            description =
                    "A capture for the rows of recorded traffic, which replay its first 10,000 messages. May be repeated.")
    private List<File> captures = new ArrayList<>();

    @Option(
            names = "--feed",
            paramLabel = "POINTER",
            description = "JSON Pointer to a recorded message's feed. Binance, Kraken Futures and Coinbase need none.")
    private @Nullable JsonPointer feed;

    @Option(
            names = "--symbol",
            paramLabel = "POINTER",
            description = "JSON Pointer to its symbol. It goes with --feed.")
    private @Nullable JsonPointer symbol;

    @Option(
            names = "--cpus",
            split = ",",
            paramLabel = "CPU",
            description = "The CPUs to pin to, producers first. Default: all allowed, highest first.")
    private List<Integer> cpus = new ArrayList<>();

    @Option(names = "--forks", paramLabel = "N", description = "JVMs for each contender. Default: 2.")
    private int forks = 2;

    @Option(names = "--rounds", paramLabel = "N", description = "Turns in each JVM. Default: 6.")
    private int rounds = 6;

    @Option(
            names = "--turn-millis",
            paramLabel = "N",
            description =
                    "The length of a turn. A row that times a tail takes half as many, each 40 times as long. Default: 50.")
    private int turnMillis = 50;

    @Option(
            names = "--all-peers",
            description = "Let every peer play every round. By default those that are beaten drop out early.")
    private boolean allPeers;

    @Option(
            names = "--jvm-flag",
            paramLabel = "FLAG",
            description = "A flag for every contender's JVM. May be repeated.")
    private List<String> jvmFlags = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description =
                    "Where the results go. Those of other rows and JDKs there are kept, and shown beside the new ones. Default: target/bench.")
    private Path folder = Path.of("target", "bench");

    @SuppressWarnings("unused")
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    Bench() {
        command = new CommandLine(this).registerConverter(JsonPointer.class, JsonPointer::compile);
    }

    public static void main(String[] args) {
        System.setProperty("java.awt.headless", "true");
        System.exit(new Bench().command().execute(args));
    }

    CommandLine command() {
        return command;
    }

    @Override
    public Integer call() throws InterruptedException {
        require(forks >= 1, "--forks is " + forks + ", but must be at least 1");
        require(rounds >= 1, "--rounds is " + rounds + ", but must be at least 1");
        require(
                turnMillis >= 1 && turnMillis <= 1_000,
                "--turn-millis is " + turnMillis + ", but must be from 1 to 1000");
        List<RecordingPlace> places = RecordingPlace.all(folder);
        Suite suite = new Suite(chooseCpus(), readCapture(), places.get(0), places.get(1));
        Map<String, Row> rows = new LinkedHashMap<>();
        suite.all().forEach(row -> rows.put(row.id(), row));
        if (list) {
            rows.keySet().forEach(command.getOut()::println);
            return 0;
        }
        only.forEach(id -> require(
                rows.containsKey(id), "there is no row " + id + "; the rows are " + String.join(", ", rows.keySet())));
        List<Row> named =
                only.stream().map(id -> Objects.requireNonNull(rows.get(id))).toList();
        Results results = new Results(folder, List.copyOf(rows.keySet()));
        try {
            if (reportOnly) {
                require(!results.load().isEmpty(), "there are no saved results in " + folder);
                results.writeTables();
                command.getOut().println(results.writeOverview());
            } else {
                run(!named.isEmpty() ? named : full ? suite.full() : suite.headline(), results, places);
            }
            drawCharts(results);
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

    private void run(List<Row> rows, Results results, List<RecordingPlace> places)
            throws IOException, InterruptedException {
        PrintWriter progress = command.getErr();
        Plan plan = new Plan(forks, rounds, Duration.ofMillis(turnMillis), allPeers, jvmFlags, results.folderOf(JDK));
        String conditions = machine() + "; " + plan;
        HandOff handOff = new HandOff(cpus.get(0), cpus.get(1));
        handOff.warmUp();
        Runnable clear = () -> places.forEach(RecordingPlace::clear);
        Runtime.getRuntime().addShutdownHook(new Thread(clear));
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            progress.printf("[%d/%d] %s ", i + 1, rows.size(), row.id()).flush();
            long began = System.nanoTime();
            if (row instanceof Row.Comparison comparison) {
                Outcome outcome = new Match(comparison, plan, handOff, progress).run();
                publish(new Result(row.id(), comparison.title(), JDK, conditions, outcome, List.of()), began, results);
            } else if (row instanceof Row.Measurement measurement) {
                List<Figure> figures = measurement.method().measure(plan);
                publish(new Result(row.id(), measurement.title(), JDK, conditions, null, figures), began, results);
            } else if (row instanceof Row.Skipped skipped) {
                progress.println("is skipped: " + skipped.reason());
            }
            clear.run();
        }
    }

    private void publish(Result result, long beganNanos, Results results) throws IOException {
        command.getErr()
                .println(" (" + Duration.ofNanos(System.nanoTime() - beganNanos).toSeconds() + " s)");
        command.getOut().println(Details.of(result));
        results.save(result);
        results.writeTables();
        results.writeOverview();
    }

    private void drawCharts(Results results) throws IOException {
        PrintWriter progress = command.getErr();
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

    private @Nullable Capture readCapture() {
        require((feed == null) == (symbol == null), "--feed and --symbol go together");
        if (captures.isEmpty()) {
            return null;
        }
        try {
            Capture capture = Capture.read(
                    captures,
                    feed == null || symbol == null ? Capture.Layout.KNOWN : List.of(new Capture.Layout(feed, symbol)));
            if (capture.isMostlyUnlabelled()) {
                command.getErr()
                        .println("Most recorded messages show no feed and symbol, and share one key; see --feed.");
            }
            return capture;
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command, e.getMessage(), e);
        }
    }

    private String machine() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        String model = (Files.isReadable(cpuInfo) ? Files.readAllLines(cpuInfo) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
        return "JDK " + System.getProperty("java.version") + " on " + System.getProperty("os.name") + ", " + cpus.size()
                + " CPUs (" + model + ")";
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(command, message);
        }
    }
}
