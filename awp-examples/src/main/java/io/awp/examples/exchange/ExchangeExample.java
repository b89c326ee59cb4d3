package io.awp.examples.exchange;

import io.awp.journal.Journal;
import io.awp.journal.JournalFollower;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code scripts/demo exchange} command. It exits with 0 if all adds up, 1 if not, and 2 for bad usage. */
@Command(
        name = "scripts/demo exchange",
        description = "Runs an exchange in another process, follows its drop copy, and audits its accounts.",
        sortOptions = false)
public final class ExchangeExample implements Callable<Integer> {
    @Option(names = "--kill", paramLabel = "N", description = "Kill the exchange N times, at random (default: 0).")
    private int kills;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    private final SplittableRandom random = new SplittableRandom();
    private final Audit audit = new Audit();
    private volatile @Nullable Process latestSession;

    ExchangeExample() {}

    /** Runs the follower, which starts the exchange's processes. */
    public static void main(String[] args) {
        System.exit(new CommandLine(new ExchangeExample()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (kills < 0) {
            throw new ParameterException(spec.commandLine(), "--kill must be at least 0, not " + kills);
        }
        Path directory = Files.createTempDirectory("awp-exchange-");
        Thread hook = new Thread(() -> cleanUp(directory));
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            return runIn(directory);
        } finally {
            cleanUp(directory);
            Runtime.getRuntime().removeShutdownHook(hook);
        }
    }

    private int runIn(Path directory) throws IOException, InterruptedException {
        // An empty run gives the follower a journal to open.
        new Exchange(Session.settings(directory), id -> {}).close();
        PrintWriter out = spec.commandLine().getOut();
        try (JournalFollower follower = Journal.follow(directory)) {
            for (int killed = 0; killed < kills; ) {
                if (runSession(directory, follower, timeToKill(killed))) {
                    out.printf("kill %d: the drop copy has %d trades%n", ++killed, audit.trades());
                }
            }
            runSession(directory, follower, () -> false);
        }
        try (Exchange exchange = new Exchange(Session.settings(directory), id -> {})) {
            return report(exchange, out) ? 0 : 1;
        }
    }

    private void cleanUp(Path directory) {
        Process last = latestSession;
        if (last != null) {
            last.destroyForcibly().onExit().join();
        }
        FileUtils.deleteQuietly(directory.toFile());
    }

    /** Most kills come after some trades. Every fourth goes by the clock, so that it may fall in the recovery. */
    private BooleanSupplier timeToKill(int killed) {
        if (killed % 4 == 3) {
            long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(random.nextInt(200, 800));
            return () -> System.nanoTime() - deadline > 0;
        }
        long trades = audit.trades() + random.nextInt(500, Session.ORDERS_PER_GATEWAY);
        return () -> audit.trades() >= trades;
    }

    /** Follows one process of the exchange to its end, and returns whether that was a kill. */
    private boolean runSession(Path directory, JournalFollower follower, BooleanSupplier timeToKill)
            throws IOException, InterruptedException {
        Process session = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Session.class.getName(),
                        directory.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        latestSession = session;
        boolean killed = false;
        while (session.isAlive()) {
            if (timeToKill.getAsBoolean()) {
                killed = session.destroyForcibly().waitFor() != 0;
            } else if (follower.poll(audit::onCall) == 0) {
                Thread.sleep(1);
            }
        }
        if (!killed && session.exitValue() != 0) {
            throw new IOException("the exchange ended by itself, with exit code " + session.exitValue());
        }
        while (follower.poll(audit::onCall) > 0) {
            // The follower reads what the process has left.
        }
        return killed;
    }

    private boolean report(Exchange exchange, PrintWriter out) {
        long orders = IntStream.range(0, Exchange.GATEWAYS)
                .mapToLong(gateway -> exchange.nextOrder(gateway) / Exchange.GATEWAYS)
                .sum();
        out.printf("%d orders, %d over a limit, %d trades%n", orders, exchange.refused(), audit.trades());
        List<String> faults = audit.check(exchange);
        if (faults.isEmpty()) {
            out.println("cash and positions sum to 0, and each account's agree with the drop copy");
            out.println("OK: no order was lost or filled twice in " + kills + (kills == 1 ? " kill" : " kills"));
        } else {
            faults.stream().limit(20).forEach(out::println);
            out.println("FAILED");
        }
        return faults.isEmpty();
    }
}
