package io.awp.internal.emit;

import io.awp.Key;
import io.awp.Payload;
import io.awp.RingMode;
import io.awp.internal.concurrent.Counts;
import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.CallObserver;
import io.awp.internal.dispatch.Emitter;
import io.awp.internal.dispatch.Invoker;
import io.awp.internal.dispatch.ShardWorkers;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerInstance;
import io.awp.internal.event.Activity;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.FrameCopies;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.Publication;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's emits. A frame goes straight into its ring if it can. Otherwise it waits in a queue, behind which all later
 * ones wait too, and the worker tries again after each turn. The worker never blocks, so its own ring keeps draining, and no
 * cycle of workers can deadlock.
 *
 * <p><b>Once across a crash.</b> In a pool that resumes, every emit is queued until its batch has ended, so a call that is
 * redelivered has sent nothing yet. Each frame carries its origin, by which its shard can count how many it has had from this
 * worker. A replay makes the same emits in the same order, and drops the first so many.
 * A call's retirements wait in the same queue, and its own journal counts those.
 */
public final class Outbox extends Padded implements Emitter {
    private static final long LEAST_LIMIT_BYTES = 64 << 20;
    private static final long MOST_LIMIT_BYTES = 700 << 20;
    private static final long NO_CALL = -1;
    private static final VarHandle PROGRESS = Handles.field(MethodHandles.lookup(), "progress", long.class);
    private static final VarHandle WAITING = Handles.field(MethodHandles.lookup(), "waiting", long.class);

    /** A frame or a retirement that waits. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    public record Waiting(InternedKey key, byte[] payload, int flags, boolean isRetirement) {}

    private volatile long progress;
    private volatile long waiting;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    private final Worker worker;
    private final KeyTable keys;
    private final Publication[] publications;
    private final HoldBack holdBack;
    private final boolean threadless;
    private final RingMode mode;
    private final boolean dropsAll;
    private final long limitBytes;
    private final int origin;
    private final boolean resumes;

    /** Whether every frame is queued until the end of the turn, as its call may yet be made again. */
    private final boolean queuesAll;

    private final FrameQueue queue = new FrameQueue();
    private boolean holdingBack;
    private volatile long leftOver;

    // The frame's call that emitted last, by how many frames the worker had finished; and the queue's size before it.
    private long markedCall = NO_CALL;
    private int markedFrames;
    private int markedBytes;

    // In a pool that resumes, by shard: the frames that it has sent there, and those that had arrived before this
    // process.
    private final Counts sent = new Counts();
    private final Counts arrived = new Counts();

    private long retirementsArrived;

    /** Whether the last step that had to be made in a call has succeeded. */
    private boolean handedOver;

    private Outbox(Worker worker, Publication[] publications, HoldBack holdBack, boolean resumes) {
        this.worker = worker;
        this.keys = worker.context().keys();
        PoolConfig config = worker.context().config();
        this.threadless = config.threadless();
        this.mode = config.rings().mode();
        this.dropsAll = config.purpose() == PoolConfig.Purpose.REPLAY;
        this.publications = publications;
        this.holdBack = holdBack;
        this.limitBytes = Math.min(
                MOST_LIMIT_BYTES,
                LEAST_LIMIT_BYTES + 2L * publications.length * config.rings().capacity());
        this.origin = worker.shard().index() + 1;
        this.resumes = resumes;
        this.queuesAll = resumes || config.callbacks().failsShard();
    }

    /** Plugs into each worker of a group that has not started. */
    public static void install(WorkerGroup group, boolean resumes) {
        List<Shard> shards = group.shards().stream().map(ShardWorkers::shard).toList();
        Publication[] publications = shards.stream().map(Shard::publication).toArray(Publication[]::new);
        HoldBack holdBack = new HoldBack(shards);
        group.workers().forEach(worker -> worker.emitWith(new Outbox(worker, publications, holdBack, resumes)));
    }

    @Override
    public void emit(Key anyKey, Object source, int length, int flags) {
        InternedKey key = keys.own(anyKey);
        if (dropsAll) {
            return;
        }
        if (!mode.isMultiProducer()) {
            throw new IllegalStateException(
                    "emit needs rings that all workers can write to, but ringMode is " + mode + "; use MPSC");
        }
        Publication publication = publications[key.shard()];
        publication.requireFits(key, length);
        WorkerInstance instance = worker.instance();
        if (!instance.tryBeginStep()) {
            emitLater(key, source, length, flags);
            return;
        }
        try {
            if (!queuesAll && queue.size() == 0 && publication.tryEmit(key, source, 0, length, flags, origin)) {
                countProgress();
            } else {
                enqueue(Objects.requireNonNull(instance.activity()), key, source, length, flags);
            }
        } catch (StackOverflowError e) {
            publication.shard().fault = e;
            throw e;
        } finally {
            instance.endStep();
        }
    }

