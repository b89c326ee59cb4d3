package io.awp.bench.contenders;

import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.RingMode;
import io.awp.Router;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Stages;
import io.awp.bench.work.Workload;
import java.util.List;
import java.util.stream.IntStream;

/** The {@link Stages} on one pool, with a shard for each. They pass frames on by {@code emit}. */
public record AwpStages(int ringBytes) implements Setup {

    public static List<Setup> choices(Workload work) {
        return AwpSetup.ringChoices(work).<Setup>mapToObj(AwpStages::new).toList();
    }

    @Override
    public int workers(Workload work) {
        return 1;
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        AwpSetup plain = AwpSetup.of(RingMode.MPSC);
        WorkerPool pool = plain.builder(work, sinks, sinks)
                .workers(Stages.COUNT)
                .threads(work.threads())
                .ringBytes(ringBytes)
                .router(Router.perFeed(
                        IntStream.range(0, Stages.COUNT).mapToObj(Stages::feed).toArray(String[]::new)))
                .handlerFactory(worker -> worker.index() == Stages.COUNT - 1 ? last(sinks.get(0)) : emitting(worker))
                .start();
        return plain.contender(work, pool);
    }

    private static FrameHandler emitting(WorkerContext worker) {
        int stage = worker.index() + 1;
        Key[] next = IntStream.range(0, Stages.KEYS)
                .mapToObj(key -> worker.pool().key(Stages.feed(stage), Workload.symbol(key)))
                .toArray(Key[]::new);
        long[] counts = newCounts();
        return frame -> {
            counts[frame.key().id()]++;
            worker.emit(next[Stages.key(stage, frame.getLong(0))], frame);
        };
    }

    private static FrameHandler last(Sink sink) {
        long[] counts = newCounts();
        return frame -> {
            counts[frame.key().id()]++;
            AwpSetup.read(frame, 8, sink);
        };
    }

    private static long[] newCounts() {
        return new long[Stages.COUNT * Stages.KEYS];
    }

    @Override
    public List<String> jvmFlags() {
        return List.of(OPEN_INTERNALS);
    }

    @Override
    public String toString() {
        return "MPSC, emit, rings of " + (ringBytes >> 10) + " KiB";
    }
}
