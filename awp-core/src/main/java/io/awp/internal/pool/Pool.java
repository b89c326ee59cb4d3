package io.awp.internal.pool;

import io.awp.Key;
import io.awp.KeyExecutor;
import io.awp.PoolMetrics;
import io.awp.Producer;
import io.awp.RetiredKeyException;
import io.awp.ShutdownReport;
import io.awp.UncleanShutdownException;
import io.awp.WorkerPool;
import io.awp.internal.metrics.MetricsText;
import io.awp.internal.metrics.PoolSnapshot;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.shard.Inlet;
import io.awp.internal.shard.PoolProducer;
import io.awp.internal.supervision.Driver;
import io.awp.internal.worker.Crew;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The {@link WorkerPool}: it checks arguments, and passes each call to the part that does the work. */
public sealed class Pool implements WorkerPool permits CallerPool {
    private final String name;
    private final KeyTable keys;
    private final Inlet[] inlets;
    private final ClaimRegistry claims;
    private final List<Crew> crews;
    private final Driver driver;
    private final KeyExecutors executors;
    private final Duration shutdownTimeout;

    Pool(Parts parts, Driver driver) {
        this.name = parts.name();
        this.keys = parts.keys();
        this.inlets = parts.inlets().toArray(Inlet[]::new);
        this.claims = parts.claims();
        this.crews = parts.crews();
        this.executors = new KeyExecutors(inlets, crews.get(0).seats().size());
        this.driver = driver;
        this.shutdownTimeout = parts.shutdownTimeout();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int shardCount() {
        return inlets.length;
    }

    @Override
    public int maxPayloadBytes() {
        return RingMemory.maxPayload(crews.get(0).shard().rings().current().capacity());
    }

    @Override
    public Key key(CharSequence feed, CharSequence symbol) {
        return keys.intern(feed, symbol);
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
    public boolean retire(Key key) {
        InternedKey own = keys.own(key);
        inlets[own.shard()].requireProducer();
        boolean retired = crews.get(own.shard()).retire(own);
        executors.forget(own);
        return retired;
    }

    @Override
    public void submit(CharSequence feed, CharSequence symbol, byte[] payload) {
        copyIn(feed, symbol, payload, Inlet.FOREVER);
    }

    @Override
    public boolean trySubmit(CharSequence feed, CharSequence symbol, byte[] payload) {
        return copyIn(feed, symbol, payload, 0);
    }

    private boolean copyIn(CharSequence feed, CharSequence symbol, byte[] payload, long timeoutNanos) {
        while (true) {
            InternedKey key = keys.intern(feed, symbol);
            try {
                return inlets[key.shard()].submit(key, payload, 0, payload.length, timeoutNanos);
            } catch (RetiredKeyException e) {
                // Retired since the look-up. The caller named labels, not that key, so the next key will do.
            }
        }
    }

    @Override
    public void submit(Key key, byte[] payload) {
        copyIn(key, payload, 0, payload.length, Inlet.FOREVER);
    }

    @Override
    public void submit(Key key, byte[] source, int offset, int length) {
        copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.length), length, Inlet.FOREVER);
    }

    @Override
    public void submit(Key key, ByteBuffer source) {
        copyIn(key, source, source.position(), source.remaining(), Inlet.FOREVER);
    }

    @Override
    public void submit(Key key, DirectBuffer source, int offset, int length) {
        copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.capacity()), length, Inlet.FOREVER);
    }

    @Override
    public boolean trySubmit(Key key, byte[] payload) {
        return copyIn(key, payload, 0, payload.length, 0);
    }

    @Override
    public boolean trySubmit(Key key, byte[] payload, Duration timeout) {
        return copyIn(key, payload, 0, payload.length, TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public boolean trySubmit(Key key, byte[] source, int offset, int length) {
        return copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.length), length, 0);
    }

    @Override
    public boolean trySubmit(Key key, ByteBuffer source) {
        return copyIn(key, source, source.position(), source.remaining(), 0);
    }

    @Override
    public boolean trySubmit(Key key, DirectBuffer source, int offset, int length) {
        return copyIn(key, source, Objects.checkFromIndexSize(offset, length, source.capacity()), length, 0);
    }

    private boolean copyIn(Key key, Object source, int offset, int length, long timeoutNanos) {
        InternedKey own = keys.own(key);
        return inlets[own.shard()].submit(own, source, offset, length, timeoutNanos);
    }

    @Override
    public Producer newProducer() {
        return new PoolProducer(keys, inlets, claims);
    }

    @Override
    public void submitToAll(byte[] payload) {
        FanOut.submit(keys, inlets, payload);
    }

    @Override
    public KeyExecutor executor(Key key) {
        return executors.of(keys.own(key));
    }

    @Override
    public void onRoom(Key key, int length, Runnable callback) {
        inlets[keys.own(key).shard()].onRoom(
                length, Objects.requireNonNull(callback, "callback"), driver.events()::schedule);
    }

    @Override
    public boolean awaitHandled(Duration timeout) {
        return new HandledWait(driver, Checks.atLeast("timeout", timeout, Duration.ZERO)).await(crews);
    }

    @Override
    public PoolMetrics metrics() {
        return PoolSnapshot.of(name, crews, driver.events(), keys);
    }

    @Override
    public String dump() {
        return MetricsText.dump(metrics(), driver.workers());
    }

    @Override
    public ShutdownReport shutdown(Duration timeout) {
        requestShutdown(timeout);
        return driver.awaitShutdown();
    }

    @Override
    public void requestShutdown(Duration timeout) {
        driver.beginShutdown(Checks.atLeast("timeout", timeout, Duration.ZERO), true);
    }

    @Override
    public ShutdownReport halt(Duration timeout) {
        driver.beginShutdown(Checks.atLeast("timeout", timeout, Duration.ZERO), false);
        return driver.awaitShutdown();
    }

    @Override
    public void close() {
        boolean first = driver.beginShutdown(shutdownTimeout, true);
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
