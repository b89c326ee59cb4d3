package io.awp.examples.demo;

import io.awp.Frame;
import io.awp.journal.Journal;
import io.awp.journal.JournalException;
import io.awp.journal.JournalFollower;
import io.awp.journal.RecordedCall;
import io.awp.journal.ShardJournal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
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
            "Shows how a recorded run ended, its counts, its snapshots, the calls that were running and the backlog.",
            "With an option that chooses frames, it prints those instead, as JSON Lines for"
                    + " 'scripts/demo replay FILE --feed /feed --symbol /symbol'."
        },
        customSynopsis = "scripts/demo journal DIR [OPTIONS]",
        sortOptions = false,
        usageHelpWidth = 100)
final class JournalCommand implements Callable<Integer> {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

    /** How long after {@code --until} a call that began before it may take to show. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    @Parameters(paramLabel = "DIR", description = "The directory that a pool recorded to.")
    private Path directory = Path.of("");

    @Option(names = "--all-keys", description = "Give each key a row in the summary, even if there are over 16.")
    private boolean allKeys;

    @Option(
            names = "--follow",
            description = "Print frames as a running pool begins them, until Ctrl-C or --until. It starts at the oldest"
                    + " that is kept, or at --since.")
    private boolean follow;

    @Mixin
    private FrameFilter filter = new FrameFilter();

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() {
        if (allKeys && (follow || filter.isGiven())) {
            throw new BadInputException("--all-keys is for the summary, and has no effect when frames are printed");
        }
        CommandLine command = spec.commandLine();
        try {
            if (follow) {
                follow(new FrameWriter(command.getOut()));
            } else {
                read(command);
            }
            return CommandLine.ExitCode.OK;
        } catch (JournalException | IllegalStateException e) {
            throw new BadInputException(String.valueOf(e.getMessage()), e);
        } finally {
            command.getOut().flush();
        }
    }

    private void read(CommandLine command) {
        try (Journal journal = Journal.open(directory)) {
            if (filter.isGiven()) {
                filter.check(journal.shards().size());
                JournalReport.notes(journal).forEach(note -> command.getErr().println("demo: " + note));
                print(journal, new FrameWriter(command.getOut()));
            } else {
                new JournalReport(command.getOut(), journal).print(allKeys);
            }
        }
    }

    private void follow(FrameWriter writer) {
        if (!filter.takesJournalled()) {
            throw new BadInputException("--follow shows the frames that a handler has begun, and no unhandled ones");
        }
        filter.check(Integer.MAX_VALUE);
        try (JournalFollower follower = Journal.follow(directory)) {
            follower.seek(filter.since());
            AtomicBoolean pastUntil = new AtomicBoolean();
            while (!Thread.currentThread().isInterrupted()) {
                boolean complete = Instant.now().minus(GRACE).isAfter(filter.until());
                int calls = follower.poll(call -> {
                    pastUntil.set(call.time().isAfter(filter.until()));
                    print(call, writer);
                });
                writer.flush();
                if (complete && (calls == 0 || pastUntil.get())) {
                    return;
                }
                if (calls == 0) {
                    LockSupport.parkNanos(POLL_INTERVAL.toNanos());
                }
            }
        }
    }

    private void print(RecordedCall call, FrameWriter writer) {
        if (filter.takes(call)) {
            call.frame().filter(filter::takes).ifPresent(frame -> writer.write(frame, call));
        }
    }

    private void print(Journal journal, FrameWriter writer) {
        List<ShardJournal> shards = journal.shards().stream()
                .filter(shard -> filter.takesShard(shard.index()))
                .toList();
        for (ShardJournal shard : shards) {
            if (filter.takesJournalled()) {
                for (RecordedCall call : shard.calls()) {
                    print(call, writer);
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
