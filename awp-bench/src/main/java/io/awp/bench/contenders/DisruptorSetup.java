package io.awp.bench.contenders;

import com.lmax.disruptor.BatchEventProcessor;
import com.lmax.disruptor.BatchEventProcessorBuilder;
import com.lmax.disruptor.BlockingWaitStrategy;
import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.LiteBlockingWaitStrategy;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.SleepingWaitStrategy;
import com.lmax.disruptor.WaitStrategy;
import com.lmax.disruptor.YieldingWaitStrategy;
import com.lmax.disruptor.dsl.ProducerType;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** One Disruptor for each worker. */
public record DisruptorSetup(boolean multiProducer, int slots, Waiting waiting) implements Setup {

    /** Disruptor's own wait strategies. */
    public enum Waiting {
        BUSY_SPIN,
        YIELDING,
        BLOCKING,
        LITE_BLOCKING,
        SLEEPING,
        SLEEPING_1_MS;

        WaitStrategy create() {
            return switch (this) {
                case BUSY_SPIN -> new BusySpinWaitStrategy();
                case YIELDING -> new YieldingWaitStrategy();
                case BLOCKING -> new BlockingWaitStrategy();
                case LITE_BLOCKING -> new LiteBlockingWaitStrategy();
                case SLEEPING -> new SleepingWaitStrategy();
                case SLEEPING_1_MS -> new SleepingWaitStrategy(0, TimeUnit.MILLISECONDS.toNanos(1));
            };
        }
    }

    public static List<Setup> choices(Workload work, boolean multiProducer) {
        return Arrays.stream(Waiting.values())
                .filter(waiting -> (waiting == Waiting.BUSY_SPIN) == work.isSpinning())
                .<Setup>flatMap(waiting ->
                        Event.slotChoices(work).mapToObj(slots -> new DisruptorSetup(multiProducer, slots, waiting)))
                .toList();
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        Supplier<Event> events = Event.factory(work.traffic());
        List<RingBuffer<Event>> rings = new ArrayList<>();
        List<BatchEventProcessor<Event>> processors = new ArrayList<>();
        for (Sink sink : sinks) {
            RingBuffer<Event> ring = RingBuffer.create(
                    multiProducer ? ProducerType.MULTI : ProducerType.SINGLE, events::get, slots, waiting.create());
            BatchEventProcessor<Event> processor = new BatchEventProcessorBuilder()
                    .build(ring, ring.newBarrier(), (event, sequence, endOfBatch) -> event.readInto(sink));
            ring.addGatingSequences(processor.getSequence());
            rings.add(ring);
            processors.add(processor);
        }
        WorkerThreads threads = new WorkerThreads();
        threads.start(work, processors::get);
        while (!processors.stream().allMatch(BatchEventProcessor::isRunning)) {
            Thread.yield();
        }
        @SuppressWarnings("unchecked")
        RingBuffer<Event>[] byKey =
                Arrays.stream(work.routes()).mapToObj(rings::get).toArray(RingBuffer[]::new);
        return new Contender() {
            @Override
            public Sender newSender() {
                return (key, n, words) -> {
                    RingBuffer<Event> ring = byKey[key];
                    long sequence = ring.next();
                    ring.get(sequence).write(n, words);
                    ring.publish(sequence);
                };
            }

            @Override
            public void close() {
                processors.forEach(BatchEventProcessor::halt);
                threads.stop();
            }
        };
    }

    @Override
    public String toString() {
        return (multiProducer ? "multi" : "single") + "-producer, " + slots + " slots, " + Idling.words(waiting);
    }
}
