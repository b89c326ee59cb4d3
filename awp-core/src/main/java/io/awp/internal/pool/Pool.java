package io.awp.internal.pool;

import io.awp.Key;
import io.awp.KeyExecutor;
import io.awp.Payload;
import io.awp.PoolMetrics;
import io.awp.Producer;
import io.awp.RetiredKeyException;
import io.awp.ShutdownReport;
import io.awp.UncleanShutdownException;
import io.awp.WorkerPool;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.Layout;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.ShardWorkers;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerInstance;
import io.awp.internal.playback.Resumption;
import io.awp.internal.recording.Snapshotter;
import io.awp.internal.replay.StandInPool;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.PoolProducer;
import io.awp.internal.shard.Publication;
import io.awp.internal.shard.Shard;
import io.awp.internal.supervision.Driver;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The {@link WorkerPool}: it checks arguments, and passes each call to the part that does the work. */
public sealed class Pool implements WorkerPool permits CallerPool, StandInPool {
    private final String name;
    private final KeyTable keys;
    private final Object ordinaryKeys;
    private final Publication[] publications;
    private final Shard[] shards;
    private final WorkerGroup group;
    private final PoolConfig config;
    private final Driver driver;
    private final KeyExecutors executors;
    private final FanOut fanOut;
    private final Executor roomCourier;
    private final boolean resumes;

