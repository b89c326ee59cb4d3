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
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One process's recording of a pool, from the claim on its directory to the mark of how it ended. A thread of its own, the
 * keeper, does the file work, so that a worker only stores to memory. A threadless pool does that work on its caller.
 *
 * <p>If any file cannot be written, the recording fails as a whole. It notes that in the run's file first. Unless it is best
 * effort it then fails every shard, and a worker takes no frame that it has no room to record.
 */
public final class Recording {
    private static final long POLL_NANOS = 20_000;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** How often the keeper looks for spent rings, and for files that have gone. */
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** How long an unclean shutdown waits for the files to be closed. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** How long a worker waits for a segment once a shutdown needs it to stop. */
    private static final long HALTED_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long FOREVER_NANOS = Long.MAX_VALUE / 4;
    private static final long USUAL_SNAPSHOT_BYTES = 64 << 20;

    /** Under a limit, the default distance between snapshots is at most this part of a shard's share. */
    private static final int SNAPSHOTS_PER_LIMIT = 8;

    /**
     * What the builder was given.
     *
     * @param limit the most bytes of all segments, or 0 for no limit
     * @param snapshotEvery 0 for the default
     */
    public record Settings(Path directory, long limit, boolean bestEffort, boolean resumes, long snapshotEvery) {
        long bytesBetweenSnapshots(int shards) {
            long usual = limit == 0
                    ? USUAL_SNAPSHOT_BYTES
                    : Math.min(USUAL_SNAPSHOT_BYTES, limit / shards / SNAPSHOTS_PER_LIMIT + 1);
            return !resumes ? 0 : snapshotEvery != 0 ? Math.min(snapshotEvery, 1L << 60) : usual;
        }
    }

    private final Settings settings;
    private final PoolConfig config;
    private final RunDirectory directory;
    private final SegmentStore store;
    private final KeyFile keys;
    private final List<MappedMemory> memories;
    private final Thread keeper;

    /** Forces snapshots to disk, so that the keeper never waits for that. */
    private final ExecutorService forcer;

    /** Whether the directory held a run already. */
    private final boolean continuesRun;

    // Set before any worker runs.
    private final List<Inheritance> inheritances = new ArrayList<>();
    private Instant startedAt = Instant.now();
    private long began = System.nanoTime();
    private @Nullable ByteBuffer runFile;
    private @Nullable WorkerGroup group;
    private @Nullable Notifier notifier;

    private long checkedAt = began;
    private volatile boolean failed;
    private volatile boolean ended;

    @SuppressWarnings("NullAway") // Its parts only keep the reference.
    private Recording(Settings settings, PoolConfig config, SegmentStore.Sizes sizes, RunDirectory directory)
            throws IOException {
        this.settings = settings;
        this.config = config;
        this.directory = directory;
        this.continuesRun = directory.holdsRun();
        this.store = new SegmentStore(directory, sizes, settings.resumes(), this::notice);
        this.keys = new KeyFile(directory, config.layout().shards());
        this.memories = IntStream.range(0, config.layout().shards())
                .mapToObj(shard -> new MappedMemory(this, directory, shard))
                .toList();
        this.keeper = Threads.daemon(config.name() + "-recorder", this::keep);
        this.forcer = Executors.newSingleThreadExecutor(task -> Threads.daemon(config.name() + "-snapshots", task));
    }

