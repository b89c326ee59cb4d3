package io.awp.bench;

import io.awp.RingMode;
import io.awp.bench.Row.Entry;
import io.awp.bench.contenders.AgronaSetup;
import io.awp.bench.contenders.AwpSetup;
import io.awp.bench.contenders.DisruptorSetup;
import io.awp.bench.contenders.ExecutorSetup;
import io.awp.bench.contenders.FloorSetup;
import io.awp.bench.contenders.JcToolsSetup;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows. Those that spin take a CPU for each thread, so a machine with more CPUs gets more of them. */
final class Suite {
    private static final Traffic TICKS = Traffic.of(64);
    private static final int KEYS = 2_000;

    private final List<Integer> cpus;

    Suite(List<Integer> cpus) {
        this.cpus = cpus;
    }

    List<Row> headline() {
        Workload one = spinning(TICKS, 1, 1);
        Workload paced = spinning(Traffic.of(32).atRate(500_000), 1, 1);
        Workload wide = new Workload(TICKS, 1, 32, KEYS, List.of(), 1_000_000);
        Workload fanIn = waiting(TICKS, 4, 1);
        Workload keyed = new Workload(TICKS, 1, 1, KEYS, one.cpus(), 0);
        return List.of(
                row(
                        "mpsc",
                        "MPSC, 64 bytes",
                        one,
                        awp(RingMode.MPSC),
                        disruptor(one, true).target(3),
                        jcTools(one, true).target(2.5),
                        agrona(one, true).target(1.25),
                        threadPool(),
                        forkJoin(),
                        Entry.of("AWP, crowded JVM", new AwpSetup(RingMode.MPSC, 1, AwpSetup.Style.CROWDED))),
                row(
                        "spsc",
                        "SPSC, 64 bytes",
                        one,
                        awp(RingMode.SPSC),
                        disruptor(one, false).target(1.1),
                        jcTools(one, false).target(1.1),
                        agrona(one, false).target(1.5)),
                row(
                        "latency",
                        "MPSC, 32 bytes at 500,000/s",
                        paced,
                        awp(RingMode.MPSC),
                        disruptor(paced, true).target(0.9),
                        jcTools(paced, true).target(0.9),
                        agrona(paced, true).target(1),
                        floor()),
                row(
                        "wide",
                        "1 million frames of 64 bytes over 2,000 keys",
                        wide,
                        awp(RingMode.MPSC),
                        disruptor(wide, false).target(1.25),
                        jcTools(wide, false),
                        agrona(wide, false),
                        threadPool(),
                        forkJoin()),
                row(
                        "fan-in",
                        "64 bytes into one shard",
                        fanIn,
                        awp(RingMode.MPSC),
                        disruptor(fanIn, true).target(1),
                        jcTools(fanIn, true).target(1),
                        agrona(fanIn, true).target(1),
                        threadPool().target(1),
                        forkJoin().target(1)),
                row(
                        "submit",
                        "Submit by labels, 64 bytes over 2,000 keys",
                        keyed,
                        Entry.of("AWP", new AwpSetup(RingMode.MPSC, 1, AwpSetup.Style.SUBMIT)),
                        Entry.of("AWP claims", AwpSetup.claims(RingMode.MPSC)).target(0.5)));
    }

