package io.awp.bench;

import static io.awp.RingMode.MPMC;
import static io.awp.RingMode.MPSC;
import static io.awp.RingMode.SPMC;
import static io.awp.RingMode.SPSC;
import static io.awp.bench.Rows.againstPeers;
import static io.awp.bench.Rows.awp;

import io.awp.RingMode;
import io.awp.Timing;
import io.awp.bench.Row.Entry;
import io.awp.bench.Row.Measurement;
import io.awp.bench.contenders.AeronSetup;
import io.awp.bench.contenders.AwpSetup;
import io.awp.bench.contenders.AwpSetup.Style;
import io.awp.bench.contenders.AwpStages;
import io.awp.bench.contenders.ChronicleSetup;
import io.awp.bench.contenders.DisruptorSetup;
import io.awp.bench.contenders.DisruptorStages;
import io.awp.bench.contenders.ExecutorSetup;
import io.awp.bench.contenders.FloorSetup;
import io.awp.bench.contenders.FollowerSetup;
import io.awp.bench.contenders.JournalSetup;
import io.awp.bench.contenders.JournalSetup.Kind;
import io.awp.bench.contenders.Setup;
import io.awp.bench.contenders.TypedSetup;
import io.awp.bench.probe.Allocation;
import io.awp.bench.probe.Balancing;
import io.awp.bench.probe.EvenLoad;
import io.awp.bench.probe.ExchangeLoad;
import io.awp.bench.probe.Footprint;
import io.awp.bench.probe.IdleCpu;
import io.awp.bench.probe.SnapshotHold;
import io.awp.bench.report.Figure;
import io.awp.bench.report.Standing.Role;
import io.awp.bench.turn.Turns;
import io.awp.bench.work.Capture;
import io.awp.bench.work.RecordingPlace;
import io.awp.bench.work.Stages;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Workload;
import io.awp.bench.work.Workload.Waiting;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows. Those that spin take a CPU for each thread, so a machine with more CPUs gets more of them. */
final class Suite {
    private static final String BATCH = "-batch";
    private static final int KEYS = 2_000;
    private static final Traffic ONE_KEY = Traffic.of(64);
    private static final Traffic MANY_KEYS = Traffic.of(64, KEYS, Workload.FEED);
    private static final Entry THREAD_POOL =
            Entry.of("ThreadPoolExecutor", ExecutorSetup.ARRAY_QUEUE, ExecutorSetup.LINKED_QUEUE);
    private static final Entry FLOOR = Entry.of("Floor", new FloorSetup());
    private static final Entry FORK_JOIN = Entry.of("ForkJoinPool", ExecutorSetup.FORK_JOIN);

    private final List<Integer> cpus;
    private final @Nullable Capture capture;
    private final RecordingPlace inMemory;
    private final RecordingPlace onDisk;

    Suite(List<Integer> cpus, @Nullable Capture capture, RecordingPlace inMemory, RecordingPlace onDisk) {
        this.inMemory = inMemory;
        this.onDisk = onDisk;
        this.cpus = cpus;
        this.capture = capture;
    }

    /** The rows of a plain run. */
    List<Row> headline() {
        return join(
                oneRing(),
                manyRings(false),
                manyRings(true),
                List.of(sleeping(8, false), sleeping(32, false), sleeping(8, true), sleeping(32, true), orderBooks()),
                latencies(),
                stages(),
                typed(),
                List.of(conflated(), coldStart(), NativeFeeds.row(cpus)),
                journals(),
                List.of(exchange()),
                awpAlone());
    }

    /** The rows of {@code --full}. */
    List<Row> full() {
        return join(headline(), moreShapes(), secondary(), variants(), sweeps());
    }

    /** Every row, with those that run only when they are named. */
    List<Row> all() {
        Row evenLoad = new Measurement(
                "even-load",
                "An even load on 8 workers and 2 threads, for a minute",
                plan -> plan.runAlone(new EvenLoad(twoCpus(), Duration.ofMinutes(1))));
        return join(full(), List.of(evenLoad));
    }

    private List<Row> oneRing() {
        Workload one = spinning(ONE_KEY, 1, 1, 1);
        return List.of(
                Rows.oneRing("mpsc", "64 bytes", one, MPSC),
                Rows.oneRing("spsc", "64 bytes", one, SPSC),
                withCapture(
                        "payload-recorded",
                        found -> Rows.oneRing(
                                "payload-recorded", found.toString(), spinning(found.flatOut(), 1, 1, 1), MPSC)));
    }

