package io.awp.stress;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.WorkerPool;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** One producer thread: it sends in every way that the API offers, and aborts, retires keys and dies as well. */
final class Feeder implements Runnable {
    static final int KEYS = 48;

    private static final String[] SYMBOLS =
            IntStream.range(0, KEYS).mapToObj(i -> "S" + i).toArray(String[]::new);
    private static final Duration SHORT_WAIT = Duration.ofNanos(200_000);

    private final Scenario scenario;
    private final int index;
    private final WorkerPool pool;
    private final Producer producer;
    private final Ledger ledger;
    private final SplittableRandom random;
    private final Message message;

    /** The keys that it may write to: in a single-producer mode, those of its own shards. */
    private final int[] keys;

    Feeder(Scenario scenario, int index, WorkerPool pool, Ledger ledger) {
        this.scenario = scenario;
        this.index = index;
        this.pool = pool;
        this.producer = pool.newProducer();
        this.ledger = ledger;
        this.random = new SplittableRandom(scenario.seed() + index + 1);
        this.message = new Message(scenario.maxPayload());
        this.keys = IntStream.range(0, KEYS)
                .filter(key -> scenario.mode().isMultiProducer() || key(key).shard() % scenario.producers() == index)
                .toArray();
    }

    static String symbol(int key) {
        return SYMBOLS[key];
    }

    private Key key(int key) {
        return pool.key("stress", SYMBOLS[key]);
    }

    @Override
    public void run() {
        for (int serial = 0; serial < scenario.frames(); serial++) {
            int number = keys[random.nextInt(keys.length)];
            Key key = key(number);
            try {
                if (random.nextInt(2_000) == 0) {
                    pool.retire(key);
                } else if (serial == scenario.frames() - 1 && random.nextBoolean()) {
                    // The thread ends with this claim open.
                    producer.claim(key, Message.MIN_LENGTH).putLong(0, -1);
                } else if (send(key, number, serial)) {
                    ledger.accepted(index, serial);
                }
            } catch (RejectedException e) {
                switch (e.reason()) {
                    case CLOSED -> {
                        return;
                    }
                    case INTERRUPTED -> Thread.interrupted();
                    case QUARANTINED -> LockSupport.parkNanos(SHORT_WAIT.toNanos());
                    case SHARD_FAILED -> serial += 100;
                    default -> throw e;
                }
            } catch (RetiredKeyException e) {
                if (!key.isRetired()) {
                    throw e;
                }
            }
        }
    }

    /** Returns whether the frame was accepted. */
    private boolean send(Key key, int number, int serial) {
        if (scenario.hasTasks() && random.nextInt(4) == 0) {
            pool.executor(key).execute(ledger.task(index, serial, taskFault()));
            return true;
        }
        int length = random.nextInt(Message.MIN_LENGTH, scenario.maxPayload() + 1);
        byte[] bytes = message.write(index, serial, number, length, random);
        switch (random.nextInt(8)) {
            case 0 -> pool.submit(key.feed(), key.symbol(), Arrays.copyOf(bytes, length));
            case 1 -> pool.submit(key, bytes, 0, length);
            case 2 -> pool.submit(key, ByteBuffer.wrap(bytes, 0, length));
            case 3 -> {
                return trySend(key, bytes, length);
            }
            default -> {
                return sendInPlace(key, bytes, length);
            }
        }
        return true;
    }

    private boolean trySend(Key key, byte[] bytes, int length) {
        return switch (random.nextInt(3)) {
            case 0 -> pool.trySubmit(key.feed(), key.symbol(), Arrays.copyOf(bytes, length));
            case 1 -> pool.trySubmit(key, bytes, 0, length);
            default -> pool.trySubmit(key, Arrays.copyOf(bytes, length), SHORT_WAIT);
        };
    }

    private Runnable taskFault() {
        if (random.nextInt(scenario.faultEvery()) != 0) {
            return () -> {};
        }
        SplittableRandom own = random.split();
        return () -> {
            if (own.nextBoolean()) {
                throw new FaultyHandler.PlannedError();
            }
            FaultyHandler.stall(own);
        };
    }

    private boolean sendInPlace(Key key, byte[] bytes, int length) {
        int claimed = random.nextBoolean() ? length : random.nextInt(length, scenario.maxPayload() + 1);
        try (Claim claim =
                random.nextInt(8) == 0 ? producer.tryClaim(key, claimed, SHORT_WAIT) : producer.claim(key, claimed)) {
            if (claim == null) {
                return false;
            }
            claim.putBytes(0, bytes, 0, length);
            if (random.nextInt(scenario.faultEvery()) == 0) {
                // Long enough for a restart or a shutdown to find the claim open.
                LockSupport.parkNanos(random.nextLong(3 * Scenario.STALL_THRESHOLD.toNanos()));
            }
            if (random.nextInt(16) == 0) {
                return false;
            }
            claim.commit(length);
            return true;
        }
    }
}
