package io.awp.examples.demo;

import io.awp.Claim;
import io.awp.Key;
import io.awp.PoolMetrics;
import io.awp.Producer;
import io.awp.WorkerPool;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The feed thread's side of a run: it writes a source's messages into a pool, and keeps its own record of them. */
final class Sender {
    private static final int FRAMES_PER_CLOCK_READ = 256;
    private static final int STEPS = 20;

    private final WorkerPool pool;
    private final Source source;
    private final Pacer pacer;
    private final PoolOptions options;
    private final Ledger ledger = new Ledger();
    private final long[] foundFull;
    private final Histogram lateness = Latencies.newHistogram();
    private long warmupLeft;
    private long startNanos;
    private @Nullable Tape tape;
    private long sentFromTape;
    private @Nullable PoolMetrics atStart;

    Sender(WorkerPool pool, Source source, Pacer pacer, PoolOptions options) {
        this.options = options;
        this.pool = pool;
        this.source = source;
        this.pacer = pacer;
        this.foundFull = new long[pool.shardCount()];
    }

    /** Sends the first message, if the caller has read it already, and then the rest of the source. */
    void sendAll(@Nullable Message first, long warmupFrames) {
        warmupLeft = warmupFrames;
        try (Producer producer = pool.newProducer()) {
            Message message = first != null ? first : source.next();
            atStart = pool.metrics();
            startNanos = System.nanoTime();
            for (; message != null; message = source.next()) {
                send(producer, message);
            }
        }
    }

    /** Sends a tape at the pacer's rate: untimed until the JVM has settled, and then so many frames that are timed. */
    void pace(Tape played, Settling settling, long timedFrames) {
        long step = Math.max(1, timedFrames / STEPS);
        try (Producer producer = pool.newProducer()) {
            atStart = pool.metrics();
            startNanos = System.nanoTime();
            do {
                warmupLeft = step;
                sendNext(producer, played, step);
            } while (!settling.isOver());
            sendNext(producer, played, timedFrames);
        }
    }

    private void sendNext(Producer producer, Tape played, long frames) {
        for (long i = 0; i < frames; i++) {
            send(producer, played.next());
        }
    }

    /** Does nothing but submit for some time: the keys are looked up before, and the ledger is completed after. */
    void saturate(Tape played, Duration time) {
        tape = played;
        Key[] keys = new Key[Tape.FRAMES];
        byte[][] payloads = new byte[Tape.FRAMES][];
        Arrays.setAll(keys, i -> keyOf(played.at(i).labels()));
        Arrays.setAll(payloads, i -> played.at(i).payload().array());
        atStart = pool.metrics();
        startNanos = System.nanoTime();
        do {
            submitBatch(keys, payloads, (int) (sentFromTape % Tape.FRAMES));
            sentFromTape += FRAMES_PER_CLOCK_READ;
        } while (System.nanoTime() - startNanos < time.toNanos());
    }

    private void submitBatch(Key[] keys, byte[][] payloads, int first) {
        for (int i = first; i < first + FRAMES_PER_CLOCK_READ; i++) {
            pool.submit(keys[i], payloads[i], 0, payloads[i].length, Latencies.UNTIMED_FLAGS);
        }
    }

    /** Enters what {@link #saturate} has sent, once the clock has stopped. */
    void completeLedger() {
        Tape played = tape;
        if (played == null) {
            return;
        }
        Tally[] tallies = new Tally[(int) Math.min(Tape.FRAMES, sentFromTape)];
        Arrays.setAll(tallies, i -> ledger.of(played.at(i).labels()));
        for (long number = 0; number < sentFromTape; number++) {
            byte[] payload = played.at(number).payload().array();
            tallies[(int) (number % Tape.FRAMES)].add(payload, 0, payload.length);
        }
    }

    private void send(Producer producer, Message message) {
        ByteBuffer payload = message.payload();
        int offset = payload.arrayOffset() + payload.position();
        int length = payload.remaining();
        if (length > pool.maxPayloadBytes()) {
            throw tooLarge(length);
        }
        Key key = keyOf(message.labels());
        ledger.of(message.labels()).add(payload.array(), offset, length);

        int flags = flagsFor(pacer.await(message, source));
        try (Claim claim = claim(producer, key, length)) {
            claim.flags(flags);
            claim.putBytes(0, payload.array(), offset, length);
            claim.commit();
        }
    }

    private int flagsFor(long lateNanos) {
        if (warmupLeft > 0) {
            warmupLeft--;
            return Latencies.UNTIMED_FLAGS;
        }
        Latencies.record(lateness, lateNanos);
        return Latencies.flagsForLateness(lateNanos);
    }

    /** A blocking claim alone would do; trying first is only to count the waits. */
    private Claim claim(Producer producer, Key key, int length) {
        Claim claim = producer.tryClaim(key, length);
        if (claim != null) {
            return claim;
        }
        foundFull[key.shard()]++;
        return producer.claim(key, length);
    }

    private Key keyOf(Labels labels) {
        try {
            return pool.key(labels.feed(), labels.symbol());
        } catch (IllegalArgumentException e) {
            String problem = options.routes(labels.feed())
                    ? e.getMessage() + "; check --feed and --symbol"
                    : "the feed " + Text.quote(labels.feed()) + " is not one of --router-feeds";
            throw new BadInputException(source.position() + ": " + problem, e);
        } catch (IllegalStateException e) {
            throw new BadInputException(
                    source.position() + ": over " + Units.count(PoolOptions.MAX_KEYS, "key")
                            + "; does --feed or --symbol point to an id or a price, as in " + labels + "?",
                    e);
        }
    }

    private BadInputException tooLarge(int length) {
        long ringKib = Long.highestOneBit(4L * length - 1) * 2 / 1024;
        return new BadInputException(source.position() + ": the payload of " + Units.count(length, "byte")
                + " is over the limit of " + Units.count(pool.maxPayloadBytes())
                + ", a quarter of the ring; use --ring-bytes " + ringKib + "k or more");
    }

    Ledger ledger() {
        return ledger;
    }

    /** Returns how far behind its schedule each frame was sent. */
    Histogram lateness() {
        return lateness;
    }

    /** Returns when the first message had been read. */
    long startNanos() {
        return startNanos;
    }

    /** Returns the pool's metrics from just before the first frame. */
    PoolMetrics metricsAtStart() {
        return Objects.requireNonNull(atStart);
    }

    /** Returns how many frames had to wait for room in a shard's ring. */
    long foundFull(int shard) {
        return foundFull[shard];
    }
}
