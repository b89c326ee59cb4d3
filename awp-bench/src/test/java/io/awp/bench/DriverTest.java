package io.awp.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.RingMode;
import io.awp.bench.contenders.AeronSetup;
import io.awp.bench.contenders.AwpSetup;
import io.awp.bench.contenders.AwpStages;
import io.awp.bench.contenders.Contender;
import io.awp.bench.contenders.DisruptorSetup;
import io.awp.bench.contenders.DisruptorStages;
import io.awp.bench.contenders.ExecutorSetup;
import io.awp.bench.contenders.FollowerSetup;
import io.awp.bench.contenders.JournalSetup;
import io.awp.bench.contenders.Pause;
import io.awp.bench.contenders.Setup;
import io.awp.bench.contenders.TypedSetup;
import io.awp.bench.turn.Driver;
import io.awp.bench.work.Capture;
import io.awp.bench.work.Labels;
import io.awp.bench.work.RecordingPlace;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Stages;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import io.awp.bench.work.Workload.Waiting;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drives contenders in this JVM. A turn throws unless its count and checksum are right. */
class DriverTest {
    private static final long TURN_NANOS = 1_000_000;
    private static final Traffic TICKS = Traffic.of(64, 50, Workload.FEED);

    @TempDir
    Path folder;

    @Test
    void everySetUpDeliversGeneratedFramesOnThreadsOfItsOwn() throws InterruptedException {
        Workload work = new Workload(TICKS, 2, 2, 2, Waiting.ANY, List.of());

        deliversWithEverySetUp(work, RingMode.MPSC, ExecutorSetup.values());
    }

    @Test
    void everySetUpDeliversRecordedMessagesOnASharedThread() throws IOException, InterruptedException {
        Workload work = new Workload(capture().flatOut(), 1, 3, 1, Waiting.SLEEPING, List.of());

        deliversWithEverySetUp(work, RingMode.SPSC);
    }

    @Test
    @Tag("large")
    void everySetUpDeliversBatchesWithAndWithoutPauses() throws IOException, InterruptedException {
        for (Traffic traffic : List.of(TICKS, capture().flatOut())) {
            Workload work = new Workload(traffic.inBatches(), 1, 2, 1, Waiting.SPINNING, List.of());
            for (Row.Entry peer : Rows.peers(work, true)) {
                assertThat(peer.choices()).anyMatch(Setup::pauses).anyMatch(setup -> !setup.pauses());
                for (Setup setup : peer.choices()) {
                    delivers(work, setup);
                }
            }
            delivers(oneWorker(traffic.inBatches()), AwpSetup.of(RingMode.MPSC));
        }
    }

    @Test
    void burstsKeepToTheirLengthsAndRateAndNoPeerPausesInThem() throws InterruptedException {
        Traffic bursts = Traffic.of(64).inBursts(256, 512, 1_000_000);
        long[] gaps = bursts.gapNanos();
        Workload work = new Workload(bursts, 1, 2, 2, Waiting.SLEEPING, List.of());

        assertThat(LongStream.of(gaps).filter(gap -> gap > 0)).allMatch(gap -> gap >= 256_000 && gap <= 512_000);
        assertThat(LongStream.of(gaps).sum()).isEqualTo(1_000L * gaps.length);
        assertThat(Rows.peers(new Workload(bursts, 1, 1, 1, Waiting.SPINNING, List.of()), true))
                .flatExtracting(Row.Entry::choices)
                .noneMatch(Setup::pauses);
        deliversWithEverySetUp(work, RingMode.MPSC);
    }

    @Test
    void eachFeedThreadKeepsToItsOwnSingleProducerRing() throws InterruptedException {
        Workload work = new Workload(Traffic.of(64, 50, "trades", "quotes"), 2, 1, 1, Waiting.ANY, List.of());

        delivers(work, AwpSetup.of(RingMode.SPSC).in(AwpSetup.Style.PER_FEED));
    }

    @Test
    void everySetUpBuildsTheSameOrderBooks() throws InterruptedException {
        Workload work = new Workload(Traffic.ofOrders(5, 700), 1, 3, 1, Waiting.SLEEPING, List.of());

        deliversWithEverySetUp(work, RingMode.SPSC);
    }