    /** An isolated call's frames join the queue when it returns. */
    private void emitLater(InternedKey key, Object source, int length, int flags) {
        byte[] copy = source instanceof byte[] array ? Arrays.copyOf(array, length) : ((Payload) source).toByteArray();
        if (!worker.defer(() -> add(Activity.FRAME, key, copy, length, flags))) {
            throw new IllegalStateException("only the calls of " + worker
                    + " may emit through it, and none that has been abandoned; other threads must submit");
        }
    }

    private void enqueue(Activity call, InternedKey key, Object source, int length, int flags) {
        if (resumes && call == Activity.SNAPSHOT && worker.invoker().isReplaying()) {
            // This is the factory of a handler that is being restored, and it has emitted before.
            return;
        }
        if (resumes && (!call.isReplayed() || key.isConflated())) {
            throw new IllegalStateException("under resumeFrom an emit must take effect once, which it cannot "
                    + (key.isConflated()
                            ? "for the conflated key " + key
                            : "from the " + call + "; submit from there"));
        }
        if ((long) queue.byteCount() + length > limitBytes) {
            IllegalStateException runaway =
                    new IllegalStateException("the emits that wait with " + worker + " have reached their limit of "
                            + limitBytes + " bytes; does a loop of stages multiply its frames?");
            if (!worker.invoker().isReplaying()) {
                worker.context().fail(worker.shard(), runaway);
            }
            throw runaway;
        }
        add(call, key, source, length, flags);
        if (resumes && worker.invoker().isReplaying()) {
            dropArrived();
        }
    }

    @Override
    public boolean retireLater(InternedKey key) {
        WorkerInstance instance = worker.instance();
        Activity call = instance.activity();
        boolean replaying = resumes && worker.invoker().isReplaying();
        if (call == null || !call.isReplayed() || !(resumes || queue.size() > 0) || !instance.tryBeginStep()) {
            // The factory of a handler that is being restored has asked before.
            return replaying;
        }
        try {
            markCall(call);
            queue.addRetirement(key);
            queueChanged();
            if (replaying) {
                dropArrived();
            }
            return true;
        } finally {
            instance.endStep();
        }
    }

    private void add(Activity call, InternedKey key, Object source, int length, int flags) {
        markCall(call);
        queue.add(key, source, length, flags);
        queueChanged();
    }

    private void markCall(Activity call) {
        long finished = call.kind() == Activity.Kind.FRAME ? worker.finished() : NO_CALL;
        if (finished != markedCall) {
            markedCall = finished;
            markedFrames = queue.size();
            markedBytes = queue.byteCount();
        }
    }

    private void queueChanged() {
        worker.setEmitsWait(queue.size() > 0 || holdingBack);
        countProgress();
        WAITING.setRelease(this, (long) queue.size());
    }

    private void countProgress() {
        PROGRESS.setRelease(this, (long) PROGRESS.get(this) + 1);
    }

    @Override
    public void takeBack() {
        if (markedCall == worker.finished()) {
            queue.truncate(markedFrames, markedBytes);
            queueChanged();
        }
        markedCall = NO_CALL;
    }

    @Override
    public Runnable withdraw() {
        List<Waiting> withdrawn = new ArrayList<>();
        if (markedCall == worker.finished()) {
            queue.iterator().forEachRemaining(withdrawn::add);
            withdrawn.subList(0, markedFrames).clear();
        }
        takeBack();
        return () -> {
            markCall(Activity.FRAME);
            withdrawn.forEach(this::enqueue);
            queueChanged();
        };
    }

    @Override
    public void keep() {
        markedCall = NO_CALL;
    }

    @Override
    public void callLost(Activity call, @Nullable Key key, boolean abandoned) {
        markedCall = NO_CALL;
    }

    /** It sends all that fits, whatever the limit, and also from a failed shard. */
    @Override
    public int poll(Invoker invoker, int limit) {
        markedCall = NO_CALL;
        int frames = 0;
        while (maySend() && sendFirst(invoker)) {
            frames++;
        }
        // A failed shard's queue does not grow, so it need hold nobody back.
        boolean holds = queue.size() > 0 && worker.shard().failure() == null;
        boolean changed = holds != holdingBack;
        holdingBack = holds;
        if (changed && holds) {
            holdBack.hold();
        } else if (changed) {
            holdBack.release();
        }
        if (frames > 0 || changed) {
            queueChanged();
        }
        return frames;
    }

    /** After a fault the journal may lack the calls that these come from, and after a failed flush those will be made again. */
    private boolean maySend() {
        return queue.size() > 0
                && worker.shard().fault == null
                && !(resumes && worker.invoker().hasFailedFlush());
    }

