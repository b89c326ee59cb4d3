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
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * One producer: it sends in every way that the API offers, and aborts and retires keys as well. Now and then its thread
 * {@linkplain HandOver hands over} to a new one.
 */
final class Feeder implements Runnable {
    static final String FEED = "stress";
    static final int KEYS = 48;

    /** The key number of a frame that goes to every shard. */
    static final int ALL_SHARDS = KEYS;

    private static final String[] SYMBOLS =
            IntStream.range(0, KEYS).mapToObj(i -> "S" + i).toArray(String[]::new);
    private static final Duration SHORT_WAIT = Duration.ofNanos(200_000);

    private final Scenario scenario;
    private final int index;
    private final WorkerPool pool;
    private final Books books;
    private final ThreadSet threads;
    private final SplittableRandom random;
    private final Message message;

    /** The keys that it may write to: in a single-producer mode, those of its own shards. */
    private final int[] keys;

    private Producer producer;
    private int serial;

    Feeder(Scenario scenario, int index, WorkerPool pool, Books books, ThreadSet threads) {
        this.scenario = scenario;
        this.index = index;
        this.pool = pool;
        this.producer = pool.newProducer();
        this.books = books;
        this.threads = threads;
        this.random = new SplittableRandom(scenario.seed() + index + 1);
        this.message = new Message(scenario.maxPayload());
        this.keys = IntStream.range(0, KEYS)
                .filter(key -> scenario.mode().isMultiProducer() || key(key).shard() % scenario.producers() == index)
                .toArray();
    }

    static String symbol(int key) {
        return key == ALL_SHARDS ? "" : SYMBOLS[key];
    }

    private Key key(int key) {
        return pool.key(FEED, SYMBOLS[key]);
    }

    @Override
    public void run() {
        for (; serial < scenario.frames(); serial++) {
            int number = keys[random.nextInt(keys.length)];
            Key key = key(number);
            try {
                if (random.nextInt(scenario.retireEvery()) == 0) {
                    retire(key);
                } else if (serial == scenario.frames() - 1 && random.nextBoolean()) {
                    // The thread ends with this claim open.
                    producer.claim(key, Message.MIN_LENGTH).putLong(0, -1);
                } else if (random.nextInt(200) == 0 && maySendToAll()) {
                    sendToAll();
                } else if (send(key, number)) {
                    books.ledger().accepted(index, serial);
                    if (random.nextInt(scenario.handOverEvery()) == 0) {
                        handOver(key.shard());
                        return;
                    }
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

    private void retire(Key key) {
        if (pool.retire(key)) {
            books.retirements().retired(key);
        }
    }

    /** Passes this feeder to a new thread. The calling one must not touch it again. */
    private void handOver(int ownShard) {
        HandOver handOver = new HandOver(pool, producer, ownShard, random, books.violations());
        producer = pool.newProducer();
        serial++;
        threads.start(() -> {
            handOver.take(producer, !scenario.mode().isMultiProducer());
            run();
        });
        handOver.give();
    }

    private boolean maySendToAll() {
        return (scenario.mode().isMultiProducer() || scenario.producers() == 1)
                && serial + scenario.shards() <= scenario.frames();
    }

    /** Takes a serial for each shard. */
    private void sendToAll() {
        int first = serial;
        serial += scenario.shards() - 1;
        int length = random.nextInt(Message.MIN_LENGTH, scenario.maxPayload() + 1);
        try {
            pool.submitToAll(Arrays.copyOf(message.write(index, first, ALL_SHARDS, length, random), length));
            books.ledger().sentToAll(index, first, 0);
        } catch (RejectedException e) {
            books.ledger().sentToAll(index, first, 1 + e.getSuppressed().length);
            throw e;
        }
    }

    /** Returns whether the frame was accepted. */
    private boolean send(Key key, int number) {
        if (scenario.hasTasks() && random.nextInt(4) == 0) {
            pool.executor(key).execute(books.ledger().task(index, serial, taskFault()));
            return true;
        }
        int length = random.nextInt(Message.MIN_LENGTH, scenario.maxPayload() + 1);
        byte[] bytes = message.write(index, serial, number, length, random);
        switch (random.nextInt(8)) {
            case 0 -> pool.submit(key.feed(), key.symbol(), Arrays.copyOf(bytes, length));
            case 1 -> pool.submit(key, bytes, 0, length);
            case 2 -> pool.submit(key, ByteBuffer.wrap(bytes, 0, length));
            case 3 -> {
                return trySend(key, bytes, length) || (random.nextBoolean() && sendOnRoom(key, bytes, length));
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

    /** Does as an event loop would after a refusal. */
    private boolean sendOnRoom(Key key, byte[] bytes, int length) {
        CountDownLatch room = new CountDownLatch(1);
        pool.onRoom(key, length, books.room().callback(room::countDown));
        if (!Waits.uninterruptibly(room)) {
            books.violations().add("a producer waited in vain for a room callback on shard " + key.shard());
            return false;
        }
        boolean accepted = pool.trySubmit(key, bytes, 0, length);
        if (!accepted && !scenario.mode().isMultiProducer()) {
            books.violations().add("the only producer of shard " + key.shard() + " found no room after its callback");
        }
        return accepted;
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