    @Test
    void failsAContenderThatReordersABooksOrders() {
        long[] held = {-1};
        ObjLongConsumer<Sink> swapsPairs = (sink, stamp) -> {
            if (held[0] < 0) {
                held[0] = stamp;
                return;
            }
            sink.accept(stamp, Words.sum(stamp, 4));
            sink.accept(held[0], Words.sum(held[0], 4));
            held[0] = -1;
        };

        assertThatThrownBy(() -> runFaulty(Traffic.ofOrders(1, 5_000), swapsPairs))
                .hasMessageContaining("book of symbol 0");
    }

    @Test
    @Tag("large")
    void aeronDeliversInEverySetUpAndKeepsNoFiles() throws IOException, InterruptedException {
        for (Traffic traffic : List.of(TICKS, capture().flatOut())) {
            Workload work = new Workload(traffic, 1, 1, 1, Waiting.SPINNING, List.of());
            for (Setup setup : AeronSetup.choices(work, traffic.isRecorded())) {
                delivers(work, setup);
            }
        }

        String prefix = "awp-bench-aeron-" + ProcessHandle.current().pid() + "-";
        for (String parent : List.of("/dev/shm", System.getProperty("java.io.tmpdir"))) {
            assertThat(new File(parent).list((directory, name) -> name.startsWith(prefix)))
                    .isNullOrEmpty();
        }
    }

    @Test
    void aCaptureKeepsItsBytesAndKeys() throws IOException {
        Traffic traffic = capture().flatOut();

        assertThat(traffic.keys())
                .startsWith(new Labels("trade", "BTC"), new Labels("book", "ETH"))
                .hasSize(3);
        assertThat(traffic.order(0, 1)).containsExactly(0, 1, 2, 0);
        assertThat(traffic.messages()[0]).asString().isEqualTo("{\"data\":{\"e\":\"trade\",\"s\":\"BTC\"}}");
    }

    @Test
    void failsAContenderThatReadsTheWrongBytes() {
        assertThatThrownBy(() -> runFaulty((sink, stamp) -> sink.accept(stamp, Words.sum(stamp == 5 ? 6 : stamp, 8))))
                .hasMessageContaining("with a checksum of");
    }

    @Test
    void failsAContenderThatLosesAFrameEvenIfTheChecksumIsRight() {
        assertThatThrownBy(() -> runFaulty((sink, stamp) -> {
                    if (stamp > 0) {
                        sink.accept(stamp, Words.sum(stamp, 8) + (stamp == 1 ? Words.sum(0, 8) : 0));
                    }
                }))
                .hasMessageContaining("frames with a checksum of");
    }

    @Test
    void deliversToAHandlerForEachKey() throws InterruptedException {
        delivers(oneWorker(TICKS), AwpSetup.of(RingMode.MPSC).in(AwpSetup.Style.PER_KEY));
    }

    @Test
    void deliversTypedMessages() throws InterruptedException {
        delivers(oneWorker(TICKS), new TypedSetup());
    }

    @Test
    void stagesDeliverOnOneThreadAndOnThree() throws InterruptedException {
        for (int threads : new int[] {1, Stages.COUNT}) {
            Workload work = new Workload(Stages.traffic(), 1, Stages.COUNT, threads, Waiting.ANY, List.of());

            delivers(work, new AwpStages(32 << 10));
            delivers(work, new DisruptorStages(256, new Pause(4)));
        }
    }

    @Test
    void journalsDeliverAndDeleteTheirFiles() throws IOException, InterruptedException {
        RecordingPlace place = new RecordingPlace("here", folder.resolve("runs").toFile());
        Workload work = oneWorker(capture().flatOut());

        for (JournalSetup.Kind kind : JournalSetup.Kind.values()) {
            delivers(work, new JournalSetup(kind, place));
        }
        delivers(oneWorker(capture().flatOut().atRate(200_000)), new FollowerSetup(place));

        assertThat(place.directory()).isEmptyDirectory();
    }

    @Test
    void deliversUnits() throws InterruptedException {
        Workload work = oneWorker(TICKS.inUnits());

        delivers(work, AwpSetup.of(RingMode.MPSC));
        delivers(work, new DisruptorSetup(true, 64, DisruptorSetup.Waiting.YIELDING));
    }

