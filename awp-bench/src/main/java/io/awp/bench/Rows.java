package io.awp.bench;

import io.awp.RingMode;
import io.awp.bench.Row.Entry;
import io.awp.bench.contenders.AgronaSetup;
import io.awp.bench.contenders.AwpSetup;
import io.awp.bench.contenders.DisruptorSetup;
import io.awp.bench.contenders.JcToolsSetup;
import io.awp.bench.report.Outcome;
import io.awp.bench.report.Standing.Role;
import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Puts comparisons together. */
final class Rows {
    private static final int FIRST_JDK_TO_WARN_OF_UNSAFE = 24;
    private static final int JOURNAL_STRETCH = 4;

    private Rows() {}

    /** The peers, each with the set-ups that it may try. A new peer is one more line here. */
    static List<Entry> peers(Workload work, boolean multiProducer) {
        List<Entry> peers = new ArrayList<>();
        peers.add(Entry.peer("Disruptor", DisruptorSetup.choices(work, multiProducer)));
        peers.add(Entry.peer("JCTools", JcToolsSetup.choices(work, multiProducer)));
        peers.add(Entry.peer("Agrona", AgronaSetup.choices(work, multiProducer)));
        // A blocking consumer is many times slower behind a saturating producer, so it only enters open loops.
        if (multiProducer && work.traffic().isPaced() && !work.isSpinning() && work.threads() == work.workers()) {
            peers.add(Entry.peer("JCTools blocking", List.of(JcToolsSetup.blocking())));
        }
        return peers;
    }

    /** One spinning ring against the peers. Where JVM flags decide how AWP reaches memory, it also runs without them. */
    static Row oneRing(String id, String traffic, Workload work, RingMode mode) {
        Entry plain = new Entry(
                "AWP without `--add-opens`",
                Role.VARIANT,
                List.of(AwpSetup.of(mode).in(AwpSetup.Style.NO_FLAG)));
        return Runtime.version().feature() >= FIRST_JDK_TO_WARN_OF_UNSAFE
                ? againstPeers(id, traffic, work, mode, plain)
                : againstPeers(id, traffic, work, mode);
    }

    /** AWP against the peers in the same producer form, and any others. */
    static Row againstPeers(String id, String traffic, Workload work, RingMode mode, Entry... others) {
        List<Entry> entries = new ArrayList<>();
        entries.add(new Entry("AWP", Role.OTHER, AwpSetup.choices(work, mode)));
        entries.addAll(peers(work, mode.isMultiProducer()));
        entries.addAll(List.of(others));
        return of(id, mode + ", " + traffic, work, entries);
    }

    /** An open loop is judged by its median latency. */
    static Row of(String id, String traffic, Workload work, List<Entry> entries) {
        return new Row.Comparison(id, traffic + "; " + shape(work), work, 50, 1, entries);
    }

    /** A closed loop that writes a journal. Its turns are longer, so that each has its share of snapshots and new files. */
    static Row journal(String id, String traffic, Workload work, List<Entry> entries) {
        return new Row.Comparison(id, traffic + "; " + shape(work), work, 50, JOURNAL_STRETCH, entries);
    }

    /** An open loop that is judged by its p99, in turns of seconds. */
    static Row tail(String id, String traffic, Workload work, List<Entry> peers) {
        List<Entry> entries =
                Stream.concat(Stream.of(awp(RingMode.MPSC)), peers.stream()).toList();
        return new Row.Comparison(id, "MPSC, " + traffic + "; " + shape(work), work, Outcome.TAIL, 1, entries);
    }

    static Entry awp(RingMode mode) {
        return Entry.of("AWP", AwpSetup.of(mode));
    }

    private static String shape(Workload work) {
        String producers = work.producers() == 1 ? "" : work.producers() + " producers, ";
        String state = work.isSpinning() ? "spinning" : "waiting";
        String workers = work.threads() == work.workers()
                ? count(work.workers(), state + " worker")
                : work.workers() + " rings on " + count(work.threads(), state + " thread");
        return producers + workers + (work.waiting() == Workload.Waiting.ANY ? ", peers may yield" : "");
    }

    private static String count(int number, String thing) {
        return number + " " + thing + (number == 1 ? "" : "s");
    }
}