    private List<Row> manyRings(boolean batches) {
        return List.of(rings(8, batches), recordedRings(8, batches), rings(32, batches));
    }

    private Row rings(int rings, boolean batches) {
        return flood("rings-" + rings, "64 bytes", MANY_KEYS, batches, traffic -> spinning(traffic, 1, rings, 1));
    }

    private Row recordedRings(int rings, boolean batches) {
        String id = "rings-" + rings + "-recorded";
        return withCapture(
                batches ? id + BATCH : id,
                found -> flood(
                        id, found.toString(), found.flatOut(), batches, traffic -> spinning(traffic, 1, rings, 1)));
    }

    private List<Row> moreShapes() {
        return List.of(
                recordedRings(32, false),
                recordedRings(32, true),
                sleeping(4, false),
                sleeping(4, true),
                feeds(),
                units(),
                perKey(),
                resumeLatency("resume-disk-latency", onDisk),
                new Measurement(
                        "balancing",
                        "Two busy workers, at 20 µs a frame, that start on one of two threads",
                        plan -> plan.runAlone(new Balancing(
                                twoCpus(), plan.rounds(), plan.turn().multipliedBy(6)))));
    }

    private List<Row> latencies() {
        return List.of(
                paced("latency", 500_000),
                bursts(1, ONE_KEY),
                bursts(8, MANY_KEYS),
                pacedRings(8),
                pacedRings(32),
                lightlyLoaded(8),
                lightlyLoaded(32));
    }

    private Row feeds() {
        // The feed threads have a CPU each, so that they do write at once. The reader spins only if a third is left.
        Traffic twoFeeds = Traffic.of(64, KEYS, "trades", "quotes");
        Workload feeds =
                cpus.size() > 2 ? spinning(twoFeeds, 2, 1, 1) : new Workload(twoFeeds, 2, 1, 1, Waiting.ANY, twoCpus());
        return Rows.of(
                "feeds",
                "An SPSC ring for each feed against one shared queue, 64 bytes",
                feeds,
                join(
                        List.of(Entry.of("AWP", AwpSetup.of(SPSC).in(Style.PER_FEED))),
                        Rows.peers(feeds, true),
                        List.of(Entry.of("AWP, shared ring", AwpSetup.of(MPSC)))));
    }

    private Row orderBooks() {
        int threads = Integer.highestOneBit(Math.min(8, cpus.size() - 1));
        Workload work = spinning(Traffic.ofOrders(64, 1 << 18), 1, 8, threads);
        return againstPeers("order-books", "orders for 64 of exchange-core's books", work, SPSC);
    }

    private Row perKey() {
        AwpSetup plain = AwpSetup.of(MPSC);
        return Rows.of(
                "per-key",
                "A handler for each key against one for all, 64 bytes over 2,000 keys",
                spinning(MANY_KEYS, 1, 1, 1),
                List.of(Entry.of("AWP", plain.in(Style.PER_KEY)), Entry.of("AWP, plain handler", plain)));
    }

    private Row conflated() {
        AwpSetup ordinary = AwpSetup.of(MPSC).in(Style.BY_KEY);
        AwpSetup conflated = ordinary.with("conflated", pool -> pool.conflatedFeeds(64, Workload.FEED));
        return Rows.of(
                "conflated",
                "Conflated submits against ordinary ones, 64 bytes over 2,000 keys",
                spinning(MANY_KEYS.latestOnly(), 1, 1, 1),
                List.of(Entry.of("AWP", conflated), Entry.of("AWP, ordinary submits", ordinary)));
    }

    private Row units() {
        Workload work = spinning(ONE_KEY.inUnits(), 1, 1, 1);
        return Rows.of(
                "units",
                "MPSC, " + Traffic.UNIT_FRAMES + " frames of 64 bytes to a claim",
                work,
                List.of(awp(MPSC), Entry.peer("Disruptor", DisruptorSetup.choices(work, true))));
    }

    private List<Row> stages() {
        String words = "Three stages that re-key, 64 bytes";
        return List.of(
                stages("stages", words, Stages.traffic()),
                stages(
                        "stages-latency",
                        words + " at 200,000/s",
                        Stages.traffic().atRate(200_000)));
    }

    /** The stages share a thread, unless there is a CPU for each. */
    private Row stages(String id, String words, Traffic traffic) {
        Workload work = spinning(traffic, 1, Stages.COUNT, cpus.size() > Stages.COUNT ? Stages.COUNT : 1);
        return Rows.of(
                id,
                words,
                work,
                List.of(
                        new Entry("AWP", Role.OTHER, AwpStages.choices(work)),
                        Entry.peer("Disruptor", DisruptorStages.choices(work))));
    }