    private boolean sendFirst(Invoker invoker) {
        InternedKey key = queue.firstKey();
        boolean retires = queue.isRetirementFirst();
        if (retires || key.isRetired() || key.isConflated()) {
            // These may run the router, and a draining shard admits them only from a call.
            handedOver = false;
            if (!publications[key.shard()].shard().flags().has(ShardFlags.REFUSING)) {
                invoker.call(Activity.HAND_OVER, null, 0, 0, Outbox::handOver, this);
            }
        } else {
            handedOver = queue.sendFirst(publications[key.shard()], key, origin);
        }
        if (handedOver) {
            queue.removeFirst();
            CallObserver observer = invoker.observer();
            if (retires && observer != null) {
                observer.retirementSent();
            } else if (resumes) {
                sent.add(key.shard(), 1);
            }
        }
        return handedOver;
    }

    private void handOver(long unused) {
        InternedKey first = queue.firstKey();
        if (queue.isRetirementFirst()) {
            worker.context().pool().get().retire(first);
            handedOver = true;
        } else {
            InternedKey key = first.isRetired() ? keys.intern(first.feed(), first.symbol()) : first;
            handedOver = queue.sendFirst(publications[key.shard()], key, origin);
        }
    }

    /** Only a threadless pool's drain needs to know, and there a poll always makes room or sends. */
    @Override
    public boolean hasWork() {
        return threadless
                && maySend()
                && !publications[queue.firstKey().shard()].shard().flags().has(ShardFlags.REFUSING)
                && !isBlockedForGood();
    }

    private boolean isBlockedForGood() {
        Ring ring = publications[queue.firstKey().shard()].shard().rings().first();
        return Header.state(ring.word(ring.cursor())) == Header.OPEN;
    }

    @Override
    public BooleanSupplier mark() {
        return () -> waiting == 0;
    }

    @Override
    public void listLeftOver(List<FrameView> left) {
        FrameCopies copies = new FrameCopies();
        int before = left.size();
        waitingFrames().forEachRemaining(frame -> {
            if (!frame.isRetirement()) {
                left.add(copies.of(frame.key(), frame.payload(), frame.flags()));
            }
        });
        leftOver = (long) left.size() - before;
    }

    /** Only frames that never reached their shard count as this one's. */
    @Override
    public long submitted() {
        return leftOver;
    }

    @Override
    public long progress() {
        return progress;
    }

    @Override
    public long waiting() {
        return waiting;
    }

    // Snapshots and resuming.

    public Iterator<Waiting> waitingFrames() {
        return queue.iterator();
    }

    /** By shard, the frames that it has ever sent there. A snapshot saves them, and restores them in place. */
    public Counts sent() {
        return sent;
    }

    /** Says how many of its frames a shard already has. It comes before the worker runs. */
    public void expect(int shard, long frames) {
        arrived.add(shard, frames);
    }

    /** Says how many of the retirements in its snapshot and its replay have been accepted. */
    public void expectRetirements(long accepted) {
        retirementsArrived = accepted;
    }

    /** Counts the frames that it has ever taken and not given back. */
    public long made() {
        long frames = sent.numbers().stream().mapToLong(sent::get).sum();
        return frames + queue.frames();
    }

    /** Queues a frame of a snapshot, unless it has arrived since. */
    public void restore(Waiting frame) {
        enqueue(frame);
        dropArrived();
    }

    private void enqueue(Waiting frame) {
        if (frame.isRetirement()) {
            queue.addRetirement(frame.key());
        } else {
            queue.add(frame.key(), frame.payload(), frame.payload().length, frame.flags());
        }
    }

    private void dropArrived() {
        for (; queue.size() > 0; queue.removeFirst()) {
            int shard = queue.firstKey().shard();
            if (queue.isRetirementFirst()) {
                // One that was accepted just before the death, and not noted, is asked for again.
                if (retirementsArrived == 0) {
                    break;
                }
                retirementsArrived--;
            } else if (sent.get(shard) < arrived.get(shard)) {
                sent.add(shard, 1);
            } else {
                break;
            }
        }
        queueChanged();
    }

    /** Says how the replay's emits differ from those that have arrived, or returns null if they agree. */
    public @Nullable String mismatch() {
        markedCall = NO_CALL;
        return Stream.concat(sent.numbers().stream(), arrived.numbers().stream())
                .filter(shard -> sent.get(shard) != arrived.get(shard))
                .map(shard -> "it accounts for " + sent.get(shard) + " emits to shard " + shard + ", which has had "
                        + arrived.get(shard))
                .findFirst()
                .orElse(null);
    }
}
