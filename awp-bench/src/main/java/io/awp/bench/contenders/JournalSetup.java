package io.awp.bench.contenders;

import io.awp.Frame;
import io.awp.KeyHandler;
import io.awp.RingMode;
import io.awp.Stateful;
import io.awp.WorkerPool;
import io.awp.bench.work.RecordingPlace;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A pool with a stateful handler for each key, which keeps a journal of recorded traffic or, for comparison, does not. */
public record JournalSetup(Kind kind, RecordingPlace place) implements Setup {
    /** A resuming shard keeps about three times 64 MiB by default, so after this much it only reuses its files. */
    static final long STEADY_BYTES = 256 << 20;

    /** What the pool keeps. */
    public enum Kind {
        NOTHING,
        SNAPSHOTS,
        EVERYTHING
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        Path run = place.newRun();
        AwpSetup plain = AwpSetup.of(RingMode.MPSC);
        WorkerPool.Builder builder = plain.builder(work, sinks, sinks)
                .handlerPerKey(key -> new Reader(sinks.get(key.worker().index())));
        WorkerPool pool = (switch (kind) {
                    case NOTHING -> builder;
                    case SNAPSHOTS -> builder.resumeFrom(run);
                    case EVERYTHING -> builder.recordTo(run);
                })
                .start();
        return Contender.of(plain.contender(work, pool)::newSender, () -> {
            pool.close();
            RecordingPlace.delete(run);
        });
    }

    @Override
    public long bytesUntilSteady() {
        return kind == Kind.SNAPSHOTS ? STEADY_BYTES : 0;
    }

    @Override
    public boolean grows() {
        return kind == Kind.EVERYTHING;
    }

    @Override
    public List<String> jvmFlags() {
        return List.of(OPEN_INTERNALS);
    }

    @Override
    public String toString() {
        return "MPSC, a handler for each key"
                + switch (kind) {
                    case NOTHING -> "";
                    case SNAPSHOTS -> ", resumeFrom " + place.words() + ", reusing its pages";
                    case EVERYTHING -> ", recordTo " + place.words() + ", on fresh pages";
                };
    }

    /** Reads a key's messages in full. Its state is their number. */
    static final class Reader implements KeyHandler, Stateful {
        private final Sink sink;
        private long messages;

        Reader(Sink sink) {
            this.sink = sink;
        }

        @Override
        public void onFrame(Frame frame) {
            messages++;
            AwpSetup.readMessage(frame, sink);
        }

        @Override
        public void save(DataOutput out) throws IOException {
            out.writeLong(messages);
        }

        @Override
        public void restore(DataInput in) throws IOException {
            messages = in.readLong();
        }
    }
}