    @Test
    void deliversEachKeysLastFrameWithAndWithoutConflation() throws InterruptedException {
        Workload work = oneWorker(TICKS.latestOnly());
        AwpSetup ordinary = AwpSetup.of(RingMode.MPSC).in(AwpSetup.Style.BY_KEY);

        delivers(work, ordinary);
        delivers(work, ordinary.with("conflated", pool -> pool.conflatedFeeds(64, Workload.FEED)));
    }

    @Test
    void failsAContenderThatLosesAKeysLastFrame() {
        assertThatThrownBy(() -> runFaulty(TICKS.latestOnly(), (sink, stamp) -> {
                    if ((short) stamp != 7) {
                        sink.latest().accept(stamp, Words.sum(stamp, 8));
                    }
                }))
                .hasMessageContaining("last frame of key 7");
    }

    @Test
    void failsAContenderThatTearsOrRepeatsALatestFrame() {
        ObjLongConsumer<Sink> tears = (sink, stamp) -> sink.latest().accept(stamp, Words.sum(stamp, 8) + 1);
        ObjLongConsumer<Sink> repeats = (sink, stamp) -> {
            sink.latest().accept(stamp, Words.sum(stamp, 8));
            sink.latest().accept(stamp, Words.sum(stamp, 8));
        };

        for (ObjLongConsumer<Sink> delivery : List.of(tears, repeats)) {
            assertThatThrownBy(() -> runFaulty(TICKS.latestOnly(), delivery))
                    .hasMessageContaining("torn, repeated or out of order");
        }
    }

    private static Workload oneWorker(Traffic traffic) {
        return new Workload(traffic, 1, 1, 1, Waiting.ANY, List.of());
    }

    private static void deliversWithEverySetUp(Workload work, RingMode mode, Setup... others)
            throws InterruptedException {
        List<Setup> setups = new ArrayList<>(List.of(others));
        setups.add(AwpSetup.of(mode));
        setups.add(AwpSetup.of(mode).in(AwpSetup.Style.BY_LABELS));
        Rows.peers(work, mode.isMultiProducer()).forEach(peer -> setups.addAll(peer.choices()));
        for (Setup setup : setups) {
            delivers(work, setup);
        }
    }

    private static void delivers(Workload work, Setup setup) throws InterruptedException {
        try (Driver driver = new Driver(work, setup)) {
            for (int turn = 0; turn < 2; turn++) {
                assertThat(driver.turn(TURN_NANOS).framesPerSecond())
                        .as("%s", setup)
                        .isPositive();
            }
        }
    }

    private static void runFaulty(ObjLongConsumer<Sink> delivery) throws InterruptedException {
        runFaulty(TICKS, delivery);
    }

    private static void runFaulty(Traffic traffic, ObjLongConsumer<Sink> delivery) throws InterruptedException {
        Setup faulty = (work, sinks) -> new Contender() {
            @Override
            public Sender newSender() {
                return new Sender() {
                    @Override
                    public void send(int key, long stamp) {
                        delivery.accept(sinks.get(0), stamp);
                    }

                    @Override
                    public void send(int key, byte[] message) {
                        throw new AssertionError("the traffic is generated");
                    }
                };
            }

            @Override
            public void close() {}
        };
        Workload work = new Workload(traffic, 1, 1, 1, Waiting.ANY, List.of());
        try (Driver driver = new Driver(work, faulty, Duration.ofMillis(20))) {
            driver.turn(TURN_NANOS);
        }
    }

    private Capture capture() throws IOException {
        Path file = Files.write(
                folder.resolve("feed"),
                List.of(
                        "1700000000.1: {\"data\":{\"e\":\"trade\",\"s\":\"BTC\"}}",
                        "1700000000.2: {\"feed\":\"book\",\"product_id\":\"ETH\",\"x\":\"" + "y".repeat(901) + "\"}",
                        "1700000000.3: {}",
                        "1700000000.4: {\"data\":{\"e\":\"trade\",\"s\":\"BTC\",\"p\":1}}"));
        return Capture.read(List.of(file.toFile()), Capture.Layout.KNOWN);
    }
}
