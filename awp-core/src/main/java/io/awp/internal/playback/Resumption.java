package io.awp.internal.playback;

import io.awp.ErrorPolicy;
import io.awp.internal.concurrent.Counts;
import io.awp.internal.concurrent.Text;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.Layout;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.conflation.ConflatedSource;
import io.awp.internal.conflation.ConflationQueue;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerInstance;
import io.awp.internal.emit.Outbox;
import io.awp.internal.event.Activity;
import io.awp.internal.feed.Origins;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.Inheritance;
import io.awp.internal.recording.Place;
import io.awp.internal.recording.Recording;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.ring.Trailer;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.shard.ShardMemory;
import io.awp.journal.JournalException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The start of a pool that resumes. It checks all that earlier processes have left before it changes any of it, and then hands
 * each part to its new owner: keys to the table, rings to the shards, and each shard's journal to a {@link CatchUp}.
 */
public final class Resumption {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Recording recording;
    private final PoolConfig config;
    private final KeyTable keys;

    // By shard. These are empty for a new run.
    private final List<History> histories = new ArrayList<>();
    private final List<ConflationRecovery> conflated = new ArrayList<>();

    /** By origin, the emitted frames in its journal and its rings. */
    private final List<Counts> arrived = new ArrayList<>();

    /** The keys whose retirement has yet to be passed. */
    private final List<KeyName.Stored> retiring = new ArrayList<>();

    /** By origin, the frames of native feeds that all shards have had. */
    private final Counts fed = new Counts();

    private final List<CatchUp> sources = new ArrayList<>();
    private volatile boolean released;

    /** Reads the recording's directory, before the pool's shards are made. */
    public Resumption(Recording recording, PoolConfig config, KeyTable keys) {
        this.recording = recording;
        this.config = config;
        this.keys = keys;
        keys.keepIdsOnTheirShards();
        try {
            if (recording.continuesRun()) {
                read(new RunFiles(recording.path(), recording.hasMoved()));
            }
        } catch (IOException e) {
            throw refusal(Text.of(e), e);
        } catch (JournalException e) {
            throw refusal(
                    e.getMessage() + ". Nothing has been changed. Put back a copy that was made while no pool ran, or"
                            + " read what is sound with Journal.open and send it to a pool on an empty directory",
                    e);
        }
    }

    private IllegalStateException refusal(String why, @Nullable Throwable cause) {
        return new IllegalStateException(
                "cannot resume from " + Text.escape(recording.path().toString()) + ": " + why, cause);
    }

