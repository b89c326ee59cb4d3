package io.awp.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.WorkerPool;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The stress run is only as good as its books, so these feed them a pool's worth of known faults. */
class LedgerTest {
    private final Scenario scenario = Scenario.draw(1);
    private final Violations violations = new Violations();
    private final Ledger ledger = new Ledger(scenario, violations);

    @Test
    void passesFramesThatArriveOnceAndInOrder() {
        assertThat(audit(3, message(0), message(1), message(2))).isEmpty();
    }

    @Test
    void findsALostFrame() {
        assertThat(audit(3, message(0), message(2))).anyMatch(text -> text.contains("lost is 1"));
    }

    @Test
    void findsADuplicate() {
        assertThat(audit(2, message(0), message(1), message(1))).anyMatch(text -> text.contains("twice"));
    }

    @Test
    void findsAFrameThatWasNotAccepted() {
        assertThat(audit(1, message(0), message(1))).anyMatch(text -> text.contains("impossible fate is 1"));
    }

    @Test
    void findsASwap() {
        assertThat(audit(2, message(1), message(0))).anyMatch(text -> text.contains("out of place"));
    }

    @Test
    void findsAFlippedBit() {
        byte[] corrupt = message(0);
        corrupt[30] ^= 4;

        assertThat(audit(1, corrupt)).anyMatch(text -> text.contains("corrupt"));
    }

    private static byte[] message(int serial) {
        return new Message(32).write(0, serial, 7, 32, new SplittableRandom(serial));
    }

    private List<String> audit(int accepted, byte[]... delivered) {
        WorkerPool pool = WorkerPool.builder()
                .workers(scenario.shards())
                .handler(frame -> ledger.handled(frame, new Message(32)))
                .start();
        for (byte[] message : delivered) {
            pool.submit(pool.key("stress", Feeder.symbol(7)), message, 0, 32);
        }
        for (int serial = 0; serial < accepted; serial++) {
            ledger.accepted(0, serial);
        }
        ledger.audit(pool.shutdown(Duration.ofMinutes(1)));
        return violations.list();
    }
}
