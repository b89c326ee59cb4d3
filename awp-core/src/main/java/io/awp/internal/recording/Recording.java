package io.awp.internal.recording;

import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.ShutdownReport;
import io.awp.internal.concurrent.Text;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.event.Event;
import io.awp.internal.event.Log;
import io.awp.internal.event.Notifier;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.shard.ShardMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One pool's recording, from the claim on its directory to the mark of how it ended. A thread of its own, the keeper, does
 * the file work, so that a worker only stores to memory. A threadless pool does that work on its caller.
 *
 * <p>If any file cannot be written, the recording fails as a whole. It notes that in the run's file first. Unless it is best
 * effort it then fails every shard, and a worker takes no frame that it has no room to record.
 */
public final class Recording {
    private static final long POLL_NANOS = 20_000;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** How often the keeper looks for spent rings, while a shard has several. */
    private static final long RING_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** How long a worker waits for a segment, and a shutdown for the files to be closed. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** How long a worker waits once a shutdown needs it to stop. */
    private static final long HALTED_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /**
     * What the builder was given.
     *
     * @param limit the most bytes of all segments, or 0 for no limit
     */
    public record Settings(Path directory, long limit, boolean bestEffort) {}

    private final Settings settings;
    private final PoolConfig config;
    private final RunDirectory directory;
    private final SegmentStore store;
    private final KeyFile keys;
    private final List<MappedMemory> memories;
    private final Thread keeper;
    private final long began = System.nanoTime();

    // Set once, before any worker runs.
    private @Nullable MappedFile runFile;
    private @Nullable WorkerGroup group;
    private @Nullable Notifier notifier;

    private volatile boolean failed;
    private volatile boolean ended;

    @SuppressWarnings("NullAway") // Its parts only keep the reference.
    private Recording(Settings settings, PoolConfig config, SegmentStore.Sizes sizes, RunDirectory directory) {
        this.settings = settings;
        this.config = config;
        this.directory = directory;
        this.store = new SegmentStore(directory, sizes, this::notice);
        this.keys = new KeyFile(directory.keyFile);
        this.memories = IntStream.range(0, config.layout().shards())
                .mapToObj(shard -> new MappedMemory(this, directory, shard))
                .toList();
        this.keeper = Threads.daemon(config.name() + "-recorder", this::keep);
    }

    /**
     * Takes the directory. A scratch pool runs the same code in a directory of its own inside, which it deletes at its end.
     *
     * @param maxPayload the largest payload of any frame
     */
    public static Recording claim(Settings settings, PoolConfig config, int maxPayload) {
        SegmentStore.Sizes sizes =
                SegmentStore.Sizes.of(settings.limit(), config.layout().shards(), maxPayload);
        try {
            RunDirectory directory = config.scratch()
                    ? RunDirectory.claimScratchIn(settings.directory())
                    : RunDirectory.claim(settings.directory());
            try {
                return new Recording(settings, config, sizes, directory);
            } catch (RuntimeException | Error e) {
                directory.discard();
                throw e;
            }
        } catch (IOException e) {
            throw cannotRecord(settings, e);
        }
    }

    private static IllegalStateException cannotRecord(Settings settings, Throwable cause) {
        String why = cause.getClass() == IOException.class ? cause.getMessage() : Text.of(cause);
        return new IllegalStateException("cannot record to " + Text.escape(settings.directory() + ": " + why), cause);
    }

    public ShardMemory memoryOf(int shard) {
        return memories.get(shard);
    }

    /** Gives each worker of a group that has not started its journal. The run's file comes last, as it vouches for the rest. */
    public void start(WorkerGroup workers) {
        notifier = workers.context().notifier();
        try {
            for (Worker worker : workers.workers()) {
                worker.invoker().observeWith(new JournalWriter(this, store.addShard(), worker.index()));
            }
            store.refill(() -> true);
            runFile = RunFormat.createRunFile(directory, config);
        } catch (IOException e) {
            throw cannotRecord(settings, e);
        }
        group = workers;
        if (!config.threadless()) {
            keeper.start();
        }
    }

    /** Stores a key's labels, before any frame can carry its id. The caller holds the key table's lock. */
    public synchronized void addKey(Key key) {
        try {
            if (isActive()) {
                keys.write(key);
            }
        } catch (IOException e) {
            fail(key.shard(), e);
        }
    }

    private void notice(PoolEvent.Kind kind, int shard, String text) {
        Objects.requireNonNull(notifier)
                .post(Event.of(kind, config.name(), shard).causedBy(new IOException(text)));
    }

    // The keeper.

    private void keep() {
        while (!ended) {
            long pause;
            try {
                pause = tend() ? RING_CHECK_NANOS : Long.MAX_VALUE;
            } catch (OutOfMemoryError e) {
                pause = RETRY_NANOS;
            }
            Thread.interrupted();
            LockSupport.parkNanos(this, pause);
        }
        closeFiles();
    }

