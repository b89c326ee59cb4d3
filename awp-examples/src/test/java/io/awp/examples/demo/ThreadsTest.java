package io.awp.examples.demo;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.WorkerPool;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** Runs many workers on few threads, and reads what the report says of them. */
class ThreadsTest {

    private static long sum(List<String> counts) {
        return counts.stream()
                .mapToLong(count -> Long.parseLong(count.replace(",", "")))
                .sum();
    }

    @ParameterizedTest
    @CsvSource({
        "1,  --mode MPSC,              8,  1, PARKING",
        "2,  --mode MPSC,              8,  1, BUSY_SPIN",
        "4,  --no-balancing,           24, 3, BUSY_SPIN",
        "64, --work-nanos 5,           32, 4, BUSY_SPIN",
        "64, --workers 6,              6,  6, PARKING",
        "64, --threads 2,              16, 2, PARKING",
        "64, --workers 64 --threads 2, 64, 2, PARKING",
        "64, --wait yielding,          4,  4, YIELDING",
        "64, --cpus 2-5,               4,  4, PARKING",
        "64, --broadcast markPrice,    4,  4, PARKING"
    })
    void fitsTheMachineUnlessAnOptionChooses(int cpus, String arguments, int workers, int threads, Wait waiting) {
        PoolOptions options = CommandLine.populateCommand(new PoolOptions(), arguments.split(" "));

        options.fitTo(cpus);

        assertThat(options.layout()).isEqualTo(new Layout(workers, threads, waiting));
    }

    @Test
    void aLargePoolsReportIsShortAndAddsUp() {
        DemoResult result = DemoResult.run("--frames 20000 --workers 64 --threads 2 --ring-bytes 4k")
                .assertVerified();

        assertThat(result.column("Worker")).hasSize(11).endsWith("54 more");
        assertThat(result.column("Busiest key").get(0)).startsWith("book/BTCUSDT");
        assertThat(sum(result.column("Frames"))).isEqualTo(20_000);
        assertThat(String.valueOf(sum(result.column("Keys")))).isEqualTo(result.row("Keys"));
        assertThat(sum(result.column("Thread", "Workers"))).isEqualTo(64);
        assertThat(result.column("Thread", "Busy time")).hasSize(2).doesNotContain("0 ns");
    }

    @Test
    void listsEveryWorkerOnRequest() {
        DemoResult result = DemoResult.run(
                        "--frames 100 --workers 20 --threads 2 --ring-bytes 4k --all-workers --no-balancing")
                .assertVerified();

        assertThat(result.column("Worker")).hasSize(20).startsWith("0", "1", "2");
        assertThat(result.row("Moves")).endsWith("with balancing off");
    }

    @Test
    void aRoutineMoveIsNoWarning() throws InterruptedException {
        PoolEvents events = new PoolEvents();
        CountDownLatch heard = new CountDownLatch(1);
        try (WorkerPool pool = WorkerPool.builder()
                .workers(4)
                .threads(2)
                .handler(frame -> {})
                .listener(event -> {
                    events.onEvent(event);
                    heard.countDown();
                })
                .start()) {
            pool.moveWorker(2, 1);
            assertThat(heard.await(30, SECONDS)).isTrue();
        }

        assertThat(events.firstMoves()).singleElement().asString().startsWith("worker 2 from thread 0 to 1 after ");
        assertThat(events.warnings()).isEmpty();
    }

    /** The first call holds the only thread until another call begins, which takes a rescue. */
    @Test
    void reportsARescueInAFewLines() {
        AtomicBoolean first = new AtomicBoolean(true);
        CountDownLatch another = new CountDownLatch(1);

        DemoResult result = DemoResult.run(
                        handler -> frame -> {
                            if (first.getAndSet(false)) {
                                assertThat(another.await(30, SECONDS)).isTrue();
                            }
                            another.countDown();
                            handler.onFrame(frame);
                        },
                        "--frames 2000 --workers 64 --threads 1 --ring-bytes 256k")
                .assertVerified();

        assertThat(result.row("Moves")).endsWith("starting with");
        assertThat(result.out()).contains("away from a long call", "moves took a worker off a thread");
        assertThat(result.out().lines()).hasSizeLessThan(45);
    }
}
