package io.awp.bench.contenders;

import io.awp.Frame;
import io.awp.Key;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import io.awp.bench.work.RecordingPlace;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import io.awp.journal.Journal;
import io.awp.journal.JournalFollower;
import io.awp.journal.RecordedCall;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A follower that reads recorded traffic from a resuming pool's journal. The pool is threadless, and its one producer runs it.
 * So one thread writes and one reads, as with an appender and a tailer, and two cores are enough.
 */
public record FollowerSetup(RecordingPlace place) implements Setup {
    /** The pool never waits for a follower, so the producer does after this many frames, lest it overtake. */
    private static final int MAX_LEAD = 1 << 13;

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        Path run = place.newRun();
        Sink handled = new Sink();
        Sink followed = sinks.get(0);
        ThreadlessPool pool = WorkerPool.builder()
                .workers(1)
                .handlerPerKey(key -> new JournalSetup.Reader(handled))
                .resumeFrom(run)
                .startThreadless();
        JournalFollower follower = Journal.follow(run);
        Consumer<RecordedCall> read = call -> {
            Optional<Frame> frame = call.frame();
            if (frame.isPresent()) {
                AwpSetup.readMessage(frame.get(), followed);
            }
        };
        WorkerThreads threads = new WorkerThreads();
        threads.startPolling(work, Idling.BUSY_SPIN, Pause.NONE, worker -> () -> follower.poll(read));
        return Contender.of(() -> sender(pool, AwpSetup.keys(work, pool), followed), () -> {
            threads.stopWithoutInterrupt();
            follower.close();
            pool.close();
            RecordingPlace.delete(run);
        });
    }

    private static Contender.Sender sender(ThreadlessPool pool, Key[] keys, Sink followed) {
        return new Contender.Sender() {
            private long sent;

            @Override
            public void send(int key, byte[] message) {
                pool.submit(keys[key], message);
                pool.drain();
                if (++sent % MAX_LEAD == 0) {
                    while (sent - followed.count() > MAX_LEAD) {
                        Thread.yield();
                    }
                }
            }

            @Override
            public void send(int key, long stamp) {
                throw new UnsupportedOperationException("this contender takes recorded messages");
            }
        };
    }

    @Override
    public long bytesUntilSteady() {
        return JournalSetup.STEADY_BYTES;
    }

    @Override
    public List<String> jvmFlags() {
        return List.of(OPEN_INTERNALS);
    }

    @Override
    public String toString() {
        return "a follower of a threadless pool, resumeFrom " + place.words() + ", reusing its pages";
    }
}