    protected Pool(WorkerGroup group, Driver driver) {
        this.group = group;
        this.config = group.context().config();
        this.name = config.name();
        this.keys = group.context().keys();
        this.ordinaryKeys = keys.ordinaryToken();
        this.shards = group.shards().stream().map(ShardWorkers::shard).toArray(Shard[]::new);
        this.publications = Arrays.stream(shards).map(Shard::publication).toArray(Publication[]::new);
        this.executors = new KeyExecutors(publications, config.layout().workersPerShard());
        this.fanOut = new FanOut(keys, publications);
        this.roomCourier = group.context().notifier()::schedule;
        this.driver = driver;
        this.resumes = group.workers().get(0).source(Snapshotter.class) != null;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int shardCount() {
        return publications.length;
    }

    @Override
    public int maxPayloadBytes() {
        return RingMemory.maxPayload(config.rings().capacity());
    }

    @Override
    public Key key(CharSequence feed, CharSequence symbol) {
        WorkerInstance caller = resumes ? group.caller() : null;
        return caller != null && caller.isReplay()
                ? Resumption.keyForReplay(caller.worker(), feed, symbol)
                : keys.intern(feed, symbol);
    }

    @Override
    public @Nullable Key findKey(CharSequence feed, CharSequence symbol) {
        return keys.find(feed, symbol);
    }

    @Override
    public Key keyForHash(long hash) {
        return keys.forHash(hash);
    }

    @Override
    public Key keyForShard(int shard) {
        return keys.forShard(shard);
    }

    @Override
    public Key keyForShard(int shard, CharSequence feed, CharSequence symbol) {
        int index = keys.checkShard(shard);
        return keys.onEachShard(feed, symbol)[index];
    }

    @Override
    public Key key(Key like) {
        if (like.isRouted()) {
            return key(like.feed(), like.symbol());
        }
        return like.isLabelled() ? keyForShard(like.shard(), like.feed(), like.symbol()) : keyForShard(like.shard());
    }

    @Override
    public List<Key> keys() {
        return keys.live();
    }

    @Override
    public boolean retire(Key key) {
        InternedKey own = keys.own(key);
        WorkerInstance caller = group.caller();
        if (caller != null && caller.worker().emitter().retireLater(KeyTable.requireRetirable(own))) {
            return resumes || !own.isRetired();
        }
        ShardWorkers shard = group.shards().get(own.shard());
        shard.shard().requireProducer();
        if (own.isRouted() && !own.isRetired()) {
            // Checked again under the locks, but describing a failure calls user code, which should not hold them.
            shard.shard().requireOpen();
        }
        boolean retired = shard.barriers().retire(own);
        executors.forget(own);
        return retired;
    }

    @Override
    public void submit(CharSequence feed, CharSequence symbol, byte[] payload) {
        copyIn(feed, symbol, payload, Publication.FOREVER);
    }

    @Override
    public boolean trySubmit(CharSequence feed, CharSequence symbol, byte[] payload) {
        return copyIn(feed, symbol, payload, 0);
    }

    private boolean copyIn(CharSequence feed, CharSequence symbol, byte[] payload, long timeoutNanos) {
        while (true) {
            InternedKey key = keys.intern(feed, symbol);
            try {
                return publications[key.shard()].submitAny(key, payload, 0, payload.length, 0, timeoutNanos);
            } catch (RetiredKeyException e) {
                // Retired since the look-up. The caller named labels, not that key, so the next key will do.
            }
        }
    }

    @Override
    public void submit(Key key, byte[] payload) {
        copyIn(key, payload, 0, payload.length, 0, Publication.FOREVER);
    }

    @Override
    public void submit(Key key, byte[] source, int offset, int length) {
        copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.length), length, 0, Publication.FOREVER);
    }

    @Override
    public void submit(Key key, ByteBuffer source) {
        copyIn(key, source, source.position(), source.remaining(), 0, Publication.FOREVER);
    }

    @Override
    public void submit(Key key, DirectBuffer source, int offset, int length) {
        copyIn(
                key,
                source,
                Objects.checkFromIndexSize(offset, length, source.capacity()),
                length,
                0,
                Publication.FOREVER);
    }

    @Override
    public boolean trySubmit(Key key, byte[] payload) {
        return copyIn(key, payload, 0, payload.length, 0, 0);
    }

    @Override
    public boolean trySubmit(Key key, byte[] payload, Duration timeout) {
        return copyIn(key, payload, 0, payload.length, 0, TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public boolean trySubmit(Key key, byte[] source, int offset, int length) {
        return copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.length), length, 0, 0);
    }

    @Override
    public boolean trySubmit(Key key, ByteBuffer source) {
        return copyIn(key, source, source.position(), source.remaining(), 0, 0);
    }

    @Override
    public boolean trySubmit(Key key, DirectBuffer source, int offset, int length) {
        return copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.capacity()), length, 0, 0);
    }

    @Override
    public void submit(Key key, byte[] source, int offset, int length, int flags) {
        copyIn(
                key,
                source,
                Objects.checkFromIndexSize(offset, length, source.length),
                length,
                flags,
                Publication.FOREVER);
    }

    @Override
    public boolean trySubmit(Key key, byte[] source, int offset, int length, int flags) {
        return copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.length), length, flags, 0);
    }

    @Override
    public void submit(Key key, Payload frame) {
        copyIn(key, frame, 0, frame.length(), frame.flags(), Publication.FOREVER);
    }

    @Override
    public boolean trySubmit(Key key, Payload frame) {
        return copyIn(key, frame, 0, frame.length(), frame.flags(), 0);
    }

    private boolean copyIn(Key key, Object source, int offset, int length, int flags, long timeoutNanos) {
        if (key instanceof InternedKey own && own.hasToken(ordinaryKeys)) {
            return publications[own.shard()].submit(own, source, offset, length, flags, timeoutNanos);
        }
        InternedKey conflated = keys.own(key);
        return publications[conflated.shard()].submitAny(conflated, source, offset, length, flags, timeoutNanos);
    }

    @Override
    public Producer newProducer() {
        return new PoolProducer(keys, shards);
    }

    @Override
    public void submitToAll(byte[] payload) {
        fanOut.submit(null, payload, 0);
    }

    @Override
    public void submitToAll(CharSequence feed, CharSequence symbol, byte[] payload, int flags) {
        fanOut.submit(keys.onEachShard(feed, symbol), payload, flags);
    }

    @Override
    public boolean trySubmitToAll(CharSequence feed, CharSequence symbol, byte[] payload, int flags, BitSet missed) {
        return fanOut.trySubmit(keys.onEachShard(feed, symbol), payload, flags, missed);
    }

    @Override
    public KeyExecutor executor(Key key) {
        if (resumes) {
            throw new IllegalStateException(
                    "under resumeFrom there are no tasks, as a replay could not repeat what they change; send a frame");
        }
        return executors.of(keys.own(key));
    }

    @Override
    public void onRoom(Key key, int length, Runnable callback) {
        InternedKey own = keys.own(key);
        Objects.requireNonNull(callback, "callback");
        if (own.isConflated()) {
            callback.run();
        } else {
            publications[own.shard()].onRoom(length, callback, roomCourier);
        }
    }

    @Override
    public boolean awaitHandled(Duration timeout) {
        return new HandledWait(driver, config.threadless(), Checks.atLeast("timeout", timeout, Duration.ZERO))
                .await(group.shards());
    }

    @Override
    public void moveWorker(int worker, int thread) {
        Layout layout = config.layout();
        if (config.threadless() || layout.workersPerShard() > 1) {
            throw new IllegalStateException("the workers of pool " + name + " cannot move, as "
                    + (config.threadless() ? "it has no threads" : "several share each shard"));
        }
        Worker moving = group.workers().get(Checks.inRange("worker", worker, 0, layout.workers() - 1));
        Checks.inRange("thread", thread, 0, layout.threads() - 1);
        Checks.require(
                layout.carrySameTraffic(moving.seat().thread(), thread),
                "worker " + worker + " cannot move to thread " + thread + ": the first " + layout.broadcastThreads()
                        + " threads carry the broadcast workers, and no others");
        group.requestMove(moving, thread);
    }

    @Override
    public boolean retry(int shard) {
        return reopen(shard, false);
    }

    @Override
    public boolean skip(int shard) {
        return reopen(shard, true);
    }

    @Override
    public void snapshot() {
        SnapshotWait.run(group, driver);
    }

    private boolean reopen(int shard, boolean skip) {
        boolean reopened = shards[keys.checkShard(shard)].reopen(skip);
        group.context().notifier().wakeSupervisor();
        return reopened;
    }

    /** The frames and tasks that the workers have finished. */
    long finished() {
        return group.workers().stream().mapToLong(Worker::finished).sum();
    }

    Driver driver() {
        return driver;
    }

    boolean hasExecutors() {
        return config.layout().workersPerShard() == 1 && !resumes;
    }

    @Override
    public PoolMetrics metrics() {
        return MetricsCollector.collect(group);
    }

    @Override
    public String dump() {
        return MetricsCollector.dump(group);
    }

    @Override
    public ShutdownReport shutdown(Duration timeout) {
        requestShutdown(timeout);
        return driver.awaitShutdown();
    }

    @Override
    public void requestShutdown(Duration timeout) {
        driver.shutdown().begin(Threads.nanos(Checks.atLeast("timeout", timeout, Duration.ZERO)), true);
    }

    @Override
    public ShutdownReport halt(Duration timeout) {
        driver.shutdown().begin(Threads.nanos(Checks.atLeast("timeout", timeout, Duration.ZERO)), false);
        return driver.awaitShutdown();
    }

    @Override
    public void close() {
        boolean first = driver.shutdown().begin(config.shutdownTimeout(), true);
        if (!driver.isCallbackThread()) {
            ShutdownReport report = driver.awaitShutdown();
            if (first && !report.isClean()) {
                throw new UncleanShutdownException(report);
            }
        }
    }

    @Override
    public String toString() {
        return "pool " + name;
    }
}
