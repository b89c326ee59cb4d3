package io.awp.examples;

import io.awp.Claim;
import io.awp.Frame;
import io.awp.Key;
import io.awp.KeyHandler;
import io.awp.Producer;
import io.awp.WorkerPool;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The README's example: a handler for each key, one frame copied in, and one written in place. */
public final class QuickStart {
    private QuickStart() {}

    public static void main(String[] args) {
        // README begin
        class Ticker implements KeyHandler {
            long high; // one key's calls never overlap, so this needs no lock

            @Override
            public void onFrame(Frame frame) {
                high = Math.max(high, frame.getLong(0));
                System.out.println(frame.key().symbol() + " high " + high);
            }
        }
        byte[] bytes = ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(64_000)
                .array();

        try (WorkerPool pool = WorkerPool.builder()
                .workers(2)
                .handlerPerKey(context -> new Ticker()) // a stuck call holds up only its key
                .start()) {

            pool.submit("trades", "BTCUSDT", bytes); // copies; blocks while the ring is full

            Key eth = pool.key("trades", "ETHUSDT"); // hashed and routed once
            Producer producer = pool.newProducer(); // one per feed thread
            try (Claim claim = producer.claim(eth, 16)) { // writes in place, off the heap
                claim.putLong(0, 3_100).putLong(8, 5); // price and quantity
                claim.commit(); // leaving without it aborts
            }
        } // drains, then stops
        // README end
    }
}
