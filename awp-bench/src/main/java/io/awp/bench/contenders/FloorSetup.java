package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntSupplier;

/** The least that a hand-off can cost: one producer stores a count in one cache line, and one worker spins on it. */
public record FloorSetup() implements Setup {
    private static final int COUNT = 16;

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        AtomicLongArray line = new AtomicLongArray(2 * COUNT);
        Sink sink = sinks.get(0);
        int[] words = work.traffic().words();
        WorkerThreads threads = new WorkerThreads();
        IntSupplier poll = () -> {
            long first = sink.count();
            long sent = line.get(COUNT);
            for (long n = first; n < sent; n++) {
                sink.accept(n, Words.sum(n, Words.of(words[(int) n % words.length])));
            }
            return (int) (sent - first);
        };
        threads.start(work, worker -> threads.polling(poll, Idling.BUSY_SPIN.create()));
        return new Contender() {
            @Override
            public Sender newSender() {
                return (key, n, size) -> line.setRelease(COUNT, n + 1);
            }

            @Override
            public void close() {
                threads.stop();
            }
        };
    }

    @Override
    public String toString() {
        return "one cache line, no payload";
    }
}
