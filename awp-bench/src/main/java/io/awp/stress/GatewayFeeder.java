package io.awp.stress;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.WorkerPool;
import io.awp.stress.GatewayLedger.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** One producer of a {@link Gateway}. All producers share all keys. */
final class GatewayFeeder implements Runnable {
    private final Gateway gateway;
    private final int index;
    private final WorkerPool pool;
    private final GatewayLedger ledger;
    private final SplittableRandom random;
    private volatile int steps;

    GatewayFeeder(Gateway gateway, int index, WorkerPool pool, GatewayLedger ledger, SplittableRandom random) {
        this.gateway = gateway;
        this.index = index;
        this.pool = pool;
        this.ledger = ledger;
        this.random = random;
    }

    int steps() {
        return steps;
    }

    @Override
    public void run() {
        try (Producer producer = pool.newProducer()) {
            for (int step = 0; step < gateway.steps(); step++) {
                steps = step;
                try {
                    step(producer);
                } catch (RetiredKeyException e) {
                    // Another producer has retired the key, and the next step finds its successor.
                } catch (RejectedException e) {
                    if (e.reason() == RejectedException.Reason.CLOSED) {
                        return;
                    }
                    Thread.yield();
                }
            }
        }
    }

    private void step(Producer producer) {
        String feed = random.nextInt(3) == 0 ? Gateway.ORDERED_FEED : Gateway.CONFLATED_FEED;
        Key key = pool.key(feed, "S" + random.nextInt(gateway.symbols()));
        if (random.nextInt(gateway.retireEvery()) == 0) {
            pool.retire(key);
        } else if (random.nextInt(25) == 0) {
            sendUrgentTask(key);
        } else if (random.nextInt(3) == 0) {
            Entry entry = ledger.newFrame(key, index, null);
            byte[] payload = entry.payload();
            pool.submit(key, payload, 0, payload.length, entry.id);
            ledger.accepted(entry);
        } else if (KeyBook.isConflated(key)) {
            fill(producer.claim(key, Gateway.MAX_PAYLOAD), key, 1);
        } else {
            int frames = random.nextInt(1, Gateway.MAX_UNIT + 1);
            fill(producer.claimUnit(key, frames, Gateway.MAX_PAYLOAD), key, random.nextInt(1, frames + 1));
        }
    }

    /** Writes frames to a claim, and then commits it or, now and then, aborts it. */
    private void fill(Claim claim, Key key, int frames) {
        try (claim) {
            List<Entry> written = new ArrayList<>();
            Entry entry = null;
            int length = 0;
            for (int i = 0; i < frames; i++) {
                if (i > 0) {
                    claim.next(length);
                }
                entry = ledger.newFrame(key, index, entry);
                written.add(entry);
                byte[] payload = entry.payload();
                length = payload.length;
                claim.putBytes(0, payload, 0, length).flags(entry.id);
                if (random.nextInt(64) == 0) {
                    Thread.yield();
                }
            }
            if (random.nextInt(10) != 0) {
                claim.commit(length);
                written.forEach(ledger::accepted);
            }
        }
    }

    /** A round sends fewer of these than may wait on one shard. */
    private void sendUrgentTask(Key key) {
        SplittableRandom own = random.split();
        int faultEvery = Math.max(20, gateway.faultEvery() / 10);
        GatewayLedger.Task task =
                ledger.newTask(key, index, () -> TimedHandler.maybeMisbehave(own, faultEvery, ledger.book(key)));
        pool.executor(key).executeUrgently(task);
        ledger.accepted(task.entry());
    }
}
