package io.awp.stress;

import io.awp.Batch;
import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RejectedBatchException;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.WorkerPool;
import io.awp.stress.IsolationLedger.Entry;
import io.awp.stress.IsolationLedger.Lane;
import io.awp.stress.IsolationLedger.Task;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** One producer of an {@link Isolation}. All producers share all keys. */
final class IsolationFeeder implements Runnable {
    private static final String FEED_FOR_ALL = "halts";
    private static final int MAX_BATCH = 40;
    private static final long PAUSE_NANOS = 500_000;

    private final Isolation isolation;
    private final int index;
    private final WorkerPool pool;
    private final IsolationLedger ledger;
    private final SplittableRandom random;
    private volatile int steps;

    IsolationFeeder(Isolation isolation, int index, WorkerPool pool, IsolationLedger ledger, SplittableRandom random) {
        this.isolation = isolation;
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
            for (int step = 0; step < isolation.steps(); step++) {
                steps = step;
                try {
                    step(producer);
                } catch (RetiredKeyException e) {
                    // Another producer has retired the key, and the next step finds its successor.
                } catch (RejectedException e) {
                    if (e.reason() == RejectedException.Reason.CLOSED) {
                        return;
                    }
                    if (e.reason() != RejectedException.Reason.SHARD_FAILED) {
                        throw e;
                    }
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
            }
        }
    }

    private void step(Producer producer) {
        if (random.nextInt(isolation.rareEvery()) == 0) {
            pool.retire(anyKey());
        } else if (random.nextInt(isolation.rareEvery()) == 0) {
            sendToAll();
        } else if (random.nextInt(50) == 0) {
            // This spreads the frames over the stalls, however large the ring is.
            LockSupport.parkNanos(PAUSE_NANOS);
        } else if (random.nextInt(10) == 0) {
            sendTask(anyKey());
        } else if (random.nextInt(16) == 0) {
            sendBatch(producer);
        } else {
            Entry entry = ledger.newFrame(anyKey(), index);
            byte[] payload = IsolationLedger.payload(entry.id);
            if (random.nextBoolean()) {
                pool.submit(entry.key, payload, 0, payload.length, entry.id);
            } else if (!fill(producer.claim(entry.key, Gateway.MAX_PAYLOAD), entry)) {
                return;
            }
            entry.accepted();
        }
    }

    private Key anyKey() {
        String feed = random.nextInt(3) == 0 ? Gateway.CONFLATED_FEED : Gateway.ORDERED_FEED;
        return pool.key(feed, "S" + random.nextInt(isolation.symbols()));
    }

    /** Commits the entry's frame or, now and then, aborts the claim. Returns whether it committed. */
    private boolean fill(Claim claim, Entry entry) {
        try (claim) {
            byte[] payload = IsolationLedger.payload(entry.id);
            claim.putBytes(0, payload, 0, payload.length).flags(entry.id);
            if (random.nextInt(10) == 0) {
                return false;
            }
            claim.commit(payload.length);
            return true;
        }
    }

    /** A round sends fewer urgent tasks than may wait on one shard. */
    private void sendTask(Key key) {
        SplittableRandom own = random.split();
        Lane lane = random.nextInt(3) == 0 ? Lane.URGENT : Lane.RING;
        Task task =
                ledger.newTask(key, index, lane, () -> StatefulHandler.maybeMisbehave(own, isolation.faultEvery() / 2));
        if (lane == Lane.URGENT) {
            pool.executor(key).executeUrgently(task);
        } else {
            pool.executor(key).execute(task);
        }
        task.entry().accepted();
    }

    private void sendBatch(Producer producer) {
        List<Entry> written = new ArrayList<>();
        try (Batch batch = producer.batch()) {
            for (int left = random.nextInt(MAX_BATCH); left > 0; left--) {
                Entry entry = ledger.newFrame(anyKey(), index);
                byte[] payload = IsolationLedger.payload(entry.id);
                if (random.nextBoolean()) {
                    batch.submit(entry.key, payload, 0, payload.length, entry.id);
                } else if (!fill(batch.claim(entry.key, Gateway.MAX_PAYLOAD), entry)) {
                    continue;
                }
                written.add(entry);
            }
        } catch (RejectedBatchException e) {
            e.frames().forEach(frame -> written.removeIf(entry -> entry.id == frame.flags()));
        }
        written.forEach(Entry::accepted);
    }

    private void sendToAll() {
        List<Key> keys = IntStream.range(0, pool.shardCount())
                .mapToObj(shard -> pool.keyForShard(shard, FEED_FOR_ALL, ""))
                .toList();
        List<Entry> copies = ledger.newFrameForAll(keys, index);
        int id = copies.get(0).id;
        BitSet missed = new BitSet();
        pool.trySubmitToAll(FEED_FOR_ALL, "", IsolationLedger.payload(id), id, missed);
        copies.stream().filter(copy -> !missed.get(copy.key.shard())).forEach(Entry::accepted);
    }
}
