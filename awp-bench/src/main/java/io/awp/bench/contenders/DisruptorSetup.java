package io.awp.bench.contenders;

import com.lmax.disruptor.BatchEventProcessor;
import com.lmax.disruptor.BatchEventProcessorBuilder;
import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.LiteBlockingWaitStrategy;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.SleepingWaitStrategy;
import com.lmax.disruptor.WaitStrategy;
import com.lmax.disruptor.YieldingWaitStrategy;
import com.lmax.disruptor.dsl.ProducerType;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One Disruptor for each worker. Its own processor drains it, or a poller where it pauses or shares a thread. */
public record DisruptorSetup(boolean multiProducer, int slots, Waiting waiting, Pause pause, boolean grouped)
        implements Setup {

    /** Makes a Disruptor as it is shipped. */
    public DisruptorSetup(boolean multiProducer, int slots, Waiting waiting) {
        this(multiProducer, slots, waiting, Pause.NONE, false);
    }

    /** Disruptor's own wait strategies. */
    public enum Waiting {
        BUSY_SPIN,
        YIELDING,
        LITE_BLOCKING,
        SLEEPING_250_MICROS,
        SLEEPING_1_MS;

        WaitStrategy create() {
            return switch (this) {
                case BUSY_SPIN -> new BusySpinWaitStrategy();
                case YIELDING -> new YieldingWaitStrategy();
                case LITE_BLOCKING -> new LiteBlockingWaitStrategy();
                case SLEEPING_250_MICROS -> new SleepingWaitStrategy(0, TimeUnit.MICROSECONDS.toNanos(250));
                case SLEEPING_1_MS -> new SleepingWaitStrategy(0, TimeUnit.MILLISECONDS.toNanos(1));
            };
        }
    }

    public static List<Setup> choices(Workload work, boolean multiProducer) {
        Stream<Waiting> waits = switch (work.waiting()) {
            case SPINNING -> Stream.of(Waiting.BUSY_SPIN);
            case SLEEPING ->
                work.traffic().isPaced()
                        ? Stream.of(Waiting.LITE_BLOCKING)
                        : Stream.of(Waiting.SLEEPING_250_MICROS, Waiting.SLEEPING_1_MS);
            case ANY -> Stream.of(Waiting.YIELDING, Waiting.LITE_BLOCKING, Waiting.SLEEPING_1_MS);
        };
        List<Setup> choices = new ArrayList<>();
        waits.forEach(waiting -> Event.slotChoices(work)
                .forEach(slots -> Pause.choices(work)
                        .forEach(pause -> GroupingSender.choices(work)
                                .forEach(grouped -> choices.add(
                                        new DisruptorSetup(multiProducer, slots, waiting, pause, grouped))))));
        return choices;
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        Supplier<Event> events = Event.factory(work.traffic());
        ProducerType type = multiProducer ? ProducerType.MULTI : ProducerType.SINGLE;
        List<RingBuffer<Event>> rings = Stream.generate(
                        () -> RingBuffer.create(type, events::get, slots, waiting.create()))
                .limit(sinks.size())
                .toList();
        List<BatchEventProcessor<Event>> processors = new ArrayList<>();
        WorkerThreads threads = new WorkerThreads();
        if (pauses() || work.threads() < work.workers()) {
            Idling idling = work.isSpinning() ? Idling.BUSY_SPIN : Idling.BACKOFF;
            threads.startPolling(work, idling, pause, worker -> poller(rings.get(worker), sinks.get(worker)));
        } else {
            for (int worker = 0; worker < sinks.size(); worker++) {
                processors.add(processor(rings.get(worker), sinks.get(worker)));
            }
            threads.start(work, processors::get);
            while (!processors.stream().allMatch(BatchEventProcessor::isRunning)) {
                Thread.yield();
            }
        }
        @SuppressWarnings("unchecked")
        RingBuffer<Event>[] byKey =
                Arrays.stream(work.routes()).mapToObj(rings::get).toArray(RingBuffer[]::new);
        return new Contender() {
            @Override
            public Sender newSender() {
                if (grouped) {
                    return groupingSender(work, rings);
                }
                return new Sender() {
                    @Override
                    public void send(int key, long stamp) {
                        RingBuffer<Event> ring = byKey[key];
                        long sequence = ring.next();
                        ring.get(sequence).write(stamp);
                        ring.publish(sequence);
                    }

                    @Override
                    public void sendUnit(int key, long firstStamp) {
                        RingBuffer<Event> ring = byKey[key];
                        long last = ring.next(Traffic.UNIT_FRAMES);
                        long first = last - (Traffic.UNIT_FRAMES - 1);
                        for (int i = 0; i < Traffic.UNIT_FRAMES; i++) {
                            ring.get(first + i).write(firstStamp + i);
                        }
                        ring.publish(first, last);
                    }

                    @Override
                    public void send(int key, byte[] message) {
                        RingBuffer<Event> ring = byKey[key];
                        long sequence = ring.next();
                        ring.get(sequence).write(message);
                        ring.publish(sequence);
                    }
                };
            }

            @Override
            public void close() {
                processors.forEach(BatchEventProcessor::halt);
                threads.stop();
            }
        };
    }

    private static Contender.Sender groupingSender(Workload work, List<RingBuffer<Event>> rings) {
        return new GroupingSender(work) {
            @Override
            void publish(int index, int count) {
                RingBuffer<Event> ring = rings.get(index);
                long last = ring.next(count);
                long first = last - (count - 1);
                for (int i = 0; i < count; i++) {
                    write(index, i, ring.get(first + i));
                }
                ring.publish(first, last);
            }
        };
    }

    private static BatchEventProcessor<Event> processor(RingBuffer<Event> ring, Sink sink) {
        BatchEventProcessor<Event> processor = new BatchEventProcessorBuilder()
                .build(ring, ring.newBarrier(), (event, sequence, endOfBatch) -> event.readInto(sink));
        ring.addGatingSequences(processor.getSequence());
        return processor;
    }

    private static IntSupplier poller(RingBuffer<Event> ring, Sink sink) {
        EventPoller<Event> poller = ring.newPoller();
        ring.addGatingSequences(poller.getSequence());
        EventPoller.Handler<Event> handler = (event, sequence, endOfBatch) -> {
            event.readInto(sink);
            return true;
        };
        return () -> {
            try {
                long before = poller.getSequence().get();
                return poller.poll(handler) == EventPoller.PollState.PROCESSING
                        ? (int) (poller.getSequence().get() - before)
                        : 0;
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }

    @Override
    public boolean pauses() {
        return pause.isOn();
    }

    @Override
    public String toString() {
        return (multiProducer ? "multi" : "single") + "-producer, " + slots + " slots, " + Idling.words(waiting)
                + pause.words() + GroupingSender.words(grouped);
    }
}
