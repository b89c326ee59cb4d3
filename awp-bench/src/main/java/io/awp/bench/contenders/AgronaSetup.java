package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.ManyToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/** One Agrona ring buffer for each worker, written in place through claims. */
public final class AgronaSetup implements Setup {
    private static final long serialVersionUID = 1L;

    private final boolean multiProducer;
    private final int ringBytes;
    private final Idling idling;

    private AgronaSetup(boolean multiProducer, int ringBytes, Idling idling) {
        this.multiProducer = multiProducer;
        this.ringBytes = ringBytes;
        this.idling = idling;
    }

    public static List<Setup> choices(Workload work, boolean multiProducer) {
        // A message may take an eighth of the ring.
        int least = BitUtil.findNextPositivePowerOfTwo(8 * work.traffic().maxWords() * Long.BYTES);
        return Idling.choices(work)
                .<Setup>flatMap(idling -> (work.isSpinning()
                                ? IntStream.of(128 << 10, 1 << 20, 4 << 20)
                                : IntStream.of(128 << 10, 1 << 20))
                        .map(bytes -> Math.max(bytes, least))
                        .distinct()
                        .mapToObj(bytes -> new AgronaSetup(multiProducer, bytes, idling)))
                .toList();
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        List<RingBuffer> rings =
                Stream.generate(this::newRing).limit(sinks.size()).toList();
        WorkerThreads threads = new WorkerThreads();
        threads.start(work, worker -> {
            RingBuffer ring = rings.get(worker);
            Sink sink = sinks.get(worker);
            MessageHandler handler =
                    (type, buffer, at, length) -> read(buffer, at, Words.of(length / Long.BYTES), sink);
            return threads.polling(() -> ring.read(handler, 256), idling.create());
        });
        RingBuffer[] byKey = Arrays.stream(work.routes()).mapToObj(rings::get).toArray(RingBuffer[]::new);
        return new Contender() {
            @Override
            public Sender newSender() {
                IdleStrategy idle = idling.create();
                return (key, n, words) -> write(byKey[key], n, Words.of(words), idle);
            }

            @Override
            public void close() {
                threads.stop();
            }
        };
    }

    private RingBuffer newRing() {
        UnsafeBuffer buffer = new UnsafeBuffer(
                BufferUtil.allocateDirectAligned(ringBytes + RingBufferDescriptor.TRAILER_LENGTH, 4096));
        return multiProducer ? new ManyToOneRingBuffer(buffer) : new OneToOneRingBuffer(buffer);
    }

    private static void write(RingBuffer ring, long n, int words, IdleStrategy idle) {
        int at = ring.tryClaim(1, words * Long.BYTES);
        if (at < 0) {
            idle.reset();
            while ((at = ring.tryClaim(1, words * Long.BYTES)) < 0) {
                idle.idle();
            }
        }
        MutableDirectBuffer buffer = ring.buffer();
        buffer.putLong(at, n);
        if (words >= 4) {
            buffer.putLong(at + 8, n + 1);
            buffer.putLong(at + 16, n + 2);
            buffer.putLong(at + 24, n + 3);
        }
        if (words >= 8) {
            buffer.putLong(at + 32, n + 4);
            buffer.putLong(at + 40, n + 5);
            buffer.putLong(at + 48, n + 6);
            buffer.putLong(at + 56, n + 7);
        }
        for (int w = Words.unrolled(words); w < words; w++) {
            buffer.putLong(at + w * Long.BYTES, n + w);
        }
        ring.commit(at);
    }

    private static void read(DirectBuffer buffer, int at, int words, Sink sink) {
        long n = buffer.getLong(at);
        long sum = n;
        if (words >= 4) {
            sum += buffer.getLong(at + 8) + buffer.getLong(at + 16) + buffer.getLong(at + 24);
        }
        if (words >= 8) {
            sum += buffer.getLong(at + 32)
                    + buffer.getLong(at + 40)
                    + buffer.getLong(at + 48)
                    + buffer.getLong(at + 56);
        }
        for (int w = Words.unrolled(words); w < words; w++) {
            sum += buffer.getLong(at + w * Long.BYTES);
        }
        sink.accept(n, sum);
    }

    @Override
    public String toString() {
        return (multiProducer ? "ManyToOne, " : "OneToOne, ") + (ringBytes >> 10) + " KiB, no bounds checks, "
                + Idling.words(idling);
    }
}
