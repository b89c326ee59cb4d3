package io.awp.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.Key;
import io.awp.WorkerPool;
import io.awp.stress.IsolationLedger.Entry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Feeds the books of an {@link Isolation} the faults that they are there to find. */
class KeyHistoryTest {
    private final Violations violations = new Violations();
    private final IsolationLedger ledger = new IsolationLedger(Isolation.draw(2), violations);
    private final WorkerPool pool =
            WorkerPool.builder().workers(1).handler(frame -> {}).startThreadless();
    private final Key key = pool.key(Gateway.ORDERED_FEED, "S0");
    private final KeyHistory history = ledger.history(key);
    private final Entry first = ledger.newFrame(key, 0);
    private final Entry second = ledger.newFrame(key, 0);

    @AfterEach
    void closePool() {
        pool.close();
    }

    @Test
    void passesCallsThatComeOnceAndInOrder() {
        first.call(() -> {});
        second.call(() -> {});

        assertThat(violations.list()).isEmpty();
    }

    @Test
    void findsAnOverlap() {
        first.call(() -> second.call(() -> {}));

        expect("overlaps");
    }

    @Test
    void findsASwap() {
        second.call(() -> {});
        first.call(() -> {});

        expect("was overtaken");
    }

    @Test
    void findsADuplicate() {
        first.call(() -> {});
        first.call(() -> {});

        expect("delivered twice");
    }

    @Test
    void findsAnInterrupt() {
        first.call(Thread.currentThread()::interrupt);

        expect("was interrupted");
    }

    @Test
    void findsALostHandler() {
        history.handlerMade(null);
        history.handlerMade(null);

        expect("lost its handler");
    }

    @Test
    void findsATimerThatOvertookAFrame() {
        first.accepted();
        long deadline = System.nanoTime() + 1;
        history.timerSet(0, deadline);
        history.timerFired(0, deadline);
        first.call(() -> {});

        expect("came after a timer");
    }

    @Test
    void waitsForATimerThatIsSet() {
        history.timerSet(0, 0);

        assertThat(ledger.restlessKeys()).containsExactly(history);
    }

    private void expect(String part) {
        assertThat(violations.list()).anyMatch(text -> text.contains(part));
    }
}
