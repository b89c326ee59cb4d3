package io.awp;

import io.awp.internal.message.RecordCodec;
import io.awp.internal.pool.Pool;
import io.awp.internal.pool.PoolBuilder;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * Hands frames from feed threads to a fixed set of workers. A frame's key picks its shard; each shard is a bounded
 * off-heap ring, drained in order by its worker.
 *
 * <pre>{@code
 * try (WorkerPool pool = WorkerPool.builder()
 *         .workers(2)
 *         .handler(frame -> lastPrice[frame.key().id()] = frame.getLong(0))
 *         .start()) {
 *     pool.submit("trades", "BTCUSDT", bytes);
 * }
 * }</pre>
 *
 * <p>A {@link Frame} reads little-endian, whereas a new {@link ByteBuffer} writes big-endian: set its order.
 *
 * <p>Any thread may call any method, except that in a single-producer {@link RingMode} each shard takes writes from
 * one thread. A submit that returns normally (or true) is accepted: it will be handled once, or be listed in the
 * {@link ShutdownReport}. Otherwise nothing was written, and the caller gets:
 *
 * <ul>
 *   <li>false from a try form, if the ring is full, other producers are queued for it, or emits are waiting;
 *   <li>{@link IllegalArgumentException} for a payload over {@linkplain #maxPayloadBytes() its limit} or a key of
 *       another pool, and its subclass {@link RetiredKeyException} for a retired key;
 *   <li>{@link RejectedException} if the pool or the shard takes no frames, or the caller cannot wait;
 *   <li>{@link IllegalStateException} as the second thread on a single-producer shard.
 * </ul>
 *
 * <p>A handler passes frames on within its pool by {@link WorkerContext#emit}, which never waits. It may submit too,
 * except under {@link Builder#resumeFrom}, but workers that block on each other's full rings stall until one of them is
 * refused. A {@linkplain #shutdown drain} still accepts handlers' submits.
 */
@SuppressWarnings("exports") // Users need not have JSpecify.
public sealed interface WorkerPool extends AutoCloseable permits Pool, ThreadlessPool {

    /** Returns a builder with the default settings. Only a handler is required. */
    static Builder builder() {
        return new PoolBuilder();
    }

    /** Returns the name that the pool's threads and messages carry. */
    String name();

    /** Returns the number of shards: the workers divided by the workers per shard. */
    int shardCount();

    /**
     * Returns the largest payload that a ring takes: a quarter of its size. {@linkplain Builder#conflatedFeeds
     * Conflated feeds} have their own limit instead, which may be smaller or larger.
     */
    int maxPayloadBytes();

    /**
     * Returns the key for these labels, creating and routing it on first use. Finding an existing key takes no lock
     * and allocates nothing. The labels are copied, so a reused {@link StringBuilder} will do.
     *
     * @throws IllegalArgumentException if a label is over 256 UTF-8 bytes
     * @throws IllegalStateException if the pool already holds {@link Builder#maxKeys} keys
     */
    Key key(CharSequence feed, CharSequence symbol);

    /**
     * Returns this pool's counterpart of a key of any pool: the one with the same labels, and for a key that is not
     * {@linkplain Key#isRouted() routed}, on the same shard. It throws as the calls that make such keys do.
     */
    Key key(Key like);

    /**
     * Returns the {@linkplain Key#isRouted() routed} keys that are not retired, by id. It takes a lock, and allocates.
     */
    List<Key> keys();

    /** Returns the key for these labels, or null if there is none. It never creates one. */
    @Nullable
    Key findKey(CharSequence feed, CharSequence symbol);

    /**
     * Returns the unlabelled key of the shard that a hash selects, for ids too many to intern, such as order numbers.
     * The shard is the unsigned remainder over the shards not set aside for broadcast feeds; the {@link Router} is not
     * asked. All hashes of one shard share a key, so put the id in the payload.
     */
    Key keyForHash(long hash);

    /** Returns the unlabelled key of a shard, from 0 to {@code shardCount() - 1}. */
    Key keyForShard(int shard);

    /**
     * Returns the key under which a shard gets the frames that are submitted to all with these labels. The first use of
     * the labels makes one for each shard. They count towards {@link Builder#maxKeys}, and are apart from the routed
     * key of those labels.
     */
    Key keyForShard(int shard, CharSequence feed, CharSequence symbol);

    /**
     * Retires a key, without waiting. From now on it is refused, and its labels make a new key. After its accepted
     * frames the worker calls {@link FrameHandler#onKeyRetired}, and only then is its id free. On a single-producer
     * shard this counts as a write, so call it from the producing thread.
     *
     * <p>A handler's retirement of a key follows the frames that it has emitted. Under {@link Builder#resumeFrom} it
     * always waits as an emit does, so that a replay can repeat it. One that waits returns true.
     *
     * @return false if the key was retired already
     * @throws IllegalArgumentException if the key is not {@linkplain Key#isRouted() routed}, or of another pool
     * @throws RejectedException if the key's shard takes no frames
     */
    boolean retire(Key key);

    /**
     * Copies a frame in under the {@linkplain #key(CharSequence, CharSequence) key} for these labels, blocking while
     * the ring is full.
     */
    void submit(CharSequence feed, CharSequence symbol, byte[] payload);

    /** Copies a frame in, blocking while the ring is full. */
    void submit(Key key, byte[] payload);

    /** Copies a slice of an array in as a frame, blocking while the ring is full. */
    void submit(Key key, byte[] source, int offset, int length);

    /** Copies a slice of an array in as a frame with {@link Payload#flags()}, blocking while the ring is full. */
    void submit(Key key, byte[] source, int offset, int length, int flags);

    /**
     * Passes a frame on, with its flags, from ring to ring, blocking while this one is full. To keep its labels too:
     * {@code next.submit(next.key(frame.key()), frame)}.
     */
    void submit(Key key, Payload frame);

    /** Submits a typed message, with its type's id as the flags. */
    default <T extends Record> void submit(Key key, MessageType<T> type, T message) {
        ((RecordCodec<T>) type).send(message, this, key, (pool, to, bytes, length, flags) -> {
            pool.submit(to, bytes, 0, length, flags);
            return true;
        });
    }

    /** Submits a typed message if there is room now. */
    default <T extends Record> boolean trySubmit(Key key, MessageType<T> type, T message) {
        return ((RecordCodec<T>) type)
                .send(
                        message,
                        this,
                        key,
                        (pool, to, bytes, length, flags) -> pool.trySubmit(to, bytes, 0, length, flags));
    }

    /** Copies a buffer's remaining bytes in, blocking while the ring is full. Its position does not move. */
    void submit(Key key, ByteBuffer source);

    /** Copies a slice of an Agrona buffer in as a frame, blocking while the ring is full. */
    void submit(Key key, DirectBuffer source, int offset, int length);

    /**
     * Copies a frame in under the {@linkplain #key(CharSequence, CharSequence) key} for these labels if there is room
     * now, and returns whether it did. It never parks for room, but making a new key takes a lock.
     */
    boolean trySubmit(CharSequence feed, CharSequence symbol, byte[] payload);

    /** Copies a frame in if there is room now, and returns whether it did. It never parks. */
    boolean trySubmit(Key key, byte[] payload);

    /** Copies a frame in, waiting for room up to the timeout if that is positive, and returns whether it did. */
    boolean trySubmit(Key key, byte[] payload, Duration timeout);

    /** Copies a slice of an array in if there is room now, and returns whether it did. It never parks. */
    boolean trySubmit(Key key, byte[] source, int offset, int length);

    /** Copies a slice of an array in with {@link Payload#flags()} if there is room now, and returns whether it did. */
    boolean trySubmit(Key key, byte[] source, int offset, int length, int flags);

    /** Passes a frame on, with its flags, if there is room now, and returns whether it did. */
    boolean trySubmit(Key key, Payload frame);

    /**
     * Copies a buffer's remaining bytes in if there is room now, and returns whether it did. It never parks, and the
     * buffer's position does not move.
     */
    boolean trySubmit(Key key, ByteBuffer source);

    /** Copies a slice of an Agrona buffer in if there is room now, and returns whether it did. It never parks. */
    boolean trySubmit(Key key, DirectBuffer source, int offset, int length);

    /** Returns a handle for writing frames in place. Make one per feed thread, and keep it. */
    Producer newProducer();

    /**
     * Copies one frame to every shard, under its {@linkplain #keyForShard(int) unlabelled key}: a halt or a reset.
     * Shards with room get it first; then it blocks on each of the others. A shard that refuses does not stop the rest:
     * the first refusal is thrown at the end, with the later ones suppressed.
     */
    void submitToAll(byte[] payload);

    /**
     * Does the same with labels and flags, such as for a mark price. Each shard gets it under
     * {@linkplain #keyForShard(int, CharSequence, CharSequence) its own key} with those labels. If the feed is
     * conflated, it never waits.
     */
    void submitToAll(CharSequence feed, CharSequence symbol, byte[] payload, int flags);

    /**
     * Copies one frame to every shard that takes it now, and returns whether all did. It never parks. If a
     * single-producer shard belongs to another, it throws once the other shards have the frame.
     *
     * @param missed is cleared, and then gets the index of each shard that was full or refused the frame
     */
    boolean trySubmitToAll(CharSequence feed, CharSequence symbol, byte[] payload, int flags, BitSet missed);

    /**
     * Returns the executor whose tasks run on a key's worker. Asking again allocates nothing.
     *
     * @throws IllegalStateException if several workers share each shard, or the pool {@linkplain Builder#resumeFrom
     *     resumes}
     */
    KeyExecutor executor(Key key);

    /**
     * Calls back once, when the key's shard has room for a payload or will never take one again. It is for event loops,
     * after a try was refused: wake the loop in the callback, and try again there, as another producer may be quicker.
     *
     * <p>The callback runs before this returns if the time has already come, and otherwise on a thread that the pool
     * keeps for these callbacks, so it should not block. It may call the pool, as a listener may.
     */
    void onRoom(Key key, int length, Runnable callback);

    /**
     * Waits until all that was accepted before this call has been handled or has failed, and its effects are visible to
     * the caller. Claims that are open now must end too. It also waits until no {@linkplain WorkerContext#emit
     * emitted} frame is left, but not for frames that handlers submit meanwhile, and promises nothing about hooks.
     *
     * @return false if the time ran out, a shard stopped short of it, or the thread was interrupted (its flag is kept)
     * @throws IllegalStateException if called by one of the pool's workers, which would wait for itself
     */
    boolean awaitHandled(Duration timeout);

    /**
     * Moves a worker to another thread, without waiting. It moves between two calls, with its handler and agent, and
     * frames that are submitted after this call are handled there. Balancing may move it again. After a shutdown has
     * begun, it may do nothing.
     *
     * @throws IllegalArgumentException if an index is out of range, or the move would mix broadcast and other workers
     * @throws IllegalStateException if the pool is threadless, or several workers share each shard
     */
    void moveWorker(int worker, int thread);

    /**
     * Reopens a failed shard. Its handlers go on with their state, and a frame that failed under
     * {@link ErrorPolicy#FAIL_SHARD} is delivered again, ahead of the backlog. A worker that has died is restarted,
     * with a fresh {@link Builder#restartBudget}.
     *
     * @return false if the shard has not failed
     * @throws IllegalStateException if a shutdown has begun, or the cause was the recording or an error inside the
     *     library
     */
    boolean retry(int shard);

    /** Does {@link #retry} without the frame that failed, which then counts among the errors. */
    boolean skip(int shard);

    /**
     * Has each shard take a snapshot between two calls, and returns when all are on disk.
     *
     * @throws IllegalStateException if the pool does not {@linkplain Builder#resumeFrom resume}, a handler is not {@link
     *     Stateful} or could not be saved, a shard has stopped, or the caller is one of the pool's workers
     */
    void snapshot();

    /** Returns the counters as they are now. It works after shutdown too, and allocates, so keep it off hot threads. */
    PoolMetrics metrics();

    /** Returns the table of the {@link #metrics()} and each worker's stack, for people to read. */
    String dump();

    /**
     * Refuses outside producers, frees those that are blocked, drains what was accepted and joins the pool's threads.
     * Calls still running at the deadline get 50 ms more; then they are named in the report and left alone, and no
     * further frame is taken. A clean shutdown of a pool that records then waits until its files are on disk.
     *
     * <p>The handlers of this pool, and of any other that is draining, may go on submitting until no frame is left in
     * those pools, so a pipeline finishes. Timers, ticks and agents stop once the first backlog is handled.
     *
     * <p>It may be called again and from several threads: the first deadline governs, and all get the same report. An
     * interrupt does not cut the wait short, and its flag is kept. A handler that calls this gets the report too, but
     * its own shard cannot drain meanwhile, so a callback should prefer {@link #requestShutdown}.
     *
     * @param timeout how long from now the drain may take
     */
    ShutdownReport shutdown(Duration timeout);

    /** Starts a {@link #shutdown} and returns at once. A later {@code shutdown} gives the report. */
    void requestShutdown(Duration timeout);

    /**
     * Shuts down without draining: workers finish the call that they are in and take no further frame. It also cuts
     * short a drain that is under way, whose deadline then still governs the running calls.
     *
     * @param timeout how long from now running calls may take
     */
    ShutdownReport halt(Duration timeout);

    /**
     * Runs {@link #shutdown} with {@link Builder#shutdownTimeout}. From one of the pool's own callbacks it only
     * {@linkplain #requestShutdown requests} it.
     *
     * @throws UncleanShutdownException if this call started the shutdown and it was not clean
     */
    @Override
    void close();

    /**
     * A pool's settings. A builder is for one thread, and may start several pools. A bad value throws {@link
     * IllegalArgumentException} at once; settings that conflict throw it from {@link #start()}.
     */
    sealed interface Builder permits PoolBuilder {

        /** Sets the name that the pool's threads and messages carry. The default is {@code awp-N}. */
        Builder name(String name);

        /** Sets the number of workers, from 1 to 4,096. The default is 8. */
        Builder workers(int workers);

        /**
         * Sets how many threads run the workers, from 1 to {@link #workers}. The default is one for each worker. Many
         * workers are headroom against skew, and few threads can each have a core:
         * {@code workers(64).threads(4).pinTo(2, 3, 4, 5)}.
         *
         * <p>Worker {@code i} starts on thread {@code i % threads}, except that {@linkplain #broadcastFeeds broadcast
         * workers} keep to the first threads, which carry no others. A thread's workers take turns of about 50
         * microseconds, or one call; a saturated worker that suddenly slows down may make 32 slow calls in a row, once.
         * A call that lasts for two to three {@linkplain #supervisorInterval supervisor intervals} loses its neighbours
         * to another thread. So keep a worker's state in its handler, not in a {@link ThreadLocal}.
         *
         * <p>It is refused with several {@link #workersPerShard}.
         */
        Builder threads(int threads);

        /**
         * Sets whether the supervisor moves workers to even out the threads' busy time. The default is true. It acts on
         * a thread that has been over half busy, with a busy share 0.25 above another's, for half a second.
         */
        Builder balancing(boolean balancing);

        /**
         * Sets how many workers share each ring. The default is 1. More need {@link RingMode#SPMC} or {@link
         * RingMode#MPMC}, must divide {@link #workers}, and give up order.
         */
        Builder workersPerShard(int workersPerShard);

        /**
         * Sets each ring's size, from 4,096 bytes to 1 GiB, rounded up to a power of two. The default is 1 MiB. A
         * payload may take a quarter of it. A frame takes its payload and 16 bytes (24 with {@link
         * #timestamps}), and 8 more if the pool records, rounded up to 16. A ring takes 1.25 times this much direct memory.
         */
        Builder ringBytes(int ringBytes);

        /** Sets how many threads may write to and read from each ring. The default is {@link RingMode#MPSC}. */
        Builder ringMode(RingMode ringMode);

        /**
         * Sets what a thread does while its workers' rings are empty. The default is {@link WaitStrategy#parking()}.
         */
        Builder waitStrategy(WaitStrategy waitStrategy);

        /**
         * Pins thread {@code i} to {@code cpus[i % cpus.length]}. A CPU may lie outside the inherited mask, as isolated
         * cores do. By default nothing is pinned and no native code loads.
         */
        Builder pinTo(int... cpus);

        /**
         * Pins the threads in turn to the CPUs that the caller of {@link #start()} may use: first those that no other
         * pool of this JVM has pinned a thread to, and otherwise the highest first.
         */
        Builder pinAutomatically();

        /**
         * Sets whether a thread whose pin fails runs unpinned, instead of failing {@link #start()}. The failure is
         * reported, and shows in {@link WorkerMetrics#cpu()}. The default is false.
         */
        Builder pinBestEffort(boolean bestEffort);

        /** Sets how a new key picks its shard. The default is {@link Router#standard()}. */
        Builder router(Router router);

        /**
         * Sets the first {@code workers} workers aside for these feeds. All symbols of such a feed share one shard,
         * {@code hash(feed, "")} modulo the shards set aside; the router spreads other traffic over the rest. No frame
         * is copied: {@link WorkerPool#submitToAll} does that.
         */
        Builder broadcastFeeds(int workers, String... feeds);

        /** Sets how many labelled keys may hold an id at once, up to 2^28. The default is 4,194,304. */
        Builder maxKeys(int maxKeys);

        /** Sets whether every frame carries {@link Frame#submitNanos()}. It costs a clock read; the default is off. */
        Builder timestamps(boolean timestamps);

        /** Sets which frames are timed for the metrics. The default is {@link Timing#SAMPLED}. */
        Builder timing(Timing timing);

        /**
         * Sets how long a frame, a task or a timer should take at most; longer ones count in {@link
         * PoolMetrics#budgetViolations()}. It costs two clock reads for every frame. By default there is no budget.
         */
        Builder handlerBudget(Duration budget);

        /**
         * Sets how often each worker calls {@link FrameHandler#onTick}, from 1 microsecond. By default it never does.
         */
        Builder tickInterval(Duration interval);

        /**
         * Gives each worker an Agrona agent to poll between batches and while idle: a socket or a timer served on the
         * worker's own core.
         *
         * <p>The agent starts after the handler and closes before it, and is supervised as a hook is: a throw from its
         * start fails the pool's, and after any other it is still polled. If it keeps throwing, it rests between polls,
         * from 1 ms doubling to 1 s. An {@link org.agrona.concurrent.AgentTerminationException} closes it early, and is
         * a {@link PoolEvent.Kind#CALLBACK_ERROR} unless it is marked as expected. With {@link WaitStrategy#parking()}
         * an idle worker polls it about once a millisecond.
         */
        Builder agentFactory(AgentFactory factory);

        /**
         * Sets one handler for all workers, which call it concurrently. It replaces {@link #handlerFactory} and {@link
         * #handlerPerKey}.
         */
        Builder handler(FrameHandler handler);

        /** Gives each worker a handler of its own. It replaces {@link #handler} and {@link #handlerPerKey}. */
        Builder handlerFactory(HandlerFactory factory);

        /**
         * Gives each key a handler of its own, made on its worker at its first frame. If the factory throws, so does
         * that frame's call, and the next frame asks again. It replaces {@link #handler} and {@link #handlerFactory},
         * and is refused with a {@link #tickInterval} or several {@link #workersPerShard}.
         */
        Builder handlerPerKey(Function<? super KeyContext, ? extends KeyHandler> factory);

        /**
         * Sets the clock of ticks and timers, so that a test of an hour's bars takes no time. The default is
         * {@link System#nanoTime()}, and any origin will do if no deadline overflows. It must never go back, and
         * workers call it concurrently. A sleeping worker looks at it once a millisecond. Supervision, shutdown,
         * metrics and {@link Frame#submitNanos()} keep the real clock.
         */
        Builder clock(NanoClock clock);

        /**
         * Names feeds of which only each key's newest frame matters. The usual submits and claims work, from any thread
         * in any ring mode, but never wait and are never refused for room: a frame replaces its key's pending one. The
         * handler gets each key's last frame, whole; never an older after a newer, and none twice. Keys are served in
         * the order in which they became pending, in turn with the ring's frames. Their order against other feeds, and
         * against tasks, is not kept.
         *
         * <p>A key's first frame takes direct memory for three frames of the largest size, which a later key can have
         * after its retirement. Each producer takes one more, for its claims. Nothing waits for such a claim, so its
         * commit throws as soon as the key is retired or the pool closed. These frames are not {@linkplain #timing
         * timed}. It is refused with several {@link #workersPerShard}.
         *
         * @param maxPayloadBytes the largest payload of these feeds, up to 16 MiB, whatever the size of the rings
         */
        Builder conflatedFeeds(int maxPayloadBytes, String... feeds);

        /**
         * Sets where a handler's failures go. The default logs through {@link System.Logger}, once a second at most.
         */
        Builder errorHandler(ErrorHandler errorHandler);

        /**
         * Sets what becomes of a shard and its handler after a frame fails. The default is
         * {@link ErrorPolicy#CONTINUE}.
         */
        Builder errorPolicy(ErrorPolicy policy);

        /**
         * Sets whether the supervisor watches the pool. The default is true. Without it, stalls and open claims go
         * unnoticed, a stuck call holds up all workers of its thread, and a worker that {@link ErrorPolicy#RESTART}
         * ends fails its shard.
         */
        Builder supervised(boolean supervised);

        /**
         * Sets how long one call into user code, or an open claim, may last before it is reported. Pauses of the whole
         * JVM do not count. The default is 5 seconds, and the least 1 ms.
         */
        Builder stallThreshold(Duration threshold);

        /** Sets what is done about a stall. The default is {@link StallPolicy#ISOLATE}. */
        Builder stallPolicy(StallPolicy policy);

        /**
         * Sets how long a call that {@link StallPolicy#RESTART} has interrupted has to return before it is abandoned.
         * The default is the threshold.
         */
        Builder stallGrace(Duration grace);

        /**
         * Sets how often the supervisor looks, from 0.1 ms to half the stall threshold. A stall is noticed up to two
         * intervals late. The default is a tenth of the threshold, and at most 100 ms.
         */
        Builder supervisorInterval(Duration interval);

        /**
         * Sets how many restarts a shard may have in any window of time. Beyond that, it waits for a call that it would
         * have isolated, and fails if it needs any other restart. The default is 10 a minute, and 0 turns restarts off.
         */
        Builder restartBudget(int restarts, Duration window);

        /**
         * Sets how many isolated or abandoned calls of one shard may still run. Beyond that, the shard waits under
         * {@link StallPolicy#ISOLATE}, and fails under {@link StallPolicy#RESTART}. Each call may keep one ring in
         * memory. The default is 16.
         */
        Builder maxAbandonedThreads(int threads);

        /** Sets who hears of stalls, restarts and failures. The default logs them through {@link System.Logger}. */
        Builder listener(PoolListener listener);

        /**
         * Sets what makes the workers' threads, at start and for each restart. It must not block or call the pool.
         * Virtual threads cannot be pinned, and are refused with a wait strategy that spins or yields.
         *
         * <p>By default a pool keeps the JVM alive until its shutdown ends, so that accepted frames are not lost when
         * {@code main} returns, and no longer, so that a stuck handler cannot prevent an exit. With a factory, only its
         * threads' daemon status decides.
         */
        Builder threadFactory(ThreadFactory factory);

        /**
         * Has the start compile the code that frames will run through. It first runs a scratch pool of the same
         * settings and factories, and calls {@code traffic} with it on the calling thread, again and again, until the
         * JIT compiler has been quiet for 300 ms or the limit has passed. In between it drives the rare paths, such as
         * a full ring and a wake-up.
         *
         * <p>Each call should send some hundreds of typical frames through the code that will send the real ones.
         * Handlers see {@link WorkerContext#isWarmUp()}; a shared {@link #handler} cannot, and is refused. The scratch
         * pool tells the listener and the error handler nothing: it logs a handler's failures. The real pool starts
         * with no key, metric, event or recording from it. If {@code traffic} throws, the start fails.
         */
        Builder warmUp(Duration limit, Consumer<WorkerPool> traffic);

        /**
         * Keeps the rings in mapped files in a directory, and has each worker append its calls to a journal there.
         * However the process then dies, each accepted frame is in the {@link io.awp.journal.Journal} or among its
         * unhandled frames, and the calls can be replayed. A loss of power is not covered. By default nothing is
         * recorded.
         *
         * <p>The directory is made if need be. The start fails if another pool uses it or it holds an earlier run. A
         * memory-backed one is fastest, but must outlive the process: a host's {@code /dev/shm} does, and a container's
         * own does not. A recording pool {@linkplain StallPolicy#ISOLATE isolates} no key. It is refused with several
         * {@link #workersPerShard}.
         */
        Builder recordTo(Path directory);

        /**
         * Records to a directory, and carries on from whatever earlier runs have left there. The start loads each shard's newest
         * sound snapshot, and replays the calls since with {@link WorkerContext#isReplay()} true. The same handlers then go on
         * live, with the backlog first. So each accepted frame takes effect on their state once, however the process ended.
         *
         * <p>The call that was running is made again, and its frame {@linkplain Frame#isRedelivered() says so}. So are the
         * frames since the last {@link FrameHandler#onBatchEnd}, if the handler has that hook. A frame that was running at three
         * deaths in a row fails its shard, to await {@link WorkerPool#retry} or {@link WorkerPool#skip}.
         *
         * <p>Keys keep their ids, and sequences and timers carry on. The default clock counts nanoseconds since the epoch.
         * Handlers that are not {@link Stateful} are rebuilt from the whole journal, which is then never trimmed.
         *
         * <p>A handler's state must depend only on its frames, its hooks and {@link KeyContext#nanoTime()}. So the pool has no
         * {@link WorkerPool#executor}, its handlers pass frames on only by {@link WorkerContext#emit}, and it is refused with
         * either {@code RESTART} policy or with {@link #recordBestEffort}. The start also fails, and names the cause, if the
         * directory is in use, is damaged, or was written with other shards or another router.
         */
        Builder resumeFrom(Path directory);

        /**
         * Sets after how many bytes of its journal a shard of a pool that {@linkplain #resumeFrom resumes} takes a snapshot. The
         * default is 64 MiB, or the size of the shard's last snapshot if that is more. A shard keeps about three times this.
         */
        Builder snapshotEvery(long journalBytes);

        /**
         * Lets other processes on this machine submit through files in a directory, with the C header or the Rust crate. The
         * directory is made if need be, private to its owner. The first worker copies each feed's frames to their shards, in
         * order, and a frame counts as accepted from then on. Those that a shutdown leaves in a file wait for the next pool.
         * Under {@link #resumeFrom} each takes effect once. A bad record closes its feed, with a {@link
         * PoolEvent.Kind#FEED_FAILURE}.
         *
         * <p>It needs a {@link #ringMode} with several producers. The start fails if another pool has the directory.
         */
        Builder acceptFeeds(Path directory);

        /**
         * Sets how many bytes the journal's segments may take in all; then the oldest are dropped, which the first time
         * is a {@link PoolEvent.Kind#RECORDING_OVERWRITE}. By default there is no limit. The rings, conflated frames
         * and keys' labels come on top. Each shard needs about three quarters of {@link #ringBytes}, or six times the
         * largest conflated payload if that is more.
         *
         * <p>Under {@link #resumeFrom} the handlers must be {@link Stateful}, and nothing that a resume needs is dropped.
         * A shard takes a snapshot early instead, and may exceed its share until that is on disk.
         */
        Builder recordLimit(long bytes);

        /**
         * Sets whether the pool goes on unrecorded after a {@link PoolEvent.Kind#RECORDING_FAILURE}. The default is
         * false: every shard fails, and keeps its backlog for the journal and the shutdown report.
         */
        Builder recordBestEffort(boolean bestEffort);

        /** Sets the deadline of {@link WorkerPool#close()} and of {@link #drainOnExit}. The default is 10 seconds. */
        Builder shutdownTimeout(Duration timeout);

        /**
         * Sets whether SIGTERM, Ctrl-C and {@link System#exit} drain the pool, within its {@link #shutdownTimeout}, and
         * log an unclean report. The default is true. All such pools drain together, so a pipeline finishes.
         *
         * <p>The drain starts 200 ms after the JVM's other shutdown hooks. If one of those needs longer to submit its
         * last frames, or closes something that the handlers need, turn this off and close the pool in that hook.
         */
        Builder drainOnExit(boolean drainOnExit);

        /**
         * Applies the properties whose names begin with a prefix, such as {@code "awp."} or {@code ""}. The rest of a
         * name is that of a method here, as in {@code awp.ringBytes=4m} or {@code awp.stallThreshold=250ms};
         * {@code awp.pinTo=auto} stands for {@link #pinAutomatically}. Values are read now, so a later call of a method
         * overrides them.
         *
         * @throws IllegalArgumentException if a name with the prefix is unknown, or a value is bad
         */
        Builder configure(Properties properties, String prefix);

        /**
         * Puts the settings of threads, waiting, pinning and supervision back to their defaults, and gives each shard
         * one worker. Keys keep their shards. So a test can {@link #configure} a builder from production's properties,
         * and then {@link #startThreadless}.
         */
        Builder clearThreadSettings();

        /**
         * Allocates the rings and starts the workers. It returns once each is pinned, has its handler and has run
         * {@link FrameHandler#onStart}, though it waits for those hooks only up to the {@link #stallThreshold}. If it
         * fails, it leaves no thread behind, except one that is stuck in user code. From a static initializer, it fails
         * if a factory waits for that class, as a lambda of the class does.
         *
         * @throws IllegalArgumentException if there is no handler, or settings conflict
         * @throws IllegalStateException if memory, a thread, a pin, a handler or the directory to record to cannot be
         *     had, a start hook throws, or the pool cannot {@linkplain #resumeFrom resume}
         */
        WorkerPool start();

        /**
         * Allocates the rings, and makes and starts the handlers on the calling thread.
         *
         * @throws IllegalArgumentException as {@link #start()} does, and if a setting of threads was made: waiting,
         *     pinning, supervision, a thread factory or several workers on a shard
         */
        ThreadlessPool startThreadless();
    }
}