    /** The rows beyond the headline. Two of them need recorded traffic. */
    List<Row> rest(@Nullable Traffic recorded) {
        List<Row> rows = new ArrayList<>();
        rows.add(row(
                "modes",
                "Ring modes, 64 bytes",
                spinning(TICKS, 1, 1),
                Stream.of(RingMode.MPSC, RingMode.SPSC, RingMode.SPMC, RingMode.MPMC)
                        .map(mode -> Entry.of("AWP " + mode, AwpSetup.claims(mode)))
                        .toArray(Entry[]::new)));
        rows.add(row(
                "shared",
                "A ring for each worker, or one for both, 64 bytes",
                cpus.size() > 2 ? spinning(TICKS, 1, 2) : waiting(TICKS, 1, 2),
                awp(RingMode.MPSC),
                Entry.of("AWP SPMC", new AwpSetup(RingMode.SPMC, 2, AwpSetup.Style.CLAIMS)),
                Entry.of("AWP MPMC", new AwpSetup(RingMode.MPMC, 2, AwpSetup.Style.CLAIMS))));
        rows.add(row(
                "timing",
                "The cost of timing, 64 bytes",
                spinning(TICKS, 1, 1),
                awp(RingMode.MPSC),
                Entry.of("AWP untimed", new AwpSetup(RingMode.MPSC, 1, AwpSetup.Style.UNTIMED))
                        .target(0.97),
                Entry.of("AWP all timed", new AwpSetup(RingMode.MPSC, 1, AwpSetup.Style.ALL_TIMED))));
        for (int bytes : new int[] {8, 32, 256, 4096}) {
            rows.add(againstPeers("payload-" + bytes, "MPSC, " + bytes + " bytes", spinning(Traffic.of(bytes), 1, 1)));
        }
        for (int producers : new int[] {1, 2, 8}) {
            rows.add(againstPeers("producers-" + producers, "64 bytes into one shard", waiting(TICKS, producers, 1)));
        }
        for (int workers : new int[] {2, 4, 8, 16, 32}) {
            rows.add(againstPeers("workers-" + workers, "64 bytes over 2,000 keys", waiting(TICKS, 1, workers)));
        }
        for (int threads = 2; threads < cpus.size() && threads <= 32; threads *= 2) {
            rows.add(
                    againstPeers("pinned-workers-" + threads, "64 bytes over 2,000 keys", spinning(TICKS, 1, threads)));
            if (threads <= 8) {
                rows.add(againstPeers(
                        "pinned-producers-" + threads, "64 bytes into one shard", spinning(TICKS, threads, 1)));
            }
        }
        for (int rate : new int[] {100_000, 2_000_000}) {
            rows.add(againstPeers(
                    "rate-" + rate,
                    String.format(Locale.ROOT, "MPSC, 32 bytes at %,d/s", rate),
                    spinning(Traffic.of(32).atRate(rate), 1, 1)));
        }
        if (recorded != null) {
            rows.add(againstPeers("payload-recorded", "MPSC, recorded sizes", spinning(recorded.flatOut(), 1, 1)));
            rows.add(againstPeers("bursts", "MPSC, recorded sizes in recorded bursts", spinning(recorded, 1, 1)));
        }
        return rows;
    }

    /** The default pool against multi-producer peers. */
    private static Row againstPeers(String id, String title, Workload work) {
        List<Entry> entries = new ArrayList<>(
                List.of(awp(RingMode.MPSC), disruptor(work, true), jcTools(work, true), agrona(work, true)));
        if (work.traffic().isPaced()) {
            entries.add(floor());
        }
        return row(id, title, work, entries.toArray(Entry[]::new));
    }

    private static Row row(String id, String title, Workload work, Entry... entries) {
        String threads = count(work.producers(), "producer") + ", " + count(work.workers(), "worker")
                + (work.isSpinning() ? ", pinned and spinning" : ", unpinned and waiting");
        return new Row(id, title + "; " + threads, work, List.of(entries));
    }

    private static String count(int number, String thing) {
        return number + " " + thing + (number == 1 ? "" : "s");
    }

    private Workload spinning(Traffic traffic, int producers, int workers) {
        return new Workload(
                traffic,
                producers,
                workers,
                workers == 1 ? 1 : KEYS,
                List.copyOf(cpus.subList(0, producers + workers)),
                0);
    }

    private static Workload waiting(Traffic traffic, int producers, int workers) {
        return new Workload(traffic, producers, workers, workers == 1 ? 1 : KEYS, List.of(), 0);
    }

    private static Entry awp(RingMode mode) {
        return Entry.of("AWP", AwpSetup.claims(mode));
    }

    private static Entry disruptor(Workload work, boolean multiProducer) {
        return Entry.of("Disruptor", DisruptorSetup.choices(work, multiProducer));
    }

    private static Entry jcTools(Workload work, boolean multiProducer) {
        return Entry.of("JCTools", JcToolsSetup.choices(work, multiProducer));
    }

    private static Entry agrona(Workload work, boolean multiProducer) {
        return Entry.of("Agrona", AgronaSetup.choices(work, multiProducer));
    }

    private static Entry threadPool() {
        return Entry.of("ThreadPoolExecutor", List.of(ExecutorSetup.ARRAY_QUEUE, ExecutorSetup.LINKED_QUEUE));
    }

    private static Entry forkJoin() {
        return Entry.of("ForkJoinPool", ExecutorSetup.FORK_JOIN);
    }

    private static Entry floor() {
        return Entry.of("Floor", new FloorSetup());
    }
}
