package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A frame as an object, for the peers that pass objects. Up to 64 bytes are fields, with no array to reach through. */
abstract class Event {
    /** Keeps a ring of large events within this many bytes. */
    private static final int MAX_RING_BYTES = 32 << 20;

    abstract void write(long n, int words);

    abstract void readInto(Sink sink);

    /** Returns a factory of events that hold any frame of the traffic. */
    static Supplier<Event> factory(Traffic traffic) {
        int maxWords = traffic.maxWords();
        return () -> create(traffic.words().length == 1, maxWords);
    }

    static Event create(boolean fixedSize, int words) {
        return switch (fixedSize ? Words.of(words) : 0) {
            case 1 -> new One();
            case 4 -> new Four();
            case 8 -> new Eight();
            default -> new Many(words);
        };
    }

    /** The ring sizes that are worth trying. */
    static IntStream slotChoices(Workload work) {
        int most = Integer.highestOneBit(MAX_RING_BYTES / (work.traffic().maxWords() * Long.BYTES));
        return (work.isSpinning() ? IntStream.of(1024, 8192, 65_536) : IntStream.of(1024, 16_384))
                .map(slots -> Math.min(slots, most))
                .distinct();
    }

    private static final class One extends Event {
        private long w0;

        @Override
        void write(long n, int words) {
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
        void write(long n, int words) {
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
        void write(long n, int words) {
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
        private int length;

        Many(int maxWords) {
            data = new long[maxWords];
        }

        @Override
        void write(long n, int words) {
            length = words;
            for (int w = 0; w < Words.of(words); w++) {
                data[w] = n + w;
            }
        }

        @Override
        void readInto(Sink sink) {
            long sum = 0;
            for (int w = 0, words = Words.of(length); w < words; w++) {
                sum += data[w];
            }
            sink.accept(data[0], sum);
        }
    }
}
