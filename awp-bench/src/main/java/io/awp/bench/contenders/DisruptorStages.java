package io.awp.bench.contenders;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.Sequence;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Stages;
import io.awp.bench.work.Workload;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * The {@link Stages} as Disruptors that are chained by hand. Each ring has a single producer. A stage passes a whole batch on with
 * one claim, and takes no more than the next ring has room for, so the stages can share a thread.
 */
public record DisruptorStages(int slots, Pause pause) implements Setup {
    private static final int MAX_BATCH = 256;

    public static List<Setup> choices(Workload work) {
        return Event.slotChoices(work)
                .boxed()
                .<Setup>flatMap(slots -> Pause.choices(work).map(pause -> new DisruptorStages(slots, pause)))
                .toList();
    }

    @Override
    public int workers(Workload work) {
        return 1;
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        List<RingBuffer<Keyed>> rings = Stream.generate(
                        () -> RingBuffer.createSingleProducer(Keyed::new, slots, new BusySpinWaitStrategy()))
                .limit(Stages.COUNT)
                .toList();
        WorkerThreads threads = new WorkerThreads();
        threads.startPolling(
                work,
                work.isSpinning() ? Idling.BUSY_SPIN : Idling.BACKOFF,
                pause,
                stage -> stage == Stages.COUNT - 1
                        ? last(rings.get(stage), sinks.get(0))
                        : passing(rings.get(stage), rings.get(stage + 1), stage + 1));
        return Contender.of(() -> sender(rings.get(0)), threads::stop);
    }

    private static Contender.Sender sender(RingBuffer<Keyed> ring) {
        return new Contender.Sender() {
            @Override
            public void send(int key, long stamp) {
                long sequence = ring.next();
                ring.get(sequence).write(key, stamp);
                ring.publish(sequence);
            }

            @Override
            public void send(int key, byte[] message) {
                throw new UnsupportedOperationException("this contender takes generated frames");
            }
        };
    }

    private static IntSupplier passing(RingBuffer<Keyed> from, RingBuffer<Keyed> to, int nextStage) {
        Sequence done = gate(from);
        long[] counts = new long[Stages.KEYS];
        return () -> {
            long first = done.get() + 1;
            int ready = ready(from, first);
            int count = ready == 0 ? 0 : (int) Math.min(ready, to.remainingCapacity());
            if (count > 0) {
                long end = to.next(count) + 1;
                for (int i = 0; i < count; i++) {
                    Keyed event = from.get(first + i);
                    counts[event.key]++;
                    to.get(end - count + i).copy(Stages.key(nextStage, event.w0), event);
                }
                to.publish(end - count, end - 1);
                done.set(first + count - 1);
            }
            return count;
        };
    }

    private static IntSupplier last(RingBuffer<Keyed> from, Sink sink) {
        Sequence done = gate(from);
        long[] counts = new long[Stages.KEYS];
        return () -> {
            long first = done.get() + 1;
            int count = ready(from, first);
            if (count > 0) {
                for (int i = 0; i < count; i++) {
                    Keyed event = from.get(first + i);
                    counts[event.key]++;
                    event.readInto(sink);
                }
                done.set(first + count - 1);
            }
            return count;
        };
    }

    private static Sequence gate(RingBuffer<Keyed> ring) {
        Sequence done = new Sequence();
        ring.addGatingSequences(done);
        return done;
    }

    /** A single producer's cursor is the last event that it has published. */
    private static int ready(RingBuffer<Keyed> ring, long first) {
        return (int) Math.min(MAX_BATCH, ring.getCursor() + 1 - first);
    }

    @Override
    public boolean pauses() {
        return pause.isOn();
    }

    @Override
    public String toString() {
        return "three single-producer rings, " + slots + " slots, a claim for each batch" + pause.words();
    }

    private static final class Keyed {
        int key;
        long w0, w1, w2, w3, w4, w5, w6, w7;

        void write(int newKey, long n) {
            key = newKey;
            w0 = n;
            w1 = n + 1;
            w2 = n + 2;
            w3 = n + 3;
            w4 = n + 4;
            w5 = n + 5;
            w6 = n + 6;
            w7 = n + 7;
        }

        void copy(int newKey, Keyed other) {
            key = newKey;
            w0 = other.w0;
            w1 = other.w1;
            w2 = other.w2;
            w3 = other.w3;
            w4 = other.w4;
            w5 = other.w5;
            w6 = other.w6;
            w7 = other.w7;
        }

        void readInto(Sink sink) {
            sink.accept(w0, w0 + w1 + w2 + w3 + w4 + w5 + w6 + w7);
        }
    }
}
