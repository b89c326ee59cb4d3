package io.awp.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.Frame;
import io.awp.Key;
import io.awp.ShutdownReport;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.stress.PipelineLedger.Step;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Tells each of the stress run's books of a known fault, and of the same calls without it. */
class BooksTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Violations violations = new Violations();
    private final CompletableFuture<WorkerContext> worker = new CompletableFuture<>();

    @Test
    void findsOverlappingCalls() {
        start(1, frame -> {}).close();
        CallBook calls = new CallBook(1, violations);
        calls.enter(worker.join());
        calls.leave(worker.join());
        calls.enter(worker.join());
        assertThat(violations.list()).isEmpty();

        calls.enter(worker.join());

        assertFound("two calls at once");
    }

    @Test
    void findsAMissingAndARepeatedRetirementHook() {
        RetirementBook book = new RetirementBook(1, violations);
        try (WorkerPool pool = start(1, frame -> {})) {
            Key key = pool.key(Feeder.FEED, Feeder.symbol(7));
            book.retired(key);
            book.audit(shard -> false);
            assertThat(violations.list()).isEmpty();

            book.audit(shard -> true);
            assertFound("is 0, not 1");

            book.hookCalled(key, worker.join());
            book.hookCalled(key, worker.join());
            assertFound("twice");
        }
    }

    @Test
    void findsARetirementHookBeforeTheEndOfAFrame() {
        RetirementBook book = new RetirementBook(1, violations);
        try (WorkerPool pool = start(1, frame -> {
            worker.join().pool().retire(frame.key());
            book.hookCalled(frame.key(), worker.join());
            book.frameEnding(frame);
        })) {
            send(pool, 0);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
        }

        assertFound("before the end");
    }

    @Test
    void findsAMissingAndARepeatedRoomCallback() throws InterruptedException {
        RoomBook book = new RoomBook(violations);
        Runnable first = book.callback(() -> {});
        Runnable second = book.callback(() -> {});
        first.run();
        book.audit(Duration.ZERO);
        assertFound("1 room callbacks never ran");

        second.run();
        second.run();
        assertFound("twice");
    }

    @Test
    void findsAFrameThatAwaitHandledDidNotWaitFor() {
        Ledger ledger = new Ledger(Scenario.draw(1), violations);
        WorkerPool pool = start(1, frame -> {
            ledger.handled(frame, new Message(32));
            ledger.finished(frame);
        });
        send(pool, 0);
        ledger.accepted(0, 0);
        assertThat(pool.awaitHandled(PATIENCE)).isTrue();
        ledger.accepted(0, 1);
        ledger.expectFinished(ledger.progress());
        send(pool, 1);

        ledger.audit(pool.shutdown(PATIENCE));

        assertThat(violations.list()).singleElement().asString().endsWith("did not wait for is 1, not 0");
    }

    @Test
    void findsAShardThatSubmitToAllReachedThoughItRefused() {
        Scenario scenario = Scenario.draw(1);
        Ledger ledger = new Ledger(scenario, violations);
        WorkerPool pool = start(scenario.shards(), frame -> ledger.handled(frame, new Message(32)));
        pool.submitToAll(message(0, Feeder.ALL_SHARDS));
        ledger.sentToAll(0, 0, 1);

        ledger.audit(pool.shutdown(PATIENCE));

        assertThat(violations.list()).singleElement().asString().contains("submitToAll");
    }

    @Test
    void passesAPipelineThatKeepsItsFrames() {
        auditPipeline(2, 0, 1);

        assertThat(violations.list()).isEmpty();
    }

    @Test
    void findsAFrameThatAPipelineLost() {
        auditPipeline(2, 1);

        assertFound("frame 0 was lost in the second pool");
    }

    @Test
    void findsASwapInAPipeline() {
        auditPipeline(2, 1, 0);

        assertFound("out of place");
    }

    private void auditPipeline(int sent, int... arriving) {
        PipelineLedger ledger = new PipelineLedger(sent, violations);
        WorkerPool first = start(1, frame -> ledger.mark(frame, Step.PASSED_ON));
        WorkerPool second = start(1, frame -> ledger.mark(frame, Step.HANDLED_SECOND));
        for (int serial = 0; serial < sent; serial++) {
            send(first, serial);
        }
        for (int serial : arriving) {
            send(second, serial);
        }
        ShutdownReport firstReport = first.shutdown(PATIENCE);
        ledger.audit(sent, firstReport, second.shutdown(PATIENCE));
    }

    private WorkerPool start(int workers, Consumer<Frame> handler) {
        return WorkerPool.builder()
                .workers(workers)
                .ringBytes(4096)
                .handlerFactory(context -> {
                    worker.complete(context);
                    return handler::accept;
                })
                .start();
    }

    private static void send(WorkerPool pool, int serial) {
        pool.submit(Feeder.FEED, Feeder.symbol(7), message(serial, 7));
    }

    private static byte[] message(int serial, int key) {
        return Arrays.copyOf(new Message(32).write(0, serial, key, 32, new SplittableRandom(serial)), 32);
    }

    private void assertFound(String text) {
        List<String> found = violations.list();
        assertThat(found).anyMatch(violation -> violation.contains(text));
    }
}
