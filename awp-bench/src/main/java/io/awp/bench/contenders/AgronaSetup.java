package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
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

/**
 * One Agrona ring buffer for each worker, written in place through claims.
 *
 * @param grouped whether a ring's part of a batch is packed into one message, as Agrona has no claim for several
 */
public record AgronaSetup(boolean multiProducer, int ringBytes, Idling idling, Pause pause, boolean grouped)
        implements Setup {

    public static List<Setup> choices(Workload work, boolean multiProducer) {
        // A message may take an eighth of the ring.
        int least = BitUtil.findNextPositivePowerOfTwo(8 * work.traffic().maxBytes());
        int[] sizes = sizeChoices(work)
                .map(bytes -> Math.max(bytes, least))
                .distinct()
                .toArray();
        List<Setup> choices = new ArrayList<>();
        for (int bytes : sizes) {
            // Frames of different lengths would need a format of their own to be packed.
            Idling.choices(work)
                    .forEach(idling -> Pause.choices(work)
                            .forEach(pause -> GroupingSender.choices(work)
                                    .filter(grouped ->
                                            !grouped || !work.traffic().isRecorded())
                                    .forEach(grouped -> choices.add(
                                            new AgronaSetup(multiProducer, bytes, idling, pause, grouped)))));
        }
        return choices;
    }

    private static IntStream sizeChoices(Workload work) {
        if (work.traffic().isPaced() || work.traffic().isOrders()) {
            return IntStream.of(128 << 10);
        }
        if (!work.isSpinning()) {
            return IntStream.of(128 << 10, 1 << 20);
        }
        return work.workers() > 1
                ? IntStream.of(32 << 10, 128 << 10, 1 << 20)
                : IntStream.of(128 << 10, 1 << 20, 4 << 20);
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        List<RingBuffer> rings =
                Stream.generate(this::newRing).limit(sinks.size()).toList();
        int words = work.traffic().words();
        WorkerThreads threads = new WorkerThreads();
        threads.startPolling(work, idling, pause, worker -> {
            RingBuffer ring = rings.get(worker);
            Sink sink = sinks.get(worker);
            if (grouped) {
                return packedReader(ring, words, sink);
            }
            MessageHandler handler = work.traffic().isRecorded()
                    ? (type, buffer, at, length) -> readMessage(buffer, at, length, sink)
                    : (type, buffer, at, length) -> read(buffer, at, Words.of(words), sink);
            return () -> ring.read(handler, 256);
        });
        RingBuffer[] byKey = Arrays.stream(work.routes()).mapToObj(rings::get).toArray(RingBuffer[]::new);
        return new Contender() {
            @Override
            public Sender newSender() {
                IdleStrategy idle = Idling.forRoom(work);
                if (grouped) {
                    return packingSender(work, rings, idle);
                }
                return new Sender() {
                    @Override
                    public void send(int key, long stamp) {
                        write(byKey[key], stamp, Words.of(words), idle);
                    }

                    @Override
                    public void send(int key, byte[] message) {
                        RingBuffer ring = byKey[key];
                        int at = claim(ring, message.length, idle);
                        ring.buffer().putBytes(at, message);
                        ring.commit(at);
                    }
                };
            }

            @Override
            public void close() {
                threads.stop();
            }
        };
    }

    private Contender.Sender packingSender(Workload work, List<RingBuffer> rings, IdleStrategy idle) {
        int size = work.traffic().words();
        int most = rings.get(0).maxMsgLength() / (size * Long.BYTES);
        return new GroupingSender(work) {
            @Override
            void publish(int index, int count) {
                RingBuffer ring = rings.get(index);
                int words = Words.of(size);
                for (int first = 0; first < count; first += most) {
                    int frames = Math.min(most, count - first);
                    int at = claim(ring, frames * words * Long.BYTES, idle);
                    for (int i = 0; i < frames; i++) {
                        AgronaSetup.write(ring.buffer(), at + i * words * Long.BYTES, stamp(index, first + i), words);
                    }
                    ring.commit(at);
                }
            }
        };
    }

    private static IntSupplier packedReader(RingBuffer ring, int size, Sink sink) {
        MessageHandler handler = (type, buffer, at, length) -> {
            int words = Words.of(size);
            for (int offset = 0; offset < length; offset += words * Long.BYTES) {
                read(buffer, at + offset, words, sink);
            }
        };
        return () -> {
            long before = sink.count();
            return ring.read(handler, 32) == 0 ? 0 : (int) (sink.count() - before);
        };
    }

    private RingBuffer newRing() {
        UnsafeBuffer buffer = new UnsafeBuffer(
                BufferUtil.allocateDirectAligned(ringBytes + RingBufferDescriptor.TRAILER_LENGTH, 4096));
        return multiProducer ? new ManyToOneRingBuffer(buffer) : new OneToOneRingBuffer(buffer);
    }

    private int claim(RingBuffer ring, int length, IdleStrategy idle) {
        int at;
        while ((at = ring.tryClaim(1, length)) < 0) {
            pause.awaitRoom(idle);
        }
        return at;
    }

    private void write(RingBuffer ring, long n, int words, IdleStrategy idle) {
        int at = claim(ring, words * Long.BYTES, idle);
        write(ring.buffer(), at, n, words);
        ring.commit(at);
    }

    static void write(MutableDirectBuffer buffer, int at, long n, int words) {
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
    }

    static void read(DirectBuffer buffer, int at, int words, Sink sink) {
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

    static void readMessage(DirectBuffer buffer, int at, int length, Sink sink) {
        int last = length - Long.BYTES;
        long sum = buffer.getLong(at + last);
        for (int offset = 0; offset < last; offset += Long.BYTES) {
            sum += buffer.getLong(at + offset);
        }
        sink.accept(buffer.getLong(at), sum);
    }

    @Override
    public boolean pauses() {
        return pause.isOn();
    }

    @Override
    public String toString() {
        return (multiProducer ? "ManyToOne, " : "OneToOne, ") + (ringBytes >> 10) + " KiB, no bounds checks, "
                + Idling.words(idling) + pause.words() + GroupingSender.words(grouped);
    }
}
