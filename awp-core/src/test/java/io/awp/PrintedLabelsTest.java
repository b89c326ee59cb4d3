package io.awp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Labels come off the wire, so wherever the library prints one, it must not break the line or drive a terminal. */
class PrintedLabelsTest {
    private static final String FEED = "feed\nFORGED";
    private static final String SYMBOL = "BTC\r\nFORGED\033[2J" + (char) 0x2028 + (char) 0x202e;

    @Test
    void aKeyKeepsItsLabelsAndPrintsThemEscaped() {
        List<String> frames = new ArrayList<>();
        try (ThreadlessPool pool =
                Pools.tiny(frame -> frames.add(frame.toString())).startThreadless()) {
            Key key = pool.key(FEED, SYMBOL);
            pool.submit(key, Payloads.of(0));
            pool.drain();

            assertThat(key.feed()).isEqualTo(FEED);
            assertThat(key.symbol()).isEqualTo(SYMBOL);
            assertEscaped(key, pool.executor(key), frames.get(0));
        }
    }

    @Test
    void eventsDumpsAndReportsOfAStall() {
        var events = new EventLog();
        try (var gate = new Gate(frame -> {})) {
            WorkerPool pool = Pools.tiny(gate)
                    .stallThreshold(Duration.ofMillis(20))
                    .stallPolicy(StallPolicy.REPORT)
                    .listener(events)
                    .start();
            pool.submit(FEED, SYMBOL, Payloads.of(0));
            gate.awaitArrivals(1);
            Await.until(
                    "the handler's stall is reported",
                    () -> events.all(PoolEvent.Kind.STALL).stream()
                            .anyMatch(event ->
                                    event.call().flatMap(RunningCall::key).isPresent()));
            List<PoolEvent> stalls = events.all(PoolEvent.Kind.STALL);
            PoolEvent stall = stalls.get(stalls.size() - 1);
            String dump = pool.dump();
            ShutdownReport report = pool.shutdown(Duration.ZERO);

            assertEscaped(stall, stall.call().orElseThrow(), report);
            assertEscaped(report.shards().get(0).unprocessedFrames().get(0));
            assertHarmless(dump);
        }
    }

    @Test
    void tablesOfHotKeys() {
        try (ThreadlessPool pool =
                Pools.tiny(frame -> {}).timing(Timing.EVERY_FRAME).startThreadless()) {
            for (int id = 0; id < 100; id++) {
                pool.submit(FEED, SYMBOL, Payloads.of(id));
                pool.drain();
            }

            assertEscaped(pool.metrics(), pool.dump());
        }
    }

    @Test
    void exceptions() {
        try (ThreadlessPool pool = Pools.tiny(frame -> {}).maxKeys(1).startThreadless();
                ThreadlessPool other = Pools.tiny(frame -> {})
                        .router((feed, symbol, shards) -> 7)
                        .startThreadless()) {
            Key key = pool.key(FEED, SYMBOL);

            assertThrowsEscaped(() -> pool.key(SYMBOL, FEED));
            assertThrowsEscaped(() -> pool.key(FEED, SYMBOL.repeat(50)));
            assertThrowsEscaped(() -> other.key(FEED, SYMBOL));
            assertThrowsEscaped(() -> other.submit(key, Payloads.of(0)));
            pool.retire(key);
            assertThrowsEscaped(() -> pool.submit(key, Payloads.of(1)));
        }
    }

    @Test
    void theDefaultErrorHandlersLog() throws Exception {
        assertEscaped(ForkedJvm.of(FailingHandler.class).run());
    }

    static final class FailingHandler {
        public static void main(String[] args) {
            try (WorkerPool pool = Pools.tiny(frame -> {
                        throw new IllegalStateException("a bad frame");
                    })
                    .start()) {
                pool.submit(FEED, SYMBOL, Payloads.of(0));
            }
        }
    }

    private static void assertThrowsEscaped(ThrowingCallable call) {
        assertEscaped(catchThrowable(call));
    }

    private static void assertEscaped(Object... printed) {
        for (Object each : printed) {
            assertThat(String.valueOf(each)).contains("BTC\\u000d\\u000aFORGED\\u001b[2J\\u2028\\u202e");
            assertHarmless(String.valueOf(each));
        }
    }

    private static void assertHarmless(String text) {
        assertThat(text).doesNotContain("\nFORGED", "\033").doesNotContainPattern("[\\x{2028}\\x{202e}]");
    }
}