    private List<Row> typed() {
        Workload work = spinning(ONE_KEY, 1, 1, 1);
        return List.of(
                Rows.of(
                        "typed",
                        "A record of 8 longs, in and out",
                        work,
                        List.of(Entry.of("AWP", new TypedSetup()), Entry.of("AWP, by hand", AwpSetup.of(MPSC)))),
                new Measurement(
                        "typed-memory",
                        "A record of 8 longs, in and out",
                        plan -> List.of(Figure.of(
                                "Bytes allocated a message",
                                plan.runAlone(new Allocation(work, new TypedSetup(), plan.turn())),
                                2))));
    }

    private List<Row> journals() {
        return List.of(
                resume("resume", inMemory),
                resume("resume-disk", onDisk),
                resumeLatency("resume-latency", inMemory),
                growing(),
                follower(),
                new Measurement(
                        "restart",
                        "A halted pool on disk, 64 bytes over 10,000 keys",
                        plan -> Restarts.measure(plan, onDisk)),
                new Measurement("snapshot", "100,000 keys on one shard, on disk", this::snapshots),
                recordingMemory(inMemory));
    }

    private Row resume(String id, RecordingPlace place) {
        return withCapture(id, found -> {
            Workload work = spinning(found.flatOut(), 1, 1, 1);
            return Rows.journal(
                    id,
                    "Resuming with snapshots " + place.words() + ", " + found,
                    work,
                    join(List.of(resuming(place)), chronicle(work, place), List.of(notRecording())));
        });
    }

    private Row resumeLatency(String id, RecordingPlace place) {
        return withCapture(
                id,
                found -> Rows.of(
                        id,
                        "Resuming with snapshots " + place.words() + ", " + found + " at 200,000/s",
                        spinning(found.flatOut().atRate(200_000), 1, 1, 1),
                        List.of(resuming(place), notRecording())));
    }

    private Row growing() {
        return withCapture("journal-growing", found -> {
            Workload work = spinning(found.flatOut(), 1, 1, 1);
            Entry awp = Entry.of("AWP", new JournalSetup(Kind.EVERYTHING, inMemory));
            return Rows.journal(
                    "journal-growing",
                    "A journal in memory that only grows, " + found,
                    work,
                    join(List.of(awp), chronicle(work, inMemory)));
        });
    }

    private Row follower() {
        return withCapture("follower-latency", found -> {
            Workload work = spinning(found.flatOut().atRate(200_000), 1, 1, 1);
            return Rows.of(
                    "follower-latency",
                    "A follower of a journal in memory, " + found + " at 200,000/s",
                    work,
                    join(List.of(Entry.of("AWP", new FollowerSetup(inMemory))), chronicle(work, inMemory)));
        });
    }

    private static Entry resuming(RecordingPlace place) {
        return Entry.of("AWP", new JournalSetup(Kind.SNAPSHOTS, place));
    }

    private Entry notRecording() {
        return Entry.of("AWP, not recording", new JournalSetup(Kind.NOTHING, inMemory));
    }

    /** Each set-up is an entry of its own, and so plays with no audition. */
    private static List<Entry> chronicle(Workload work, RecordingPlace place) {
        return ChronicleSetup.choices(work, place).stream()
                .map(setup -> Entry.peer("Chronicle Queue", List.of(setup)))
                .toList();
    }

    /** Two sizes of state show whether a snapshot's memory depends on the state. */
    private List<Figure> snapshots(Plan plan) throws IOException {
        return join(
                plan.runAlone(new SnapshotHold(onDisk, 100_000, 64, plan.rounds())),
                plan.runAlone(new SnapshotHold(onDisk, 100_000, 1024, (plan.rounds() + 1) / 2)));
    }

    private static Row recordingMemory(RecordingPlace place) {
        AwpSetup.Tuning recording = pool -> pool.recordTo(place.newRun()).recordLimit(512 << 20);
        return new Measurement(
                "recording-memory",
                "10 million frames over 2,000 keys, recorded by 8 workers on 1 thread",
                plan -> plan.runAlone(new Footprint(8, 1, 10_000_000, KEYS, recording))
                        .subList(0, 1));
    }

    private Row exchange() {
        return new Measurement(
                "exchange",
                "The example's exchange on 2 parking threads, with its journal " + inMemory.words(),
                plan -> {
                    Duration window = plan.turn().multipliedBy(10);
                    int rate = 50_000;
                    return join(
                            plan.runAlone(new ExchangeLoad(null, rate, window)),
                            plan.runAlone(new ExchangeLoad(inMemory.directory().toString(), rate, window)));
                });
    }

