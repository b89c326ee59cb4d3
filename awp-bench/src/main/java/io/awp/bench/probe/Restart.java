package io.awp.bench.probe;

import io.awp.Claim;
import io.awp.Frame;
import io.awp.Key;
import io.awp.KeyHandler;
import io.awp.Producer;
import io.awp.Stateful;
import io.awp.WorkerPool;
import io.awp.bench.turn.Job;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;

/**
 * A run of a resuming pool with one worker, which ends with a halt, and its restart. The frames have 64 bytes.
 *
 * @param tail how many of the frames follow the last snapshot. If that is all of them, the run takes no snapshot
 */
public record Restart(File directory, long frames, long tail) implements Serializable {
    public static final int KEYS = 10_000;

    private static final int WORDS = 8;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** How fast a run went, and the size of the files that it left. */
    public record Run(double framesPerSecond, long bytes) implements Serializable {}

    /** Makes the run. */
    public record Live(Restart restart) implements Job<Run> {
        @Override
        public Run run() {
            return restart.live();
        }
    }

    /** How long a start took in all, and from its first handler on. */
    public record Start(double seconds, double secondsWithHandlers) implements Serializable {}

    /** Times the next start. It halts too, and so leaves as much to replay as it found. */
    public record Resume(Restart restart) implements Job<Start> {
        @Override
        public Start run() {
            return restart.resume();
        }
    }

    private Run live() {
        WorkerPool pool = start(new ArrayList<>());
        Traffic traffic = Traffic.of(WORDS * Long.BYTES, KEYS, Workload.FEED);
        Key[] keys = traffic.keys().stream()
                .map(labels -> pool.key(labels.feed(), labels.symbol()))
                .toArray(Key[]::new);
        long began = System.nanoTime();
        if (tail < frames) {
            send(pool, keys, 0, frames - tail);
            // Otherwise a restart's time would mostly show how long after a snapshot the run happened to end.
            pool.snapshot();
        }
        send(pool, keys, frames - tail, frames);
        double seconds = (System.nanoTime() - began) / 1e9;
        pool.halt(PATIENCE);
        return new Run(frames / seconds, FileUtils.sizeOfDirectory(directory));
    }

    private static void send(WorkerPool pool, Key[] keys, long from, long to) {
        try (Producer producer = pool.newProducer()) {
            for (long n = from; n < to; n++) {
                send(producer, keys[(int) (n % KEYS)], n);
            }
        }
        if (!pool.awaitHandled(PATIENCE)) {
            throw new IllegalStateException("the pool has not handled its frames");
        }
    }

    private static void send(Producer producer, Key key, long stamp) {
        try (Claim claim = producer.claim(key, WORDS * Long.BYTES)) {
            for (int w = 0; w < WORDS; w++) {
                claim.putLong(w * Long.BYTES, stamp + w);
            }
            claim.commit();
        }
    }

    private Start resume() {
        List<Account> accounts = new ArrayList<>();
        long began = System.nanoTime();
        WorkerPool pool = start(accounts);
        long ended = System.nanoTime();
        pool.halt(PATIENCE);
        long replayed = accounts.stream().mapToLong(account -> account.calls).sum();
        long sum = accounts.stream().mapToLong(account -> account.sum).sum();
        long expected = frames * Words.sum(0, WORDS) + WORDS * (frames * (frames - 1) / 2);
        if (replayed != tail || sum != expected) {
            throw new IllegalStateException("the restart replayed " + replayed + " frames to a checksum of " + sum
                    + ", not " + tail + " to " + expected);
        }
        return new Start((ended - began) / 1e9, (ended - accounts.get(0).madeNanos) / 1e9);
    }

    private WorkerPool start(List<Account> accounts) {
        WorkerPool.Builder builder = WorkerPool.builder()
                .workers(1)
                .resumeFrom(directory.toPath())
                .handlerPerKey(key -> {
                    Account account = new Account();
                    accounts.add(account);
                    return account;
                });
        return (tail < frames ? builder : builder.snapshotEvery(SnapshotHold.NEVER)).start();
    }

    private static final class Account implements KeyHandler, Stateful {
        final long madeNanos = System.nanoTime();
        long sum;

        /** In this process. It is no part of the state. */
        long calls;

        @Override
        public void onFrame(Frame frame) {
            calls++;
            for (int w = 0; w < WORDS; w++) {
                sum += frame.getLong(w * Long.BYTES);
            }
        }

        @Override
        public void save(DataOutput out) throws IOException {
            out.writeLong(sum);
        }

        @Override
        public void restore(DataInput in) throws IOException {
            sum = in.readLong();
        }
    }
}
