package io.awp.examples.demo;

import io.awp.examples.demo.JournalCounts.Count;
import io.awp.examples.demo.JournalCounts.ShardKey;
import io.awp.journal.Journal;
import io.awp.journal.ShardJournal;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Prints the summary of a recording. */
final class JournalReport {
    private static final int MAX_ROWS = 16;
    private static final int TOP_ROWS = 10;

    /** After an incident, the keys that were left waiting or that threw matter most. */
    private static final Comparator<Count> RANK = Comparator.<Count>comparingLong(count -> count.unhandled)
            .thenComparingLong(count -> count.threw)
            .thenComparingLong(count -> count.journalled)
            .reversed();

    private final PrintWriter out;
    private final Journal journal;
    private final JournalCounts counts;

    JournalReport(PrintWriter out, Journal journal) {
        this.out = out;
        this.journal = journal;
        this.counts = new JournalCounts(journal);
    }

    /** Says what is missing from a recording. */
    static List<String> notes(Journal journal) {
        List<String> notes = new ArrayList<>();
        if (journal.isCutShort()) {
            notes.add("cut short: the recording failed before the run ended");
        }
        if (!journal.knowsUnhandled()) {
            notes.add("the pool went on unrecorded, so its backlog is unknown");
        }
        for (ShardJournal shard : journal.shards()) {
            if (shard.isStartGone()) {
                notes.add("shard " + shard.index() + ": the start is gone, dropped to keep to the size limit");
            }
            if (shard.isTorn()) {
                notes.add("shard " + shard.index() + ": the end is torn, so its last frames may be missing");
            }
        }
        return notes;
    }

    void print(boolean allKeys) {
        row("Pool", journal.poolName() + ", " + Units.count(counts.shards.size(), "shard"));
        row("Started", journal.startedAt().toString());
        row("Ending", ending());
        notes(journal).forEach(note -> row("Note", note));
        row(
                "Frames",
                Units.count(counts.total.journalled) + " journalled, of which " + Units.count(counts.total.threw)
                        + " threw");
        row("Keys", Units.count(counts.keys.size()));
        List<String> running = journal.shards().stream()
                .flatMap(shard -> shard.runningCall().map(call -> "shard " + shard.index() + ": " + call).stream())
                .toList();
        (running.isEmpty() ? List.of("no call") : running).forEach(call -> row("Running", call));
        row("Backlog", counts.backlogKnown ? Units.count(counts.total.unhandled, "frame") : "unknown");
        List<String> snapshots = journal.shards().stream()
                .flatMap(shard -> shard.snapshots().stream().map(time -> "shard " + shard.index() + ": " + time))
                .toList();
        (snapshots.isEmpty() ? List.of("none") : snapshots).forEach(snapshot -> row("Snapshot", snapshot));
        table(shardTable());
        if (!counts.keys.isEmpty()) {
            table(keyTable(allKeys));
        }
    }

    private String ending() {
        return switch (journal.ending()) {
            case CLEAN -> "clean: the shutdown left nothing";
            case UNCLEAN -> "unclean: the shutdown left frames, tasks or running calls";
            case DIED -> "died: the process ended before any shutdown did";
        };
    }

    private Table shardTable() {
        Table table = new Table(List.of("Shard", "Journalled", "Threw", "Unhandled"), 4);
        for (int shard = 0; shard < counts.shards.size(); shard++) {
            table.add(cells(String.valueOf(shard), counts.shards.get(shard)));
        }
        return table;
    }

    private Table keyTable(boolean allKeys) {
        Table table = new Table(List.of("On shard", "Journalled", "Threw", "Unhandled", "Key"), 4);
        List<Map.Entry<ShardKey, Count>> ranked = new ArrayList<>(counts.keys.entrySet());
        ranked.sort(Map.Entry.comparingByValue(RANK));
        int rows = allKeys || ranked.size() <= MAX_ROWS ? ranked.size() : TOP_ROWS;
        for (Map.Entry<ShardKey, Count> entry : ranked.subList(0, rows)) {
            Labels labels = entry.getKey().labels();
            String name = labels.feed().isEmpty() && labels.symbol().isEmpty() ? "(no labels)" : labels.toString();
            table.add(cells(String.valueOf(entry.getKey().shard()), entry.getValue(), name));
        }
        if (rows < ranked.size()) {
            Count others = new Count();
            ranked.subList(rows, ranked.size()).forEach(entry -> others.add(entry.getValue()));
            table.add(cells(Table.NONE, others, Units.count(ranked.size() - rows) + " more; see --all-keys"));
        }
        return table;
    }

    private List<String> cells(String shard, Count count, String... text) {
        String unhandled = counts.backlogKnown ? Units.count(count.unhandled) : Table.NONE;
        return Stream.concat(
                        Stream.of(shard, Units.count(count.journalled), Units.count(count.threw), unhandled),
                        Stream.of(text))
                .toList();
    }

    private void table(Table table) {
        out.println();
        table.lines().forEach(out::println);
    }

    private void row(String label, String value) {
        out.println(String.format(Locale.ROOT, "%-10s%s", label, Text.escape(value)));
    }
}
