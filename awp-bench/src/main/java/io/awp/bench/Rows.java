package io.awp.bench;

import io.awp.RingMode;
import io.awp.bench.Row.Entry;
import io.awp.bench.contenders.AeronSetup;
import io.awp.bench.contenders.AgronaSetup;
import io.awp.bench.contenders.AwpSetup;
import io.awp.bench.contenders.DisruptorSetup;
import io.awp.bench.contenders.FloorSetup;
import io.awp.bench.contenders.JcToolsSetup;
import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Puts comparisons together. */
final class Rows {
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

    /** One spinning ring against the peers, and Aeron. That can cross processes, so it never counts as the best peer. */
    static Row withAeron(String id, String traffic, Workload work, RingMode mode, Entry... others) {
        Entry aeron = new Entry("Aeron IPC", false, AeronSetup.choices(work, mode.isMultiProducer()));
        return againstPeers(
                id,
                traffic,
                work,
                mode,
                Stream.concat(Stream.of(aeron), Stream.of(others)).toArray(Entry[]::new));
    }

    /** AWP against the peers in the same producer form, and any others. One spinning ring's latency has a floor. */
    static Row againstPeers(String id, String traffic, Workload work, RingMode mode, Entry... others) {
        List<Entry> entries = new ArrayList<>();
        entries.add(new Entry("AWP", false, AwpSetup.choices(work, mode)));
        entries.addAll(peers(work, mode.isMultiProducer()));
        entries.addAll(List.of(others));
        if (work.traffic().isPaced() && work.isSpinning() && work.workers() == 1) {
            entries.add(Entry.of("Floor", new FloorSetup()));
        }
        return of(id, mode + ", " + traffic, work, entries);
    }

    /** Spinning threads are judged by their median latency. Sleeping ones are judged by p90, where wake-ups show. */
    static Row of(String id, String traffic, Workload work, List<Entry> entries) {
        return new Row.Comparison(id, traffic + "; " + shape(work), work, work.isSpinning() ? 50 : 90, entries);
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
