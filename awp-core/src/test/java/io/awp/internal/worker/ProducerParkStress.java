package io.awp.internal.worker;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.internal.ring.RingReader;
import io.awp.internal.shard.Gate;
import io.awp.internal.shard.ShardRig;
import io.awp.testing.StartLine;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * A producer's park against a worker's wake: a producer that blocks on a full ring gets the room that is freed. The
 * producer really parks. The result is whether it came back unaided.
 */
public class ProducerParkStress {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long STEP_NANOS = 20;
    private static final long MAX_DELAY_NANOS = 100_000;

    /** How long a producer spins before it queues, learnt from sample to sample. */
    private static final AtomicLong DELAY_NANOS = new AtomicLong(5_000);

    final WorkerRig rig = new WorkerRig();
    final WorkLoop loop = rig.newLoop();
    private volatile Thread producer;
    private volatile boolean submitted;

    ProducerParkStress() {
        for (int i = 0; i < ShardRig.FRAMES; i++) {
            rig.producers.submit();
        }
        RingReader reader = rig.seat.reader;
        reader.take(reader.peek());
        reader.finish();
    }

    final void submit() {
        producer = Thread.currentThread();
        rig.producers.submit();
        submitted = true;
    }

    /** Returns at about the moment when the producer queues. */
    final void awaitQueueing() {
        while (producer == null) {
            Thread.onSpinWait();
        }
        long delay = DELAY_NANOS.get();
        long began = System.nanoTime();
        while (System.nanoTime() - began < delay) {
            Thread.onSpinWait();
        }
        long step = rig.shard.gate().has(Gate.WAITERS) ? -STEP_NANOS : STEP_NANOS;
        DELAY_NANOS.setPlain(Math.min(delay + step, MAX_DELAY_NANOS));
    }

    /** Returns false, and wakes the producer, if it is found parked once the patience has run out. */
    final boolean comesBack(long patienceNanos) {
        long began = System.nanoTime();
        while (!submitted) {
            if (System.nanoTime() - began >= patienceNanos && producer.getState() == Thread.State.WAITING) {
                rig.shard.wakeProducer();
                return false;
            }
            Thread.yield();
        }
        return true;
    }

    /** A blocking submit, against the release in the worker's loop. */
    @JCStressTest
    @Outcome(id = "true", expect = ACCEPTABLE, desc = "The producer got the room.")
    @Outcome(expect = FORBIDDEN, desc = "The producer sleeps though there is room.")
    @State
    public static class Real extends ProducerParkStress {
        /** After one lost wake-up the test has failed, and waiting out more would only make it time out. */
        private static final AtomicLong PATIENCE_LEFT = new AtomicLong(PATIENCE_NANOS);

        @Actor
        public void producer() {
            submit();
        }

        @Actor
        public void worker(Z_Result r) {
            awaitQueueing();
            loop.batches.release();
            r.r1 = comesBack(PATIENCE_LEFT.get());
            if (!r.r1) {
                PATIENCE_LEFT.set(TimeUnit.MILLISECONDS.toNanos(10));
            }
        }
    }

    /** Looks for waiters before it publishes the head. Any hardware can show that. */
    @JCStressTest
    @Outcome(id = "true", expect = ACCEPTABLE, desc = "The producer got the room.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The producer sleeps though there is room.")
    @State
    public static class Weakened extends ProducerParkStress {
        @Actor
        public void producer() {
            submit();
        }

        @Actor
        public void worker(Z_Result r) {
            awaitQueueing();
            boolean waiters = rig.shard.gate().has(Gate.WAITERS);
            StartLine.stagger();
            rig.seat.reader.release();
            if (waiters) {
                rig.shard.wakeProducer();
            }
            r.r1 = comesBack(waiters ? PATIENCE_NANOS : 0);
        }
    }
}
