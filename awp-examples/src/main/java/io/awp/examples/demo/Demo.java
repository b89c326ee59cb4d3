package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.awp.FrameHandler;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;
import picocli.CommandLine.UnmatchedArgumentException;

/** The root command, which sends a generated feed through a pool. */
@Command(
        name = "scripts/demo",
        description = {
            "Sends a generated market-data feed through a pool, checks each key's order and bytes,"
                    + " and reports the rate when saturated and the latency at a steady rate.",
            "Without --workers, --threads, --workers-per-shard, --wait, --cpus or --broadcast, it fits the pool to"
                    + " this machine: a spinning thread on each spare CPU, up to 4, with 8 workers each."
        },
        subcommands = {Replay.class, JournalCommand.class},
        footerHeading = "Examples (scripts/demo NAME):%n",
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100)
public final class Demo implements Callable<Integer> {
    static final int VERIFIED = 0;
    static final int NOT_VERIFIED = 1;
    static final int BAD_INPUT = 2;

    private static final long DEFAULT_FRAMES = 2_000_000;

    @Option(
            names = "--frames",
            paramLabel = "N",
            converter = Converters.Count.class,
            description = "Make one run of N frames, with a table of the workers (default for one run: 2000000).")
    private @Nullable Long frames;

    @Option(
            names = "--rate",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "Make one run at N frames a second (default for one run: as fast as possible).")
    private @Nullable Double rate;

    @Mixin
    private PoolOptions pool = new PoolOptions();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    private final UnaryOperator<FrameHandler> aroundHandler;

    private Demo(UnaryOperator<FrameHandler> aroundHandler) {
        this.aroundHandler = aroundHandler;
    }

    /** Runs the command line, and exits with 0 if it verified, 1 if it did not, or 2 for a bad option or input. */
    public static void main(String[] args) throws Exception {
        Optional<Example> example = args.length == 0 ? Optional.empty() : Example.named(args[0]);
        if (example.isPresent()) {
            example.get().run(Arrays.copyOfRange(args, 1, args.length));
        } else {
            System.exit(commandLine(UnaryOperator.identity())
                    .setOut(new PrintWriter(System.out, true, UTF_8))
                    .setErr(new PrintWriter(System.err, true, UTF_8))
                    .execute(args));
        }
    }

    /** Returns the command line, with each worker's handler wrapped by {@code aroundHandler}. */
    static CommandLine commandLine(UnaryOperator<FrameHandler> aroundHandler) {
        CommandLine root = new CommandLine(new Demo(aroundHandler));
        root.getCommandSpec().usageMessage().footer(Example.help());
        return root.setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setExecutionStrategy(Demo::execute)
                .setParameterExceptionHandler((e, args) -> explainUsage(e))
                .setExecutionExceptionHandler((e, command, parsed) -> explainInput(e, command));
    }

    @Override
    public Integer call() {
        pool.fitTo(Runtime.getRuntime().availableProcessors());
        if (frames == null && rate == null && !pool.records() && pool.warmupFrames() == 0) {
            return tour();
        }
        Source source = new GeneratedSource(frames == null ? DEFAULT_FRAMES : frames);
        return send(source, rate == null ? Pacer.none() : Pacer.atRate(rate), pool);
    }

    private int tour() {
        CommandLine command = spec.commandLine();
        try (PoolWarnings warnings = new PoolWarnings()) {
            Tour.Result tour = new Tour(pool, aroundHandler, command.getErr()).execute();
            new Report(command.getOut(), tour.steady()).print(tour, pool, warnings.messages());
            return tour.faults().isEmpty() ? VERIFIED : NOT_VERIFIED;
        }
    }

    /** Sends a source through a pool, prints the report and returns the exit code. */
    int send(Source source, Pacer pacer, PoolOptions options) {
        CommandLine command = spec.commandLine();
        try (PoolWarnings warnings = new PoolWarnings()) {
            Outcome outcome =
                    new Run(source, pacer, options, aroundHandler).execute(options.warmupFrames(), command.getErr());
            new Report(command.getOut(), outcome).print(source, pacer, options, warnings.messages());
            return outcome.faults().isEmpty() ? VERIFIED : NOT_VERIFIED;
        }
    }

    private static int execute(ParseResult parsed) {
        if (parsed.hasSubcommand()
                && !parsed.isUsageHelpRequested()
                && !parsed.matchedOptions().isEmpty()) {
            CommandSpec subcommand = parsed.subcommand().commandSpec();
            throw new ParameterException(
                    subcommand.commandLine(),
                    parsed.matchedOptions().get(0).longestName() + " has no effect before '" + subcommand.name()
                            + "'; put options after it");
        }
        return new CommandLine.RunLast().execute(parsed);
    }

    private static int explainUsage(ParameterException e) {
        CommandLine command = e.getCommandLine();
        command.getErr().println("demo: " + problem(e));
        UnmatchedArgumentException.printSuggestions(e, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return BAD_INPUT;
    }

    private static String problem(ParameterException e) {
        if (e instanceof UnmatchedArgumentException unmatched
                && !unmatched.isUnknownOption()
                && e.getCommandLine().getParent() == null) {
            String name = unmatched.getUnmatched().get(0);
            return Example.named(name).isPresent()
                    ? "the example '" + name + "' must be the first argument"
                    : "no example or command is named '" + name + "'; choose from replay, " + Example.names()
                            + ", journal";
        }
        return String.valueOf(e.getMessage());
    }

    private static int explainInput(Exception e, CommandLine command) throws Exception {
        if (!(e instanceof BadInputException)) {
            throw e;
        }
        ("demo: " + e.getMessage()).lines().map(Text::escape).forEach(command.getErr()::println);
        return BAD_INPUT;
    }
}
