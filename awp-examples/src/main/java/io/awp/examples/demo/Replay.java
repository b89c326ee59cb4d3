package io.awp.examples.demo;

import com.fasterxml.jackson.core.JsonPointer;
import java.io.File;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** The subcommand that sends a capture through a pool. */
@Command(
        name = "replay",
        description = "Sends a capture of your own feed through a pool, with the same checks and report.",
        customSynopsis = "scripts/demo replay FILE --feed POINTER --symbol POINTER [OPTIONS]",
        sortOptions = false,
        usageHelpWidth = 100)
final class Replay implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE",
            description = "One JSON message a line, each with or without a receive time before it. It may be gzipped.")
    private File file = new File("");

    @Option(
            names = "--feed",
            required = true,
            paramLabel = "POINTER",
            converter = Converters.Pointer.class,
            description = "JSON Pointer to a message's feed, such as /data/e, or /2 in an array.")
    private JsonPointer feed = JsonPointer.empty();

    @Option(
            names = "--symbol",
            required = true,
            paramLabel = "POINTER",
            converter = Converters.Pointer.class,
            description = "JSON Pointer to a message's symbol, such as /data/s.")
    private JsonPointer symbol = JsonPointer.empty();

    @Option(
            names = "--speed",
            paramLabel = "X",
            converter = Converters.Positive.class,
            description = "Send at X times the recorded pace (default: as fast as possible).")
    private @Nullable Double speed;

    @Option(
            names = "--skip-malformed",
            description = "Count cut-off and invalid lines as skipped, instead of stopping.")
    private boolean skipMalformed;

    @Mixin
    private PoolOptions pool = new PoolOptions();

    @ParentCommand
    private @Nullable Demo demo;

    @Override
    public Integer call() {
        try (CaptureSource capture = new CaptureSource(file, new LabelFinder(feed, symbol), skipMalformed)) {
            return Objects.requireNonNull(demo)
                    .send(capture, speed == null ? Pacer.none() : Pacer.atSpeed(speed), pool);
        }
    }
}
