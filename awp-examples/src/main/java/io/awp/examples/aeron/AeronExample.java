package io.awp.examples.aeron;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code scripts/demo aeron} command. It exits with 0 if all is well, 1 if a check fails and 2 for bad usage. */
@Command(
        name = "scripts/demo aeron",
        description = "Partitions keys over two processes through Aeron, and checks every key's order and count.",
        sortOptions = false)
public final class AeronExample implements Callable<Integer> {
    @Option(names = "--frames", paramLabel = "N", description = "Frames to send (default: ${DEFAULT-VALUE}).")
    private int frames = 40_000;

    @Option(names = "--kill", paramLabel = "0|1", description = "Kill this subscriber halfway through.")
    private @Nullable Integer victim;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "Silence after which a subscriber is lost (default: ${DEFAULT-VALUE}).")
    private int timeoutSeconds = 3;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    AeronExample() {}

    /** Runs the publisher, which starts the subscribers. */
    public static void main(String[] args) {
        System.exit(new CommandLine(new AeronExample()).execute(args));
    }

    @Override
    public Integer call() throws IOException {
        require(frames >= 1, "--frames must be at least 1, not " + frames);
        require(timeoutSeconds >= 1, "--timeout must be at least 1, not " + timeoutSeconds);
        require(victim == null || (victim >= 0 && victim < Feed.SUBSCRIBERS), "--kill must be 0 or 1, not " + victim);

        PrintWriter out = spec.commandLine().getOut();
        try (Processes processes = new Processes();
                Transport transport = new Transport(processes.directory("publisher"))) {
            processes.startSubscribers(transport.port());
            Publisher publisher = new Publisher(transport, processes, Duration.ofSeconds(timeoutSeconds));
            for (int i = 0; i < frames; i++) {
                publisher.publish(i % Feed.KEYS);
                if (victim != null && i == frames / 2) {
                    out.println("killing subscriber " + victim);
                    processes.kill(victim);
                }
            }
            boolean passed = publisher.finish(out);
            out.println(passed ? "OK: " + frames + " frames handled, each key's in order" : "FAILED");
            return passed ? 0 : 1;
        }
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), message);
        }
    }
}
