package io.awp.bench;

import com.lmax.disruptor.BatchEventProcessor;
import com.lmax.disruptor.BatchEventProcessorBuilder;
import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.RingBuffer;
import net.openhft.affinity.Affinity;

/** A multi-producer Disruptor, with the payload in the fields of its events. */
final class DisruptorContender implements Contender {
    /** As many frames as the pool's default ring holds. */
    private static final int SLOTS = 8192;

    private static final class Event {
        long w0, w1, w2, w3, w4, w5, w6, w7;
    }

    @Override
    public void run(int frames, int workerCpu, Tally tally) throws InterruptedException {
        RingBuffer<Event> ring = RingBuffer.createMultiProducer(Event::new, SLOTS, new BusySpinWaitStrategy());
        BatchEventProcessor<Event> processor = new BatchEventProcessorBuilder()
                .build(
                        ring,
                        ring.newBarrier(),
                        (e, sequence, endOfBatch) ->
                                tally.addFrame(e.w0 + e.w1 + e.w2 + e.w3 + e.w4 + e.w5 + e.w6 + e.w7));
        ring.addGatingSequences(processor.getSequence());
        Thread worker = new Thread(() -> {
            Affinity.setAffinity(workerCpu);
            processor.run();
        });
        worker.start();
        while (!processor.isRunning()) {
            Thread.yield();
        }
        tally.begin();
        for (int n = 0; n < frames; n++) {
            send(ring, n);
        }
        while (processor.getSequence().get() < frames - 1) {
            Thread.onSpinWait();
        }
        processor.halt();
        worker.join();
    }

    private static void send(RingBuffer<Event> ring, long n) {
        long sequence = ring.next();
        Event event = ring.get(sequence);
        event.w0 = n;
        event.w1 = n + 1;
        event.w2 = n + 2;
        event.w3 = n + 3;
        event.w4 = n + 4;
        event.w5 = n + 5;
        event.w6 = n + 6;
        event.w7 = n + 7;
        ring.publish(sequence);
    }
}
