package io.awp.examples.demo;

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
        customSynopsis = "scripts/demo replay FILE --feed WHERE --symbol WHERE [OPTIONS]",
        sortOptions = false,
        usageHelpWidth = 100)
final class Replay implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE",
            description = "JSON lines, CSV, a FIX log or, with two fixed labels, any lines."
                    + " It may be compressed with gzip, bzip2, xz, zstd or zip.")
    private File file = new File("");

    @Mixin
    private FormatOptions formats = new FormatOptions();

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
        formats.check(speed != null);
        try (CaptureSource capture = new CaptureSource(file, formats, skipMalformed)) {
            return Objects.requireNonNull(demo)
                    .send(capture, speed == null ? Pacer.none() : Pacer.atSpeed(speed), pool);
        }
    }
}