    private void require(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            throw refusal(otherwise.get(), null);
        }
    }

    private void read(RunFiles files) {
        Layout layout = config.layout();
        require(
                files.has(RunFormat.RESUMES),
                () -> "it was written " + (files.version == 1 ? "in format 1, by release 0.2.0" : "by recordTo")
                        + ", and lacks what a resume needs; replay it with Journal.open, and name an empty directory here");
        require(
                files.shards == layout.shards() && files.broadcastShards == layout.broadcastWorkers(),
                () -> "it has " + files.shards + " shards, of which " + files.broadcastShards
                        + " are for broadcast feeds, but this pool has " + layout.shards() + " and "
                        + layout.broadcastWorkers() + "; set workers and broadcastFeeds as they were");
        for (int shard = 0; shard < files.shards; shard++) {
            histories.add(
                    History.read(files, shard, config.callbacks().errorPolicy() == ErrorPolicy.FAIL_SHARD_STRICT));
        }
        inheritKeys(files);
        UnhandledKeys unhandledKeys = new UnhandledKeys(files);
        long[] firstRings = IntStream.range(0, files.shards)
                .mapToLong(shard -> checkBacklog(files, shard, unhandledKeys))
                .toArray();
        List<Inheritance> shards = IntStream.range(0, files.shards)
                .mapToObj(shard -> takeOver(files, shard, firstRings[shard]))
                .toList();
        recording.inherit(
                files.run,
                files.startedAt,
                histories.stream().mapToLong(history -> history.lastTime).max().orElse(0),
                shards);
    }

    private void inheritKeys(RunFiles files) {
        Map<Integer, KeyName.Stored> stored = KeyName.readStored(files);
        long[] accepted = histories.stream()
                .mapToLong(history -> history.tail.place().retirements())
                .toArray();
        require(
                stored.size() <= keys.idLimit(),
                () -> "it has used " + stored.size() + " key ids; raise maxKeys to that");
        for (int id = 0; id < stored.size(); id++) {
            KeyName.Stored key = stored.get(id);
            if (key == null) {
                throw staleKeys(files, id);
            }
            KeyName name = key.name();
            History history = histories.get(name.shard());
            if (key.retirements() < history.lastRetirement.get(id)) {
                throw staleKeys(files, id);
            }
            KeyTable.Fate fate = key.retiredAt() < 0
                    ? KeyTable.Fate.LIVE
                    : key.retirements() > history.tail.place().retirements()
                            ? KeyTable.Fate.RETIRING
                            : KeyTable.Fate.GONE;
            if (name.kind() == InternedKey.Kind.ROUTED && fate != KeyTable.Fate.GONE) {
                int shard = keys.route(name.feed(), name.symbol());
                require(
                        shard == name.shard(),
                        () -> Text.labels(name.feed(), name.symbol()) + " is on shard " + name.shard()
                                + ", but this pool's router puts it on " + shard + "; set the router as it was");
            }
            keys.inherit(name.feed(), name.symbol(), name.shard(), name.kind(), fate);
            recording.keys().inherit(key.offset(), key.bytes());
            accepted[name.shard()] = Math.max(accepted[name.shard()], key.retirements());
            if (fate == KeyTable.Fate.RETIRING) {
                retiring.add(key);
            }
        }
        retiring.sort(Comparator.comparingLong(KeyName.Stored::retirements));
        for (int shard = 0; shard < accepted.length; shard++) {
            recording.keys().inheritRetirements(shard, accepted[shard]);
            histories.get(shard).live.all().forEach(key -> {
                KeyName.Stored known = stored.get(key.id());
                if (known == null || !known.name().equals(KeyName.of(key))) {
                    throw staleKeys(files, key.id());
                }
            });
        }
    }

    private static JournalException staleKeys(RunFiles files, int id) {
        return new JournalException(
                files.path(FileHeader.Kind.KEYS, 0, 0),
                -1,
                "it does not agree with the journal on the key id " + id
                        + ", as after a loss of power or a copy of a live run",
                null);
    }

    /** Returns the number of the first ring that holds a frame, or the greatest if none does. */
    private long checkBacklog(RunFiles files, int shard, UnhandledKeys unhandledKeys) {
        History history = histories.get(shard);
        Counts emits = new Counts();
        emits.addAll(history.received);
        long firstRing = Long.MAX_VALUE;
        for (RingRecovery frames = new RingRecovery(files, shard, history.tail, unhandledKeys); frames.hasNext(); ) {
            requireLive(files, frames.next().key().id());
            firstRing = Math.min(firstRing, frames.ringNumber());
            if (frames.origin() != Trailer.OUTSIDE) {
                emits.add(frames.origin(), 1);
            }
        }
        for (long number : files.numbers(FileHeader.Kind.RING, shard).tailSet(firstRing)) {
            int capacity = files.open(FileHeader.Kind.RING, shard, number).unit;
            require(
                    capacity == config.rings().capacity(),
                    () -> "frames wait in a ring of " + capacity
                            + " bytes; resume with that ringBytes and close the pool before you change it");
        }
        ConflationRecovery pending = new ConflationRecovery(files, shard, history.tail, unhandledKeys);
        for (FrameView frame : pending.unhandled()) {
            require(
                    requireLive(files, frame.key().id()).isConflated(),
                    () -> "a conflated frame of " + frame.key()
                            + " waits; resume with its feed in conflatedFeeds and close the pool before you change that");
        }
        arrived.add(emits);
        conflated.add(pending);
        return firstRing;
    }

    private InternedKey requireLive(RunFiles files, int id) {
        InternedKey key = keys.byId(id);
        if (key.isRetired()) {
            throw staleKeys(files, id);
        }
        return key;
    }

    /** The rings from the first that holds a frame are used again. A new ring follows, beyond all their positions. */
    private Inheritance takeOver(RunFiles files, int shard, long firstRing) {
        History history = histories.get(shard);
        Place place = history.tail.place();
        List<ShardMemory.EarlierRing> rings = new ArrayList<>();
        long beyond = place.nextPosition();
        for (long number : files.numbers(FileHeader.Kind.RING, shard)) {
            RingRecovery.Lap lap =
                    RingRecovery.Lap.of(files, shard, number, history.tail, FileChannel.MapMode.READ_WRITE);
            beyond = Math.max(beyond, lap.end() + lap.file().unit);
            if (number >= firstRing) {
                rings.add(RingRepair.reopen(lap));
            }
        }
        // Spares, and whatever a start that died had made for itself, make way for this process's files.
        long nextSlabs = (place.generation() + 1) * RunFormat.SLABS_PER_GENERATION;
        delete(files, FileHeader.Kind.SEGMENT, shard, history.segments.last() + 1);
        delete(files, FileHeader.Kind.SNAPSHOT, shard, history.segments.last() + 1);
        delete(files, FileHeader.Kind.SLAB, shard, nextSlabs);
        return new Inheritance(
                new Place(
                        place.nextSequence(),
                        place.nextPosition(),
                        place.takes(),
                        place.retirements(),
                        place.generation() + 1),
                history.tail.inCall(),
                history.received,
                LongStream.rangeClosed(history.segments.first(), history.segments.last())
                        .boxed()
                        .toList(),
                List.copyOf(files.numbers(FileHeader.Kind.SNAPSHOT, shard).headSet(history.segments.last() + 1)),
                history.snapshot,
                history.bytes,
                List.copyOf(files.numbers(FileHeader.Kind.RING, shard)),
                new ShardMemory.Start(beyond, place.nextSequence(), rings),
                files.numbers(FileHeader.Kind.SLAB, shard).headSet(nextSlabs).stream()
                        .map(number -> files.path(FileHeader.Kind.SLAB, shard, number))
                        .toList());
    }

    private void delete(RunFiles files, FileHeader.Kind kind, int shard, long from) {
        try {
            for (long number : files.numbers(kind, shard).tailSet(from, true).descendingSet()) {
                Files.delete(files.path(kind, shard, number));
            }
        } catch (IOException e) {
            throw refusal(Text.of(e), e);
        }
    }

    /** Starts the recording of a group that has not started, and gives each worker its past. */
    public void plugInto(WorkerGroup group) {
        for (int shard = 0; shard < histories.size(); shard++) {
            inheritConflated(group.workers().get(shard), histories.get(shard), conflated.get(shard));
            for (long origin : arrived.get(shard).numbers()) {
                if (origin > PoolConfig.MAX_WORKERS) {
                    fed.add(origin, arrived.get(shard).get(origin));
                    continue;
                }
                require(origin <= histories.size(), () -> "a frame comes from a shard that the pool does not have");
                ((Outbox) group.workers().get((int) origin - 1).emitter())
                        .expect(shard, arrived.get(shard).get(origin));
            }
        }
        retiring.forEach(key -> group.shards()
                .get(key.name().shard())
                .barriers()
                .inheritRetirement(keys.byId(key.name().id()), key.retiredAt()));
        recording.start(group);
        RunFiles fresh = histories.isEmpty() ? new RunFiles(recording.path(), false) : null;
        for (Worker worker : group.workers()) {
            History history =
                    fresh != null ? History.read(fresh, worker.index(), false) : histories.get(worker.index());
            sources.add(CatchUp.plugInto(worker, history, recording.clockOffset(), () -> released));
            worker.shard().publication().checkCallersWith(() -> refuseHandler(group));
        }
        histories.clear();
        conflated.clear();
        arrived.clear();
        retiring.clear();
    }

    /** It is known once {@link #plugInto} has returned. */
    public Origins feedOrigins() {
        return new Origins(recording.run(), fed);
    }

    /** A frame that was taken and not recorded counts as replaced by the pending one, if there is one. */
    private void inheritConflated(Worker worker, History history, ConflationRecovery earlier) {
        ConflatedSource source = worker.source(ConflatedSource.class);
        if (source == null) {
            return;
        }
        source.inheritTakes(history.tail.place().takes());
        ConflationQueue queue = (ConflationQueue) worker.shard().bypass();
        Map<Integer, FrameView> newest = new LinkedHashMap<>();
        earlier.unhandled().forEach(frame -> newest.put(frame.key().id(), frame));
        newest.forEach((id, frame) -> {
            queue.requireFits(keys.byId(id), frame.length());
            queue.inherit(keys.byId(id), frame.sequence(), frame);
        });
        earlier.nextSequences().forEach((id, sequence) -> {
            InternedKey key = keys.byIdOrNull(id);
            if (key != null && key.isConflated() && key.shard() == worker.index()) {
                queue.inherit(key, sequence, null);
            }
        });
    }

    /** Looks labels up for a replayed call. It makes no key, as the table holds all that the live call made and kept. */
    public static InternedKey keyForReplay(Worker worker, CharSequence feed, CharSequence symbol) {
        KeyTable keys = worker.context().keys();
        InternedKey key = Objects.requireNonNull(worker.source(CatchUp.class)).keyToBeRetired(feed, symbol);
        key = key != null ? key : keys.find(feed, symbol);
        return key != null ? key : keys.standIn(feed, symbol);
    }

    private static void refuseHandler(WorkerGroup group) {
        WorkerInstance caller = group.caller();
        Activity call = caller == null ? null : caller.activity();
        if (call != null && call.isReplayed()) {
            throw new IllegalStateException(
                    "under resumeFrom a handler cannot submit to its own pool, as a crash would lose or"
                            + " repeat that frame; use WorkerContext.emit");
        }
    }

    /**
     * Waits until every worker has rebuilt its state, or throws if one cannot.
     *
     * @param poll runs a threadless pool's workers, and returns whether it has
     */
    public void awaitReplay(BooleanSupplier poll) {
        for (CatchUp source : sources) {
            while (!source.replayed.isDone()) {
                Shard shard = source.worker().shard();
                if (shard.flags().has(ShardFlags.STOPPED) && !source.replayed.isDone()) {
                    throw refusal(shard + " stopped before its replay had ended", shard.failure());
                }
                pollOrPause(poll);
            }
            throwIfFailed(source);
        }
    }

    private void pollOrPause(BooleanSupplier poll) {
        try {
            if (!poll.getAsBoolean()) {
                Threads.await(() -> false, TimeUnit.NANOSECONDS::sleep, System.nanoTime() + POLL_NANOS);
            }
        } finally {
            sources.forEach(this::throwIfFailed);
        }
    }

    private void throwIfFailed(CatchUp source) {
        try {
            source.replayed.getNow(null);
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNull(e.getCause());
            throw refusal(String.valueOf(cause.getMessage()), cause.getCause());
        }
    }

    /** Lets the workers go live. */
    public void release() {
        released = true;
        sources.forEach(source -> source.worker().shard().wakeWorkers());
    }
}
