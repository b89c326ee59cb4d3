package io.awp.internal.recording;

import io.awp.Stateful;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.Invoker;
import io.awp.internal.dispatch.Source;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.event.Activity;
import io.awp.internal.keyed.KeyedWorker;
import io.awp.internal.shard.ShardFlags;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one shard's snapshots, between two batches of its worker. The worker begins a segment and writes the state to a file.
 * Another thread then forces that to disk and gives it its name, and only then does it count. The journal from the snapshot
 * before is kept, so that a resume can fall back to that one.
 *
 * <p>A call that has thrown may not throw in a replay, and may then go further than it did. So a snapshot also follows a throw, as
 * soon as that costs the shard little.
 */
public final class Snapshotter implements Source {
    private static final long LEAST_REST_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Snapshots that follow throws take at most one part in this many of the worker's time. */
    private static final int REST_PER_HOLD = 100;

    private final Worker worker;
    private final Recording recording;
    private final RunDirectory directory;
    private final JournalWriter journal;
    private final SegmentStore.Supply supply;
    private final @Nullable KeyedWorker keyed;
    private final Queue<CompletableFuture<@Nullable Void>> requests = new ConcurrentLinkedQueue<>();

    /** How much the journal will have written when the next is due. */
    private long dueAt;

    private long lastBytes;
    private long throwsCovered;
    private long restUntil = System.nanoTime();

    /** Set while one is on its way to disk. No other begins meanwhile, but the last. */
    private volatile boolean forcing;

    // Only the thread that forces uses these.
    private final List<Long> kept;
    private long newest;

    Snapshotter(
            Worker worker,
            Recording recording,
            JournalWriter journal,
            SegmentStore.Supply supply,
            Inheritance earlier) {
        this.worker = worker;
        this.recording = recording;
        this.directory = recording.directory();
        this.journal = journal;
        this.supply = supply;
        this.keyed = worker.source(KeyedWorker.class);
        this.dueAt = recording.bytesBetweenSnapshots(0);
        this.kept = new ArrayList<>(earlier.snapshots());
        this.newest = earlier.snapshot();
    }

    /** Asks for a snapshot. Any thread may call it. */
    public CompletableFuture<@Nullable Void> request() {
        CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
        requests.add(done);
        worker.shard().wakeWorkers();
        return done;
    }

    @Override
    public boolean hasWork() {
        boolean afterThrow = journal.throwCount() != throwsCovered && System.nanoTime() - restUntil >= 0;
        return (journal.written() >= dueAt || afterThrow || !requests.isEmpty())
                && !forcing
                && !worker.shard().flags().has(ShardFlags.SETTLING);
    }

    @Override
    public int poll(Invoker invoker, int limit) {
        if (!hasWork() || !invoker.mayCall()) {
            return 0;
        }
        long began = System.nanoTime();
        take(invoker);
        restUntil = System.nanoTime() + Math.max(LEAST_REST_NANOS, REST_PER_HOLD * (System.nanoTime() - began));
        return 1;
    }

    @Override
    public long nextDeadline() {
        return journal.throwCount() == throwsCovered || forcing ? PoolConfig.NEVER : restUntil + worker.clockOffset();
    }

    /** A halt is in a hurry, but a threadless pool always ends with one. */
    @Override
    public void beforeStop(Invoker invoker) {
        if (worker.context().config().threadless() || !worker.shard().flags().has(ShardFlags.HALTED)) {
            invoker.endBatch();
            take(invoker);
        }
    }

    private void take(Invoker invoker) {
        CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
        for (CompletableFuture<@Nullable Void> request; (request = requests.poll()) != null; ) {
            relay(done, request);
        }
        dueAt = journal.written() + recording.bytesBetweenSnapshots(0);
        throwsCovered = journal.throwCount();
        Object stateless = firstHandlerWithoutState();
        long number = stateless == null ? journal.beginSegment() : -1;
        if (number < 0) {
            done.completeExceptionally(new IllegalStateException(
                    stateless == null
                            ? "the recording has failed"
                            : "the handler " + stateless.getClass().getName() + " is not Stateful"));
            return;
        }
        invoker.call(Activity.SNAPSHOT, null, 0, number, this::write, done);
        if (!done.isDone()) {
            dueAt = journal.written() + recording.bytesBetweenSnapshots(lastBytes);
            forcing = true;
            recording.force(() -> publish(number, done));
        }
    }

    private static void relay(CompletableFuture<@Nullable Void> from, CompletableFuture<@Nullable Void> to) {
        var unused = from.whenComplete((result, failure) -> {
            boolean ignored = failure == null ? to.complete(null) : to.completeExceptionally(failure);
        });
    }

    private @Nullable Object firstHandlerWithoutState() {
        Stream<Object> handlers = keyed == null
                ? Stream.of(worker.instance().handler())
                : keyed.states().stream().map(state -> Objects.requireNonNull(state.handler()));
        return handlers.filter(handler -> !(handler instanceof Stateful))
                .findFirst()
                .orElse(null);
    }

    private void write(CompletableFuture<@Nullable Void> done, long number) throws IOException {
        try {
            FileHeader header = directory.header(FileHeader.Kind.SNAPSHOT, worker.index(), 0, number);
            lastBytes = SnapshotFile.write(
                    unfinished(number), header, new SnapshotFile.Summary(recording.time(), journal.received()), worker);
        } catch (IOException | RuntimeException | Error e) {
            done.completeExceptionally(e);
            Files.deleteIfExists(unfinished(number));
            throw e;
        }
    }

    private void publish(long number, CompletableFuture<@Nullable Void> done) {
        try {
            FileAccess.force(unfinished(number));
            Files.move(unfinished(number), pathOf(number), StandardCopyOption.ATOMIC_MOVE);
            FileAccess.force(directory.path);
            for (long old : kept) {
                if (old != newest) {
                    Files.deleteIfExists(pathOf(old));
                }
            }
            kept.removeIf(old -> old != newest);
            kept.add(number);
            supply.releaseUntil(newest);
            newest = number;
            recording.wakeKeeper();
            done.complete(null);
        } catch (IOException | RuntimeException e) {
            done.completeExceptionally(e);
            recording.fail(worker.index(), e);
        } finally {
            forcing = false;
            worker.shard().wakeWorkers();
        }
    }

    private Path pathOf(long number) {
        return directory.pathOf(FileHeader.Kind.SNAPSHOT, worker.index(), number);
    }

    private Path unfinished(long number) {
        return pathOf(number).resolveSibling(pathOf(number).getFileName() + RunDirectory.UNFINISHED);
    }
}
