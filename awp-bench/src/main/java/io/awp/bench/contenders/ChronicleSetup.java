package io.awp.bench.contenders;

import io.awp.bench.work.RecordingPlace;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.wire.DocumentContext;

/** Chronicle Queue with an appender and a spinning tailer. A document is a key's number and a recorded message, as raw bytes. */
public record ChronicleSetup(RecordingPlace place, Pause pause) implements Setup {
    /** Without this flag, Chronicle's libraries may report their use over the network. */
    public static final String NO_ANALYTICS = "-Dchronicle.analytics.disable=true";

    private static final List<String> FLAGS = List.of(
            NO_ANALYTICS,
            "-Dchronicle.announcer.disable=true",
            "-Djvm.resource.tracing=false",
            "-Ddisable.single.threaded.check=true",
            "--add-opens=java.base/java.io=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED");

    /** The most documents that the tailer reads in one pass. */
    private static final int PASS = 1024;

    /** Returns the set-up as shipped and, behind a saturating producer, one whose tailer pauses. */
    public static List<Setup> choices(Workload work, RecordingPlace place) {
        return (work.traffic().isPaced() ? Stream.of(Pause.NONE) : Stream.of(Pause.NONE, new Pause(15)))
                .<Setup>map(pause -> new ChronicleSetup(place, pause))
                .toList();
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        if (!Boolean.getBoolean("chronicle.analytics.disable")) {
            throw new IllegalStateException("Chronicle Queue runs only in a JVM with " + NO_ANALYTICS);
        }
        Path run = place.newRun();
        ChronicleQueue queue = ChronicleQueue.singleBuilder(run).build();
        WorkerThreads threads = new WorkerThreads();
        threads.startPolling(work, Idling.BUSY_SPIN, pause, worker -> poller(queue.createTailer(), sinks.get(0)));
        return Contender.of(() -> sender(queue.createAppender()), () -> {
            threads.stopWithoutInterrupt();
            queue.close();
            RecordingPlace.delete(run);
        });
    }

    private static Contender.Sender sender(ExcerptAppender appender) {
        return new Contender.Sender() {
            @Override
            public void send(int key, byte[] message) {
                try (DocumentContext document = appender.writingDocument()) {
                    document.wire().bytes().writeInt(key).write(message);
                }
            }

            @Override
            public void send(int key, long stamp) {
                throw new UnsupportedOperationException("this contender takes recorded messages");
            }
        };
    }

    private static IntSupplier poller(ExcerptTailer tailer, Sink sink) {
        return () -> {
            int count = 0;
            while (count < PASS && readOne(tailer, sink)) {
                count++;
            }
            return count;
        };
    }

    private static boolean readOne(ExcerptTailer tailer, Sink sink) {
        try (DocumentContext document = tailer.readingDocument()) {
            if (!document.isPresent()) {
                return false;
            }
            Bytes<?> bytes = document.wire().bytes();
            long first = bytes.readPosition() + Integer.BYTES;
            long last = bytes.readLimit() - Long.BYTES;
            // The store reads in place with fewer checks than the cursor over it.
            var store = bytes.bytesStore();
            long sum = store.readLong(last);
            for (long at = first; at < last; at += Long.BYTES) {
                sum += store.readLong(at);
            }
            sink.accept(store.readLong(first), sum);
            return true;
        }
    }

    @Override
    public boolean pauses() {
        return pause.isOn();
    }

    @Override
    public boolean grows() {
        return true;
    }

    @Override
    public List<String> jvmFlags() {
        return Stream.concat(Setup.super.jvmFlags().stream(), FLAGS.stream()).toList();
    }

    @Override
    public String toString() {
        return "an appender and a tailer " + place.words() + ", on fresh pages" + pause.words();
    }
}