    /**
     * Takes the directory. A scratch pool runs the same code in a directory of its own inside, which it deletes at its end.
     *
     * @param maxPayload the largest payload of any frame
     */
    public static Recording claim(Settings settings, PoolConfig config, int maxPayload) {
        int shards = config.layout().shards();
        SegmentStore.Sizes sizes =
                SegmentStore.Sizes.of(settings.limit(), settings.bytesBetweenSnapshots(shards), shards, maxPayload);
        try {
            RunDirectory directory = config.scratch()
                    ? RunDirectory.claimScratchIn(settings.directory(), settings.resumes())
                    : RunDirectory.claim(settings.directory(), settings.resumes());
            try {
                return new Recording(settings, config, sizes, directory);
            } catch (IOException | RuntimeException | Error e) {
                directory.owner.release();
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

    // Going on from earlier processes, before the shards are made.

    public boolean continuesRun() {
        return continuesRun;
    }

    /** The number that tells this run from all others. */
    public long run() {
        return directory.run();
    }

    public Path path() {
        return directory.path;
    }

    /** Whether the files have been copied, or through a reboot, since a pool last used them. */
    public boolean hasMoved() throws IOException {
        return directory.owner.hasMoved();
    }

    public KeyFile keys() {
        return keys;
    }

    /**
     * Goes on with a run whose files have been checked. Time has moved on by the wall clock, but never back.
     *
     * @param lastTime the latest time in its journals
     */
    public void inherit(long run, Instant start, long lastTime, List<Inheritance> shards) {
        directory.continueRun(run);
        began -= Math.max(Duration.between(start, startedAt).toNanos(), lastTime + TimeUnit.MILLISECONDS.toNanos(1));
        startedAt = start;
        inheritances.addAll(shards);
        for (int i = 0; i < shards.size(); i++) {
            memories.get(i).inherit(shards.get(i));
        }
    }

    /** What the clock of a pool that resumes is ahead of {@link System#nanoTime()}. */
    public long clockOffset() {
        return Duration.between(Instant.EPOCH, startedAt).toNanos() - began;
    }

    // The start.

    public ShardMemory memoryOf(int shard) {
        return memories.get(shard);
    }

    /**
     * Gives each worker of a group that has not started its journal. A new run's file comes last, as it vouches for the rest.
     * Writing a shard's first checkpoint is what hands it from the earlier process to this one.
     */
    public void start(WorkerGroup workers) {
        notifier = workers.context().notifier();
        try {
            directory.owner.settle();
            if (continuesRun) {
                runFile = Mapping.forGood(directory.pathOf(FileHeader.Kind.RUN, 0, 0), FileChannel.MapMode.READ_WRITE);
                MappedFile.setStatus(runFile, RunFormat.STARTED | RunFormat.RESUMES);
            } else {
                directory.create(directory.header(FileHeader.Kind.KEYS, 0, 0, 0), 0, FileHeader.BYTES, bytes -> {});
            }
            for (Worker worker : workers.workers()) {
                plugInto(worker, continuesRun ? inheritances.get(worker.index()) : Inheritance.none());
            }
            store.refill(() -> true);
            if (!continuesRun) {
                runFile = RunFormat.createRunFile(directory, config, resumes() ? RunFormat.RESUMES : 0, startedAt)
                        .bytes();
            }
        } catch (IOException e) {
            throw cannotRecord(settings, e);
        }
        inheritances.clear();
        workers.context().keys().onNewKey(this::addKey);
        if (resumes()) {
            workers.shards().forEach(shard -> shard.barriers().onRetirement(this::retireKey));
        }
        group = workers;
        if (config.threadless()) {
            tend();
        } else {
            keeper.start();
        }
    }

    private void plugInto(Worker worker, Inheritance earlier) throws IOException {
        SegmentStore.Supply supply = store.addShard(earlier.segments());
        // The last process may have died before it could link the segment ahead of its last.
        link(worker.index(), earlier.segments(), 2);
        JournalWriter journal = new JournalWriter(this, supply, worker, earlier);
        worker.invoker().observeWith(journal);
        if (resumes()) {
            worker.addHookSource(new Snapshotter(worker, this, journal, supply, earlier));
        }
        link(worker.index(), earlier.segments(), 1);
        for (Path stale : earlier.stale()) {
            Files.delete(stale);
        }
    }

    /** Marks a segment, counted from the end, as continued, and frees its unused part. */
    private void link(int shard, List<Long> segments, int fromEnd) throws IOException {
        if (segments.size() >= fromEnd) {
            Path path = directory.pathOf(FileHeader.Kind.SEGMENT, shard, segments.get(segments.size() - fromEnd));
            Mapping segment = Mapping.of(path, FileChannel.MapMode.READ_WRITE);
            int end = RunFormat.endOf(MappedFile.status(segment.bytes()));
            MappedFile.setStatus(segment.bytes(), end | RunFormat.CONTINUED);
            segment.close();
            FileAccess.truncate(path, end);
        }
    }

    /** Marks the run as one to keep. Until then, the next start takes its files for leftovers. */
    public void markStarted() {
        synchronized (this) {
            mark(RunFormat.STARTED);
        }
        try {
            if (!continuesRun && !config.scratch() && !ended) {
                FileAccess.force(directory.pathOf(FileHeader.Kind.RUN, 0, 0));
                FileAccess.force(directory.path);
            }
        } catch (IOException e) {
            fail(0, e);
        }
    }

    /** Stores a key's labels, before any frame can carry its id. The caller holds the key table's lock. */
    private synchronized void addKey(Key key) {
        try {
            if (isActive()) {
                keys.add(key);
            }
        } catch (IOException e) {
            fail(key.shard(), e);
        }
    }

    private synchronized void retireKey(Key key, long position) {
        try {
            if (isActive()) {
                keys.retire(key, position);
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
            long pause = CHECK_NANOS;
            try {
                tend();
            } catch (OutOfMemoryError e) {
                pause = RETRY_NANOS;
            }
            Thread.interrupted();
            LockSupport.parkNanos(this, pause);
        }
        closeFiles();
    }

    private void tend() {
        try {
            store.refill(this::isActive);
            for (int i = 0; i < memories.size(); i++) {
                memories.get(i).dropRingsBefore(shard(i).rings().first());
            }
            if (System.nanoTime() - checkedAt >= 4 * CHECK_NANOS && isActive()) {
                checkedAt = System.nanoTime();
                requireInPlace();
            }
        } catch (IOException | RuntimeException | InternalError e) {
            fail(0, e);
        }
    }

    private void requireInPlace() throws IOException {
        if (!directory.owner.isInPlace() || !Files.exists(directory.pathOf(FileHeader.Kind.RUN, 0, 0))) {
            throw new IOException("its files have been deleted or moved");
        }
        store.requireInPlace();
    }

    void wakeKeeper() {
        if (!config.threadless()) {
            LockSupport.unpark(keeper);
        }
    }

    /** Waits if the keeper has fallen behind, which holds the shard's producers back. Returns null once the recording has failed. */
    SegmentStore.@Nullable Segment awaitSpare(SegmentStore.Supply supply, int shard) {
        for (long since = System.nanoTime(); supply.spare == null && !failed; ) {
            if (config.threadless()) {
                tend();
            } else if (!isStopping(shard(shard).flags())) {
                LockSupport.parkNanos(this, POLL_NANOS);
                since = System.nanoTime();
            } else if (System.nanoTime() - since > HALTED_PATIENCE_NANOS) {
                fail(shard, new IOException("no segment was ready by the shutdown's deadline"));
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

    /** Runs a step that waits for the disk. */
    void force(Runnable step) {
        if (config.threadless()) {
            step.run();
        } else {
            forcer.execute(step);
        }
    }

    long bytesBetweenSnapshots(long lastSnapshotBytes) {
        boolean adapts = settings.snapshotEvery() == 0 && settings.limit() == 0;
        return Math.max(settings.bytesBetweenSnapshots(memories.size()), adapts ? lastSnapshotBytes : 0);
    }

    // Failure, and the end.

    /** When it returns, the shards have failed if they must. During the start it throws instead. */
    public synchronized void fail(int shard, Throwable cause) {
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
        ByteBuffer file = Objects.requireNonNull(runFile);
        MappedFile.setStatus(file, MappedFile.status(file) | bits);
    }

    /** Notices files that have gone since the keeper last looked, ahead of the shutdown report. */
    public void checkBeforeReport() {
        if (!Files.exists(directory.pathOf(FileHeader.Kind.RUN, 0, 0))) {
            fail(0, new IOException("its files have been deleted or moved"));
        }
    }

    /** Marks how the run ended, and lets readers in. No worker may write any more. A clean run is then on disk. */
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
            Threads.join(keeper, System.nanoTime() + (clean ? FOREVER_NANOS : PATIENCE_NANOS));
        }
    }

    /** What is left if this fails is still a whole recording. */
    private void closeFiles() {
        try {
            try {
                forcer.shutdown();
                Threads.await(
                        forcer::isTerminated,
                        nanos -> forcer.awaitTermination(nanos, TimeUnit.NANOSECONDS),
                        System.nanoTime() + FOREVER_NANOS);
                if (runFile != null && (MappedFile.status(runFile) & RunFormat.ENDED) != 0) {
                    tidy((MappedFile.status(runFile) & RunFormat.CLEAN) != 0);
                }
            } finally {
                directory.owner.release();
            }
            if (config.scratch()) {
                RunDirectory.deleteScratch(directory.path);
            }
        } catch (IOException e) {
            Log.write(System.Logger.Level.WARNING, "pool " + config.name() + " could not tidy its recording", e);
        }
    }

    private void tidy(boolean clean) throws IOException {
        store.close();
        // A pool that resumes finds its positions and its conflated keys' sequences in these.
        if (clean && (!resumes() || config.scratch())) {
            for (MappedMemory memory : memories) {
                memory.deleteAll();
            }
        }
        if (clean && !config.scratch()) {
            directory.force();
        }
    }

    /** Lets go of the directory of a pool that could not start. A new run's files go, and an earlier one's stay. */
    public void discard(Throwable startFailure) {
        synchronized (this) {
            ended = true;
            failed = true;
        }
        wakeKeeper();
        Threads.join(keeper, System.nanoTime() + PATIENCE_NANOS);
        try {
            if (continuesRun || !Files.exists(directory.path)) {
                directory.owner.release();
            } else {
                directory.discard();
            }
            if (config.scratch()) {
                Files.deleteIfExists(directory.path);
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

    RunDirectory directory() {
        return directory;
    }

    boolean isActive() {
        return !failed && !ended;
    }

    boolean isBestEffort() {
        return settings.bestEffort();
    }

    boolean resumes() {
        return settings.resumes();
    }

    /** Nanoseconds since the run's start. */
    long time() {
        return System.nanoTime() - began;
    }
}