    private Row coldStart() {
        return new Measurement(
                "cold-start",
                "The first 100 frames of a new JVM, at 5,000/s to one spinning worker",
                plan -> ColdStarts.measure(plan, twoCpus()));
    }

    /** Single-producer rings, tails, Aeron, and the JDK's executors. */
    private List<Row> secondary() {
        Workload one = spinning(ONE_KEY, 1, 1, 1);
        Workload paced = spinning(Traffic.of(32).atRate(500_000), 1, 1, 1);
        Workload light = lightLoad(8);
        return List.of(
                againstPeers("rings-8-spsc", "64 bytes", spinning(MANY_KEYS, 1, 8, 1), SPSC),
                againstPeers("rings-32-spsc", "64 bytes", spinning(MANY_KEYS, 1, 32, 1), SPSC),
                lightlyLoaded(4),
                Rows.tail("workers-8-tail-all", "64 bytes at 50,000/s", light, Rows.peers(light, true)),
                Rows.tail(
                        "latency-tail", "32 bytes at 500,000/s", paced, join(Rows.peers(paced, true), List.of(FLOOR))),
                Rows.of(
                        "aeron",
                        "Aeron IPC, which can cross processes, 64 bytes",
                        one,
                        List.of(
                                awp(MPSC),
                                Entry.of(
                                        "Aeron IPC",
                                        AeronSetup.choices(one, true).toArray(Setup[]::new)))),
                Rows.of(
                        "crowded",
                        "A JVM that has run other pools and handlers, 64 bytes",
                        one,
                        List.of(
                                Entry.of("AWP", AwpSetup.of(MPSC).in(Style.CROWDED)),
                                Entry.of("AWP, fresh JVM", AwpSetup.of(MPSC)))),
                againstPeers("wide", "64 bytes", waiting(MANY_KEYS, 1, 32, Waiting.ANY), SPSC, THREAD_POOL, FORK_JOIN),
                againstPeers("fan-in", "64 bytes", waiting(ONE_KEY, 4, 1, Waiting.ANY), MPSC, THREAD_POOL, FORK_JOIN),
                Rows.of("executors", "The JDK's executors, 64 bytes", one, List.of(awp(MPSC), THREAD_POOL, FORK_JOIN)),
                Rows.of(
                        "submit",
                        "Submit by labels, 64 bytes over 2,000 keys",
                        spinning(MANY_KEYS, 1, 1, 1),
                        List.of(
                                Entry.of("AWP", AwpSetup.of(MPSC).in(Style.BY_LABELS)),
                                Entry.of("AWP claims", AwpSetup.of(MPSC)))));
    }

    private List<Row> awpAlone() {
        return List.of(
                new Measurement(
                        "idle",
                        "64 idle workers on 4 parking threads",
                        plan -> plan.runAlone(new IdleCpu(64, 4, plan.turn().multipliedBy(60)))),
                new Measurement(
                        "memory",
                        "10 million frames over 1 million keys, to 64 workers on 4 threads",
                        plan -> plan.runAlone(new Footprint(64, 4, 10_000_000, 1_000_000, pool -> {}))));
    }

    /** AWP against itself. */
    private List<Row> variants() {
        Workload one = spinning(ONE_KEY, 1, 1, 1);
        return List.of(
                Rows.of(
                        "modes",
                        "Ring modes, 64 bytes",
                        one,
                        Stream.of(MPSC, SPSC, SPMC, MPMC)
                                .map(mode -> Entry.of("AWP " + mode, AwpSetup.of(mode)))
                                .toList()),
                Rows.of(
                        "shared",
                        "A ring for each worker, or one for both, 64 bytes",
                        cpus.size() > 2 ? spinning(MANY_KEYS, 1, 2, 2) : waiting(MANY_KEYS, 1, 2, Waiting.SLEEPING),
                        List.of(awp(MPSC), sharing(SPMC), sharing(MPMC))),
                Rows.of(
                        "timing",
                        "The cost of timing, 64 bytes",
                        one,
                        List.of(
                                awp(MPSC),
                                timed("AWP untimed", Timing.OFF),
                                timed("AWP all timed", Timing.EVERY_FRAME))),
                new Measurement("micro", "JMH, one thread", Micro::run));
    }

