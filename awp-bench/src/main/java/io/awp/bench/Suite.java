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
import io.awp.bench.contenders.DisruptorSetup;
import io.awp.bench.contenders.ExecutorSetup;
import io.awp.bench.contenders.FloorSetup;
import io.awp.bench.contenders.Setup;
import io.awp.bench.probe.Balancing;
import io.awp.bench.probe.EvenLoad;
import io.awp.bench.probe.Footprint;
import io.awp.bench.probe.IdleCpu;
import io.awp.bench.turn.Turns;
import io.awp.bench.work.Capture;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Workload;
import io.awp.bench.work.Workload.Waiting;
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
                waitingWorkers(false),
                waitingWorkers(true),
                List.of(orderBooks(), feeds(), units()),
                latencies(),
                List.of(perKey(), conflated(), coldStart(), NativeFeeds.row()),
                recording(),
                awpAlone());
    }

    /** The rows of {@code --full}. */
    List<Row> full() {
        return join(headline(), secondary(), variants(), sweeps());
    }

    /** Every row, with those that run only when they are named. */
    List<Row> all() {
        Row evenLoad = new Measurement(
                "even-load",
                "An even load on 8 workers and 2 threads, for a minute",
                plan -> plan.runAlone(new EvenLoad(twoCpus(), Duration.ofMinutes(1))));
        Row growing = recorded("recording-growing", inMemory, 16L << 30, Capture::flatOut);
        return join(full(), List.of(evenLoad, growing));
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
        List<Row> rows = new ArrayList<>();
        for (int rings : new int[] {8, 32}) {
            rows.add(
                    flood("rings-" + rings, "64 bytes", MANY_KEYS, batches, traffic -> spinning(traffic, 1, rings, 1)));
            String id = "rings-" + rings + "-recorded";
            rows.add(withCapture(
                    batches ? id + BATCH : id,
                    found -> flood(
                            id,
                            found.toString(),
                            found.flatOut(),
                            batches,
                            traffic -> spinning(traffic, 1, rings, 1))));
        }
        return rows;
    }

    private static List<Row> waitingWorkers(boolean batches) {
        return List.of(sleeping(4, batches), sleeping(8, batches), sleeping(32, batches));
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

    private List<Row> recording() {
        long limit = RecordingPlace.STEADY_LIMIT;
        Function<Capture, Traffic> paced = found -> found.flatOut().atRate(200_000);
        String directory = inMemory.directory().toString();
        return List.of(
                recorded("recording", inMemory, limit, Capture::flatOut),
                recorded("recording-latency", inMemory, limit, paced),
                recorded("recording-disk", onDisk, limit, Capture::flatOut),
                recorded("recording-disk-latency", onDisk, limit, paced),
                new Measurement(
                        "recording-memory",
                        "10 million frames over 2,000 keys, recorded by 8 workers on 1 thread",
                        plan -> plan.runAlone(new Footprint(
                                        8,
                                        1,
                                        10_000_000,
                                        KEYS,
                                        pool -> pool.recordTo(RecordingPlace.newRunIn(directory))
                                                .recordLimit(4 * limit)))
                                .subList(0, 1)));
    }

    private Row recorded(String id, RecordingPlace place, long limit, Function<Capture, Traffic> traffic) {
        return withCapture(id, found -> {
            Workload work = spinning(traffic.apply(found), 1, 1, 1);
            return Rows.of(
                    id,
                    "Recording " + place.words() + ", " + found
                            + (work.traffic().isPaced() ? " at 200,000/s" : ""),
                    work,
                    List.of(Entry.of("AWP", place.setup(limit)), Entry.of("AWP, not recording", AwpSetup.of(MPSC))));
        });
    }

    private Row coldStart() {
        return new Measurement(
                "cold-start",
                "The first 100 frames of a new JVM, at 5,000/s to one spinning worker",
                plan -> ColdStarts.measure(plan, twoCpus()));
    }

    /** More shapes of the headline rows, Aeron, and the JDK's executors. */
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
                        "balancing",
                        "Two busy workers, at 20 µs a frame, that start on one of two threads",
                        plan -> plan.runAlone(new Balancing(
                                twoCpus(), plan.rounds(), plan.turn().multipliedBy(6)))),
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
