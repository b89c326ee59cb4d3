package io.awp.stress;

import io.awp.WorkerPool;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** A thread that sends nothing. It moves workers, waits for frames and asks for room, right through the shutdown. */
final class Bystander implements Runnable {
    private static final long PAUSE_NANOS = 1_000_000;

    private final Scenario scenario;
    private final WorkerPool pool;
    private final Books books;
    private final SplittableRandom random;
    private volatile boolean stopped;

    Bystander(Scenario scenario, WorkerPool pool, Books books, SplittableRandom random) {
        this.scenario = scenario;
        this.pool = pool;
        this.books = books;
        this.random = random;
    }

    @Override
    public void run() {
        while (!stopped) {
            act();
            LockSupport.parkNanos(random.nextLong(PAUSE_NANOS));
        }
        // The pool has stopped, and must still give true answers.
        awaitHandled();
        askForRoom();
    }

    void stop() {
        stopped = true;
    }

    private void act() {
        if (scenario.hasMoves()) {
            for (int moves = random.nextInt(4); moves > 0; moves--) {
                pool.moveWorker(random.nextInt(scenario.workers()), random.nextInt(scenario.threads()));
            }
        }
        if (random.nextBoolean()) {
            askForRoom();
        } else {
            awaitHandled();
        }
    }

    private void askForRoom() {
        pool.onRoom(
                pool.keyForShard(random.nextInt(scenario.shards())),
                random.nextInt(pool.maxPayloadBytes() + 1),
                books.room().callback(() -> {}));
    }

    private void awaitHandled() {
        int[] sent = books.ledger().progress();
        if (pool.awaitHandled(Duration.ofMillis(random.nextInt(8) == 0 ? 20 : random.nextInt(3)))) {
            books.ledger().expectFinished(sent);
        }
    }
}