    private List<Row> sweeps() {
        List<Row> rows = new ArrayList<>();
        for (int bytes : new int[] {8, 32, 256, 4096}) {
            rows.add(againstPeers("payload-" + bytes, bytes + " bytes", spinning(Traffic.of(bytes), 1, 1, 1), MPSC));
        }
        for (int producers : new int[] {1, 2, 8}) {
            rows.add(againstPeers(
                    "producers-" + producers, "64 bytes", waiting(ONE_KEY, producers, 1, Waiting.ANY), MPSC));
        }
        rows.add(sleeping(2, false));
        rows.add(sleeping(16, false));
        for (int threads = 2; threads < cpus.size() && threads <= 32; threads *= 2) {
            rows.add(againstPeers(
                    "pinned-workers-" + threads, "64 bytes", spinning(MANY_KEYS, 1, threads, threads), MPSC));
            if (threads <= 8) {
                rows.add(againstPeers(
                        "pinned-producers-" + threads, "64 bytes", spinning(ONE_KEY, threads, 1, 1), MPSC));
            }
        }
        rows.add(paced("rate-100000", 100_000));
        rows.add(paced("rate-2000000", 2_000_000));
        rows.add(withCapture(
                "bursts-recorded",
                found -> againstPeers(
                        "bursts-recorded", found + " in bursts", spinning(found.inBursts(), 1, 1, 1), MPSC, FLOOR)));
        return rows;
    }

    private Row paced(String id, int rate) {
        String traffic = String.format(Locale.ROOT, "32 bytes at %,d/s", rate);
        return againstPeers(id, traffic, spinning(Traffic.of(32).atRate(rate), 1, 1, 1), MPSC, FLOOR);
    }

    private Row bursts(int rings, Traffic keys) {
        Workload work = spinning(keys.inBursts(256, 512, 1_000_000), 1, rings, 1);
        return againstPeers("bursts-" + rings, "64 bytes in bursts of 256 to 512, at 1,000,000/s", work, MPSC);
    }

    private Row pacedRings(int rings) {
        Workload work = spinning(MANY_KEYS.atRate(200_000), 1, rings, 1);
        return againstPeers("rings-" + rings + "-latency", "64 bytes at 200,000/s", work, MPSC);
    }

    private Row withCapture(String id, Function<Capture, Row> row) {
        return capture == null
                ? new Row.Skipped(id, "it needs recorded traffic; name a file with --capture")
                : row.apply(capture);
    }

    private static Row sleeping(int workers, boolean batches) {
        return flood(
                "workers-" + workers,
                "64 bytes",
                MANY_KEYS,
                batches,
                traffic -> waiting(traffic, 1, workers, Waiting.SLEEPING));
    }

    /** A closed loop over MPSC rings, either a frame at a time or in batches. */
    private static Row flood(
            String id, String words, Traffic traffic, boolean batches, Function<Traffic, Workload> shape) {
        return batches
                ? againstPeers(
                        id + BATCH,
                        words + " in batches of " + Traffic.BATCH_FRAMES,
                        shape.apply(traffic.inBatches()),
                        MPSC)
                : againstPeers(id, words, shape.apply(traffic), MPSC);
    }

    private static Row lightlyLoaded(int workers) {
        Workload work = lightLoad(workers);
        Entry blocking = Entry.peer("blocking Disruptor", DisruptorSetup.choices(work, true));
        return Rows.tail("workers-" + workers + "-tail", "64 bytes at 50,000/s", work, List.of(blocking));
    }

    private static Workload lightLoad(int workers) {
        return waiting(MANY_KEYS.atRate(Turns.LIGHT_RATE), 1, workers, Waiting.SLEEPING);
    }

    private static Entry sharing(RingMode mode) {
        return Entry.of("AWP " + mode, AwpSetup.of(mode).with("2 workers on a ring", pool -> pool.workersPerShard(2)));
    }

    private static Entry timed(String name, Timing timing) {
        return Entry.of(name, AwpSetup.of(MPSC).with("Timing." + timing, pool -> pool.timing(timing)));
    }

    private Workload spinning(Traffic traffic, int producers, int workers, int threads) {
        return new Workload(
                traffic,
                producers,
                workers,
                threads,
                Waiting.SPINNING,
                List.copyOf(cpus.subList(0, producers + threads)));
    }

    private static Workload waiting(Traffic traffic, int producers, int workers, Waiting waiting) {
        return new Workload(traffic, producers, workers, workers, waiting, List.of());
    }

    private List<Integer> twoCpus() {
        return List.of(cpus.get(0), cpus.get(1));
    }

    @SafeVarargs
    private static <T> List<T> join(List<T>... parts) {
        List<T> all = new ArrayList<>();
        for (List<T> part : parts) {
            all.addAll(part);
        }
        return all;
    }
}
