package io.awp.bench.contenders;

import io.awp.Key;
import io.awp.MessageType;
import io.awp.RingMode;
import io.awp.WorkerPool;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import java.util.List;

/** A pool whose generated frames of 64 bytes go in and come out as a record. */
public record TypedSetup() implements Setup {
    private static final MessageType<Message> MESSAGE = MessageType.of(1, Message.class);

    record Message(long w0, long w1, long w2, long w3, long w4, long w5, long w6, long w7) {}

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        WorkerPool pool = AwpSetup.of(RingMode.MPSC)
                .builder(work, sinks, sinks)
                .handlerFactory(worker -> {
                    Sink sink = sinks.get(worker.index());
                    return frame -> {
                        Message m = frame.as(MESSAGE);
                        sink.accept(m.w0(), m.w0() + m.w1() + m.w2() + m.w3() + m.w4() + m.w5() + m.w6() + m.w7());
                    };
                })
                .start();
        Key[] keys = AwpSetup.keys(work, pool);
        return Contender.of(
                () -> new Contender.Sender() {
                    @Override
                    public void send(int key, long n) {
                        pool.submit(
                                keys[key], MESSAGE, new Message(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7));
                    }

                    @Override
                    public void send(int key, byte[] message) {
                        throw new UnsupportedOperationException("this contender takes generated frames");
                    }
                },
                pool::close);
    }

    @Override
    public List<String> jvmFlags() {
        return List.of(OPEN_INTERNALS);
    }

    @Override
    public String toString() {
        return "MPSC, a record of 8 longs";
    }
}
