package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.concurrent.IdleStrategy;
import org.jctools.queues.MessagePassingQueue;
import org.jctools.queues.MpscArrayQueue;
import org.jctools.queues.SpscArrayQueue;

/** One JCTools array queue for each worker. Events are either new or taken in turn from a set that outlasts the queue. */
public final class JcToolsSetup implements Setup {
    private static final long serialVersionUID = 1L;

    private final boolean multiProducer;
    private final int slots;
    private final boolean recycled;
    private final Idling idling;

    private JcToolsSetup(boolean multiProducer, int slots, boolean recycled, Idling idling) {
        this.multiProducer = multiProducer;
        this.slots = slots;
        this.recycled = recycled;
        this.idling = idling;
    }

    public static List<Setup> choices(Workload work, boolean multiProducer) {
        List<Setup> choices = new ArrayList<>();
        Idling.choices(work)
                .forEach(idling -> Event.slotChoices(work).forEach(slots -> {
                    choices.add(new JcToolsSetup(multiProducer, slots, false, idling));
                    choices.add(new JcToolsSetup(multiProducer, slots, true, idling));
                }));
        return choices;
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        List<MessagePassingQueue<Event>> queues = Stream.<MessagePassingQueue<Event>>generate(
                        () -> multiProducer ? new MpscArrayQueue<>(slots) : new SpscArrayQueue<>(slots))
                .limit(sinks.size())
                .toList();
        WorkerThreads threads = new WorkerThreads();
        threads.start(work, worker -> {
            MessagePassingQueue<Event> queue = queues.get(worker);
            Sink sink = sinks.get(worker);
            MessagePassingQueue.Consumer<Event> handler = event -> event.readInto(sink);
            return threads.polling(() -> queue.drain(handler, 256), idling.create());
        });
        return new Contender() {
            @Override
            public Sender newSender() {
                List<Lane> lanes = queues.stream()
                        .map(queue -> new Lane(queue, work.traffic()))
                        .toList();
                Lane[] byKey = Arrays.stream(work.routes()).mapToObj(lanes::get).toArray(Lane[]::new);
                return (key, n, words) -> byKey[key].send(n, words);
            }

            @Override
            public void close() {
                threads.stop();
            }
        };
    }

    /** One producer's way into one queue. */
    private final class Lane {
        private final MessagePassingQueue<Event> queue;
        private final IdleStrategy idle = idling.create();
        private final boolean fixedSize;

        /** Two more than the queue holds: one is being written, and one read. */
        private final Event[] events;

        private int next;

        Lane(MessagePassingQueue<Event> queue, Traffic traffic) {
            this.queue = queue;
            this.fixedSize = traffic.words().length == 1;
            this.events = Stream.generate(Event.factory(traffic))
                    .limit(recycled ? slots + 2 : 0)
                    .toArray(Event[]::new);
        }

        void send(long n, int words) {
            Event event = recycled ? nextEvent() : Event.create(fixedSize, words);
            event.write(n, words);
            if (!queue.relaxedOffer(event)) {
                idle.reset();
                while (!queue.relaxedOffer(event)) {
                    idle.idle();
                }
            }
        }

        private Event nextEvent() {
            next = next + 1 == events.length ? 0 : next + 1;
            return events[next];
        }
    }

    @Override
    public String toString() {
        return (multiProducer ? "Mpsc" : "Spsc") + "ArrayQueue, " + slots + " slots, " + (recycled ? "recycled" : "new")
                + " events, " + Idling.words(idling);
    }
}
