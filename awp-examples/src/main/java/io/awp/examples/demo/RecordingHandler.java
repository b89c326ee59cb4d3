package io.awp.examples.demo;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import java.util.HashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** One worker's handler: it records each frame's latency and bytes. Read its records after the pool has stopped. */
final class RecordingHandler implements FrameHandler {
    private final Ledger ledger = new Ledger();
    private final Map<Key, Tally> tallies = new HashMap<>();
    private final Histogram latency = Latencies.newHistogram();
    private final int workNanos;
    private byte[] copy = new byte[1024];

    RecordingHandler(int workNanos) {
        this.workNanos = workNanos;
    }

    @Override
    public void onFrame(Frame frame) {
        // Reading the clock would cost more than all the rest.
        long now = workNanos == 0 && frame.flags() == Latencies.UNTIMED_FLAGS ? 0 : System.nanoTime();
        Latencies.recordArrival(latency, frame, now);

        // The bytes are read last, which gives a ring that frees them too early the most time to show it.
        while (workNanos > 0 && System.nanoTime() - now < workNanos) {
            Thread.onSpinWait();
        }
        int length = frame.length();
        if (length > copy.length) {
            copy = new byte[2 * length];
        }
        frame.getBytes(0, copy, 0, length);
        tallyOf(frame.key()).add(copy, 0, length);
    }

    private Tally tallyOf(Key key) {
        Tally tally = tallies.get(key);
        if (tally == null) {
            tally = ledger.of(new Labels(key.feed(), key.symbol()));
            tallies.put(key, tally);
        }
        return tally;
    }

    Ledger ledger() {
        return ledger;
    }

    Histogram latency() {
        return latency;
    }
}
