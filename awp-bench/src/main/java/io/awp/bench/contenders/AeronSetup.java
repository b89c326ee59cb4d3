package io.awp.bench.contenders;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.Image;
import io.aeron.ImageFragmentAssembler;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.BitUtil;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.NoOpLock;
import org.agrona.concurrent.UnsafeBuffer;

/** One Aeron IPC stream through an embedded driver, from one producer thread to one spinning worker. */
public record AeronSetup(boolean multiProducer, int termBytes, Conductor conductor) implements Setup {
    private static final int STREAM = 1;
    private static final long NAP_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    /** The JVM is frozen between its turns, which must not look like the death of the driver or the client. */
    private static final long TIMEOUT_NANOS = TimeUnit.DAYS.toNanos(1);

    /** Who runs the driver's conductor, which cleans the log and gives the publication more room. */
    public enum Conductor {
        ITS_OWN_THREAD,
        THE_IDLE_WORKER,
        THE_WAITING_PRODUCER
    }

    public static List<Setup> choices(Workload work, boolean multiProducer) {
        // A message may take an eighth of a term.
        int least = BitUtil.findNextPositivePowerOfTwo(8 * work.traffic().maxBytes());
        return Stream.of(Conductor.values())
                .<Setup>flatMap(conductor -> IntStream.of(256 << 10, 4 << 20)
                        .map(bytes -> Math.max(bytes, least))
                        .distinct()
                        .mapToObj(bytes -> new AeronSetup(multiProducer, bytes, conductor)))
                .toList();
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        if (work.producers() != 1 || work.workers() != 1) {
            throw new IllegalArgumentException(
                    "Aeron is set up for 1 producer and 1 worker, not " + work.producers() + " and " + work.workers());
        }
        File directory = newDirectory();
        try {
            return new Link(work, sinks.get(0), this, new File(directory, "driver").getPath());
        } finally {
            // The files are mapped by now. They go at once, as a benchmark's JVM is killed and never closes its
            // contender.
            IoUtil.delete(directory, false);
        }
    }

    /** Prefers shared memory, as Aeron does: pages that are written back to a disk fault again and again. */
    private File newDirectory() {
        File memory = new File("/dev/shm");
        boolean fits = memory.canWrite() && memory.getUsableSpace() > 3L * termBytes + (16 << 20);
        Path parent = fits ? memory.toPath() : Path.of(System.getProperty("java.io.tmpdir"));
        try {
            return Files.createTempDirectory(
                            parent, "awp-bench-aeron-" + ProcessHandle.current().pid() + "-")
                    .toFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private MediaDriver launchDriver(String directory) {
        return MediaDriver.launch(new MediaDriver.Context()
                .aeronDirectoryName(directory)
                .threadingMode(ThreadingMode.INVOKER)
                .clientLivenessTimeoutNs(TIMEOUT_NANOS)
                .publicationUnblockTimeoutNs(2 * TIMEOUT_NANOS)
                .counterValuesBufferLength(1 << 20)
                .termBufferSparseFile(false)
                .ipcTermBufferLength(termBytes)
                .ipcMtuLength(16 << 10));
    }

    /** A driver, a client and the threads that use them. */
    private static final class Link implements Contender, Contender.Sender {
        private final MediaDriver driver;
        private final AgentInvoker conductor;
        private final Aeron client;
        private final Publication publication;
        private final boolean producerConducts;
        private final int size;
        private final BufferClaim claim = new BufferClaim();
        private final UnsafeBuffer wrapper = new UnsafeBuffer(new byte[0]);
        private final WorkerThreads threads = new WorkerThreads();

        Link(Workload work, Sink sink, AeronSetup setup, String directory) {
            driver = setup.launchDriver(directory);
            conductor = driver.sharedAgentInvoker();
            client = Aeron.connect(new Aeron.Context()
                    .aeronDirectoryName(directory)
                    .useConductorAgentInvoker(true)
                    .driverAgentInvoker(conductor)
                    .clientLock(NoOpLock.INSTANCE)
                    .preTouchMappedMemory(true)
                    .driverTimeoutMs(TimeUnit.NANOSECONDS.toMillis(TIMEOUT_NANOS)));
            Subscription subscription = client.addSubscription(CommonContext.IPC_CHANNEL, STREAM);
            publication = setup.multiProducer()
                    ? client.addPublication(CommonContext.IPC_CHANNEL, STREAM)
                    : client.addExclusivePublication(CommonContext.IPC_CHANNEL, STREAM);
            while (!subscription.isConnected() || publication.availableWindow() <= 0) {
                conductor.invoke();
                client.conductorAgentInvoker().invoke();
            }
            producerConducts = setup.conductor() == Conductor.THE_WAITING_PRODUCER;
            size = work.traffic().words();
            startThreads(work, subscription.imageAtIndex(0), sink, setup.conductor());
        }

        private void startThreads(Workload work, Image image, Sink sink, Conductor who) {
            int words = size;
            FragmentHandler handler = work.traffic().isRecorded()
                    ? new ImageFragmentAssembler(
                            (buffer, at, length, header) -> AgronaSetup.readMessage(buffer, at, length, sink))
                    : (buffer, at, length, header) -> AgronaSetup.read(buffer, at, Words.of(words), sink);
            boolean workerConducts = who == Conductor.THE_IDLE_WORKER;
            threads.startPolling(work, Idling.BUSY_SPIN, Pause.NONE, worker -> () -> {
                int count = image.poll(handler, 256);
                return count == 0 && workerConducts ? conductor.invoke() : count;
            });
            if (who == Conductor.ITS_OWN_THREAD) {
                threads.startUnpinned(() -> {
                    conductor.invoke();
                    LockSupport.parkNanos(NAP_NANOS);
                });
            }
        }

        @Override
        public Sender newSender() {
            return this;
        }

        @Override
        public void send(int key, long stamp) {
            int words = Words.of(size);
            while (mustRetry(publication.tryClaim(words * Long.BYTES, claim))) {
                Thread.onSpinWait();
            }
            AgronaSetup.write(claim.buffer(), claim.offset(), stamp, words);
            claim.commit();
        }

        @Override
        public void send(int key, byte[] message) {
            wrapper.wrap(message);
            while (mustRetry(publication.offer(wrapper, 0, message.length))) {
                Thread.onSpinWait();
            }
        }

        private boolean mustRetry(long result) {
            if (result > 0) {
                return false;
            }
            if (result != Publication.BACK_PRESSURED && result != Publication.ADMIN_ACTION) {
                throw new IllegalStateException("Aeron refused a frame: " + Publication.errorString(result));
            }
            if (producerConducts) {
                conductor.invoke();
            }
            return true;
        }

        @Override
        public void close() {
            threads.stop();
            CloseHelper.closeAll(client, driver);
        }
    }

    @Override
    public String toString() {
        return (multiProducer ? "concurrent" : "exclusive") + " publication, " + (termBytes >> 10)
                + " KiB terms, no bounds checks, conductor on " + Idling.words(conductor);
    }
}
