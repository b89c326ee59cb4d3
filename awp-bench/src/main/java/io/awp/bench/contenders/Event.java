package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A frame as an object, for the peers that pass objects. Up to 64 bytes are fields, with no array to reach through. */
abstract class Event {
    /** All the rings' events together stay within this many bytes, as more would only miss the cache. */
    private static final int MAX_BYTES = 16 << 20;

    void write(long n) {
        throw new IllegalStateException("this event holds recorded messages");
    }

    void write(byte[] message) {
        throw new IllegalStateException("this event holds generated frames");
    }

    abstract void readInto(Sink sink);

    /** Returns a factory of events that can be reused for any frame of the traffic. */
    static Supplier<Event> factory(Traffic traffic) {
        int words = traffic.words();
        return traffic.isRecorded() ? () -> new Bytes(new byte[Bytes.INITIAL_CAPACITY], 0) : () -> create(words);
    }

    /** Returns a new event that holds a generated frame. */
    static Event of(long n, int words) {
        Event event = create(words);
        event.write(n);
        return event;
    }

    /** Returns a new event that holds a copy of a message. */
    static Event of(byte[] message) {
        return new Bytes(message.clone(), message.length);
    }

    private static Event create(int words) {
        return switch (Words.of(words)) {
            case 1 -> new One();
            case 4 -> new Four();
            case 8 -> new Eight();
            default -> new Many(Words.of(words));
        };
    }

    /**
     * The ring sizes that are worth trying. An open loop never fills a ring, and is best with one that stays cached. With orders,
     * the books are the limit and not the ring.
     */
    static IntStream slotChoices(Workload work) {
        if (work.traffic().isPaced() || work.traffic().isOrders()) {
            return IntStream.of(1024);
        }
        int eventBytes = work.traffic().isRecorded()
                ? Bytes.INITIAL_CAPACITY
                : work.traffic().words() * Long.BYTES;
        int most = Integer.highestOneBit(MAX_BYTES / eventBytes / work.workers());
        IntStream slots = !work.isSpinning()
                ? IntStream.of(1024, 16_384)
                : work.workers() > 1 || work.traffic().isRecorded()
                        ? IntStream.of(256, 1024, 8192)
                        : IntStream.of(1024, 8192, 65_536);
        return slots.map(count -> Math.min(count, most)).distinct();
    }

    private static final class One extends Event {
        private long w0;

        @Override
        void write(long n) {
            w0 = n;
        }

        @Override
        void readInto(Sink sink) {
            sink.accept(w0, w0);
        }
    }

    private static final class Four extends Event {
        private long w0, w1, w2, w3;

        @Override
        void write(long n) {
            w0 = n;
            w1 = n + 1;
            w2 = n + 2;
            w3 = n + 3;
        }

        @Override
        void readInto(Sink sink) {
            sink.accept(w0, w0 + w1 + w2 + w3);
        }
    }

    private static final class Eight extends Event {
        private long w0, w1, w2, w3, w4, w5, w6, w7;

        @Override
        void write(long n) {
            w0 = n;
            w1 = n + 1;
            w2 = n + 2;
            w3 = n + 3;
            w4 = n + 4;
            w5 = n + 5;
            w6 = n + 6;
            w7 = n + 7;
        }

        @Override
        void readInto(Sink sink) {
            sink.accept(w0, w0 + w1 + w2 + w3 + w4 + w5 + w6 + w7);
        }
    }

    private static final class Many extends Event {
        private final long[] data;

        Many(int words) {
            data = new long[words];
        }

        @Override
        void write(long n) {
            for (int w = 0; w < Words.of(data.length); w++) {
                data[w] = n + w;
            }
        }

        @Override
        void readInto(Sink sink) {
            long sum = 0;
            for (int w = 0, words = Words.of(data.length); w < words; w++) {
                sum += data[w];
            }
            sink.accept(data[0], sum);
        }
    }

    /** A recorded message, in an array that grows to fit. */
    private static final class Bytes extends Event {
        static final int INITIAL_CAPACITY = 512;

        private byte[] data;
        private int length;

        Bytes(byte[] data, int length) {
            this.data = data;
            this.length = length;
        }

        @Override
        void write(byte[] message) {
            if (data.length < message.length) {
                data = new byte[2 * message.length];
            }
            System.arraycopy(message, 0, data, 0, message.length);
            length = message.length;
        }

        @Override
        void readInto(Sink sink) {
            sink.accept(Words.get(data, 0), Words.sum(data, length));
        }
    }
}
