package io.awp.examples.demo;

import io.awp.Frame;
import io.awp.journal.Journal;
import io.awp.journal.JournalException;
import io.awp.journal.RecordedCall;
import io.awp.journal.ShardJournal;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The subcommand that reads a pool's recording. */
@Command(
        name = "journal",
        description = {
            "Shows how a recorded run ended, its counts, the calls that were running and the backlog.",
            "With an option that chooses frames, it prints those instead, as JSON Lines for"
                    + " 'scripts/demo replay FILE --feed /feed --symbol /symbol'."
        },
        customSynopsis = "scripts/demo journal DIR [OPTIONS]",
        sortOptions = false,
        usageHelpWidth = 100)
final class JournalCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "The directory that a pool recorded to.")
    private Path directory = Path.of("");

    @Option(names = "--all-keys", description = "Give each key a row in the summary, even if there are over 16.")
    private boolean allKeys;

    @Mixin
    private FrameFilter filter = new FrameFilter();

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() {
        if (allKeys && filter.isGiven()) {
            throw new BadInputException("--all-keys is for the summary, and has no effect when frames are printed");
        }
        CommandLine command = spec.commandLine();
        try (Journal journal = Journal.open(directory)) {
            if (filter.isGiven()) {
                filter.check(journal.shards().size());
                JournalReport.notes(journal).forEach(note -> command.getErr().println("demo: " + note));
                print(journal, new FrameWriter(command.getOut()));
            } else {
                new JournalReport(command.getOut(), journal).print(allKeys);
            }
            return CommandLine.ExitCode.OK;
        } catch (JournalException | IllegalStateException e) {
            throw new BadInputException(String.valueOf(e.getMessage()), e);
        } finally {
            command.getOut().flush();
        }
    }

    private void print(Journal journal, FrameWriter writer) {
        List<ShardJournal> shards =
                journal.shards().stream().filter(filter::takes).toList();
        for (ShardJournal shard : shards) {
            if (filter.takesJournalled()) {
                for (RecordedCall call : shard.calls()) {
                    call.frame().filter(filter::takes).ifPresent(frame -> writer.write(frame, call));
                }
            }
            // An unknown backlog is an error only if nothing else was asked for. Otherwise a note has told of it.
            if (filter.takesUnhandled() && (journal.knowsUnhandled() || !filter.takesJournalled())) {
                for (Frame frame : shard.unhandled()) {
                    if (filter.takes(frame)) {
                        writer.write(frame, null);
                    }
                }
            }
        }
        writer.flush();
    }
}