    /** Returns whether any shard has a ring that will be spent. */
    private boolean tend() {
        boolean several = false;
        try {
            store.refill(this::isActive);
            for (int i = 0; i < memories.size(); i++) {
                several |= memories.get(i).dropRingsBefore(shard(i).rings().first());
            }
        } catch (IOException | RuntimeException | InternalError e) {
            fail(0, e);
        }
        return several;
    }

    void wakeKeeper() {
        if (!config.threadless()) {
            LockSupport.unpark(keeper);
        }
    }

    /**
     * Waits if the keeper has fallen behind, which holds the shard's producers back. Returns null once the recording
     * has failed.
     */
    SegmentStore.@Nullable Segment awaitSpare(SegmentStore.Supply supply, int shard) {
        long since = System.nanoTime();
        while (supply.spare == null && !failed) {
            long waited = System.nanoTime() - since;
            if (config.threadless()) {
                tend();
            } else if (waited > (isStopping(shard(shard).flags()) ? HALTED_PATIENCE_NANOS : PATIENCE_NANOS)) {
                fail(
                        shard,
                        new IOException("no segment was ready in " + TimeUnit.NANOSECONDS.toMillis(waited) + " ms"));
            } else {
                LockSupport.parkNanos(this, POLL_NANOS);
            }
        }
        return supply.spare;
    }

    /** A shard that has only failed is in no hurry, and must not take the others with it. */
    private static boolean isStopping(ShardFlags flags) {
        return flags.has(ShardFlags.CLOSED) && flags.has(ShardFlags.HALTED);
    }

    // Failure, and the end.

    /** When it returns, the shards have failed if they must. During the start it throws instead. */
    synchronized void fail(int shard, Throwable cause) {
        IllegalStateException failure = cannotRecord(settings, cause);
        if (group == null) {
            throw failure;
        }
        if (isActive()) {
            PoolContext context = group.context();
            mark(RunFormat.RECORDING_FAILED | (isBestEffort() ? RunFormat.WENT_ON_UNRECORDED : 0));
            context.report(PoolEvent.Kind.RECORDING_FAILURE, shard(shard), failure);
            for (int i = 0; i < memories.size() && !isBestEffort(); i++) {
                // The journal cannot go on, so the shard must not be reopened.
                shard(i).fault = failure;
                context.fail(shard(i), failure);
            }
            failed = true;
        }
    }

    private void mark(int bits) {
        MappedFile file = Objects.requireNonNull(runFile);
        file.setStatus(file.status() | bits);
    }

    /** Marks how the run ended, and lets readers in. No worker may write any more. */
    public void end(ShutdownReport report) {
        boolean clean = report.isClean();
        synchronized (this) {
            if (ended) {
                return;
            }
            mark(RunFormat.ENDED | (clean ? RunFormat.CLEAN : 0));
            ended = true;
        }
        if (config.threadless()) {
            closeFiles();
        } else {
            wakeKeeper();
            Threads.join(keeper, System.nanoTime() + PATIENCE_NANOS);
        }
    }

    /** What is left if this fails is still a whole recording. */
    private void closeFiles() {
        try {
            try {
                if (runFile != null && (runFile.status() & RunFormat.ENDED) != 0) {
                    tidy(runFile.status());
                }
            } finally {
                directory.release();
            }
        } catch (IOException e) {
            Log.write(System.Logger.Level.WARNING, "pool " + config.name() + " could not tidy its recording", e);
        }
    }

    private void tidy(int status) throws IOException {
        store.trim();
        if ((status & RunFormat.CLEAN) != 0) {
            for (MappedMemory memory : memories) {
                memory.deleteAll();
            }
        }
        if (config.scratch()) {
            directory.discard();
            Files.delete(directory.path);
        }
    }

    /** Deletes the files of a pool that could not start, so that the next attempt can have the directory. */
    public void discard(Throwable startFailure) {
        synchronized (this) {
            ended = true;
            failed = true;
        }
        wakeKeeper();
        Threads.join(keeper, System.nanoTime() + PATIENCE_NANOS);
        try {
            directory.discard();
            if (config.scratch()) {
                Files.delete(directory.path);
            }
        } catch (IOException e) {
            startFailure.addSuppressed(e);
        }
    }

    /** Throws as a submit would, unless the shard goes on. */
    void requireOpen(int shard) {
        if (!isBestEffort()) {
            shard(shard).requireOpen();
        }
    }

    private Shard shard(int index) {
        return Objects.requireNonNull(group).shards().get(index).shard();
    }

    boolean isActive() {
        return !failed && !ended;
    }

    boolean isBestEffort() {
        return settings.bestEffort();
    }

    /** Nanoseconds since the start, by which a replay orders the shards. */
    long time() {
        return System.nanoTime() - began;
    }
}
