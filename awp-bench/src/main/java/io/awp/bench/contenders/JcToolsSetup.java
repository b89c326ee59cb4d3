package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.concurrent.IdleStrategy;
import org.jctools.queues.MessagePassingQueue;
import org.jctools.queues.MpscArrayQueue;
import org.jctools.queues.MpscBlockingConsumerArrayQueue;
import org.jctools.queues.SpscArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * One JCTools array queue for each worker.
 *
 * @param recycled whether events are taken in turn from a set that outlasts the queue, instead of being new
 * @param idling null for the queue whose consumer blocks
 */
public record JcToolsSetup(
        boolean multiProducer,
        int slots,
        boolean recycled,
        @Nullable Idling idling,
        Pause pause,
        boolean grouped) implements Setup {

    public static List<Setup> choices(Workload work, boolean multiProducer) {
        List<Setup> choices = new ArrayList<>();
        Idling.choices(work)
                .forEach(idling -> Event.slotChoices(work)
                        .forEach(slots -> Pause.choices(work).forEach(pause -> {
                            GroupingSender.choices(work)
                                    .forEach(grouped -> choices.add(
                                            new JcToolsSetup(multiProducer, slots, true, idling, pause, grouped)));
                            // New events cost collections, which a short trial does not show. They hurt an open loop,
                            // and
                            // a long queue most of all, since each collection copies what it holds.
                            if (!work.traffic().isPaced() && slots <= 1024) {
                                choices.add(new JcToolsSetup(multiProducer, slots, false, idling, pause, false));
                            }
                        })));
        return choices;
    }

    /** The queue whose consumer blocks. It has many producers, and needs a thread for each worker. */
    public static Setup blocking() {
        return new JcToolsSetup(true, 1024, true, null, Pause.NONE, false);
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        List<MessagePassingQueue<Event>> queues =
                Stream.generate(this::newQueue).limit(sinks.size()).toList();
        WorkerThreads threads = new WorkerThreads();
        if (idling == null) {
            threads.start(
                    work,
                    worker ->
                            () -> take((MpscBlockingConsumerArrayQueue<Event>) queues.get(worker), sinks.get(worker)));
        } else {
            threads.startPolling(work, idling, pause, worker -> {
                MessagePassingQueue<Event> queue = queues.get(worker);
                Sink sink = sinks.get(worker);
                MessagePassingQueue.Consumer<Event> handler = event -> event.readInto(sink);
                return () -> queue.drain(handler, 256);
            });
        }
        int words = work.traffic().words();
        return new Contender() {
            @Override
            public Sender newSender() {
                List<Lane> lanes =
                        queues.stream().map(queue -> new Lane(queue, work)).toList();
                if (grouped) {
                    return new Filler(work, lanes);
                }
                Lane[] byKey = Arrays.stream(work.routes()).mapToObj(lanes::get).toArray(Lane[]::new);
                return new Sender() {
                    @Override
                    public void send(int key, long stamp) {
                        Lane lane = byKey[key];
                        lane.offer(recycled ? lane.recycle(stamp) : Event.of(stamp, words));
                    }

                    @Override
                    public void send(int key, byte[] message) {
                        Lane lane = byKey[key];
                        lane.offer(recycled ? lane.recycle(message) : Event.of(message));
                    }
                };
            }

            @Override
            public void close() {
                threads.stop();
            }
        };
    }

    private MessagePassingQueue<Event> newQueue() {
        if (idling == null) {
            return new MpscBlockingConsumerArrayQueue<>(slots);
        }
        return multiProducer ? new MpscArrayQueue<>(slots) : new SpscArrayQueue<>(slots);
    }

    /** Runs until the thread is interrupted. */
    private static void take(MpscBlockingConsumerArrayQueue<Event> queue, Sink sink) {
        try {
            while (true) {
                queue.take().readInto(sink);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Hands each queue its part of a batch through {@code fill}, which reserves many slots at once. */
    private final class Filler extends GroupingSender implements MessagePassingQueue.Supplier<Event> {
        private final Lane[] lanes;
        private int ring;
        private int filled;

        Filler(Workload work, List<Lane> lanes) {
            super(work);
            this.lanes = lanes.toArray(Lane[]::new);
        }

        @Override
        void publish(int index, int count) {
            Lane lane = lanes[index];
            ring = index;
            filled = 0;
            while (filled < count) {
                if (lane.queue.fill(this, count - filled) == 0) {
                    pause.awaitRoom(lane.idle);
                }
            }
        }

        @Override
        public Event get() {
            return write(ring, filled++, lanes[ring].nextEvent());
        }
    }

    /** One producer's way into one queue. */
    private final class Lane {
        private final MessagePassingQueue<Event> queue;
        private final IdleStrategy idle;

        /** Two more than the queue holds: one is being written, and one read. */
        private final Event[] events;

        private int next;

        Lane(MessagePassingQueue<Event> queue, Workload work) {
            this.queue = queue;
            this.idle = Idling.forRoom(work);
            this.events = Stream.generate(Event.factory(work.traffic()))
                    .limit(recycled ? slots + 2 : 0)
                    .toArray(Event[]::new);
        }

        void offer(Event event) {
            while (!queue.relaxedOffer(event)) {
                pause.awaitRoom(idle);
            }
        }

        Event recycle(long stamp) {
            Event event = nextEvent();
            event.write(stamp);
            return event;
        }

        Event recycle(byte[] message) {
            Event event = nextEvent();
            event.write(message);
            return event;
        }

        private Event nextEvent() {
            next = next + 1 == events.length ? 0 : next + 1;
            return events[next];
        }
    }

    @Override
    public boolean pauses() {
        return pause.isOn();
    }

    @Override
    public String toString() {
        String sizes = "ArrayQueue, " + slots + " slots, " + (recycled ? "recycled" : "new") + " events";
        return idling == null
                ? "MpscBlockingConsumer" + sizes
                : (multiProducer ? "Mpsc" : "Spsc") + sizes + ", " + Idling.words(idling) + pause.words()
                        + GroupingSender.words(grouped);
    }
}
