package io.awp.internal.conflation;

import static io.awp.internal.conflation.PendingStack.NO_KEY;

import io.awp.Key;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.dispatch.Invoker;
import io.awp.internal.dispatch.Source;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.event.Activity;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.ShardFlags;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Yields the pending frames of a shard's conflated keys. It takes the producers' whole stack and turns it round, and so serves
 * the keys in the order in which they became pending.
 *
 * <p>A slot is pending a moment before it is pushed. So what must not miss a frame asks the slots themselves: a retirement, a
 * shutdown and {@link #mark}. The worker then waits for the push, as it does for an open claim.
 */
public final class ConflatedSource extends Padded implements Source {
    /** How many keys have ever been put in the list, and how many have been taken from it. */
    private long collected;

    private long served;

    // The list links keys by their ids.
    private int first = NO_KEY;
    private int last = NO_KEY;

    /** The key whose frame has been taken and not yet finished, and the slab of that frame. */
    private int reading = NO_KEY;

    private int readingSlab;

    private final ConflationSlots slots;
    private final PendingStack stack;
    private final ShardFlags flags;
    private final KeyTable keys;
    private final Invoker invoker;

    /** The pending keys that were taken out of the list because their calls are held back. Their frames go on being replaced. */
    private final List<ConflationSlot> setAside = new ArrayList<>();

    /** The cells that calls have kept when the worker went on without them, by those calls' views. */
    private final Map<FrameView, Loan> lent = new HashMap<>();

    /** A view for each slab, which is made when it is first needed. */
    private @Nullable FrameView[] views = {};

    /** Once all are sealed, the slots that may still have a frame pending. */
    private @Nullable ArrayDeque<ConflationSlot> draining;

    /** A cell that was left to a call, and the slot that it came from. */
    private record Loan(ConflationSlot slot, ConflationCell cell) {}

    ConflatedSource(ConflationSlots slots, PendingStack stack, Worker worker) {
        this.slots = slots;
        this.stack = stack;
        this.flags = worker.shard().flags();
        this.keys = worker.context().keys();
        this.invoker = worker.invoker();
    }

    @Override
    public int poll(Invoker invoker, int limit) {
        int call = invoker.callOf(Activity.CONFLATED_FRAME);
        int calls = 0;
        // What was accepted after a move was asked for is left to the next thread, so the invoker is asked last.
        while (calls < limit && hasWork() && !flags.has(ShardFlags.URGENT) && invoker.mayCall()) {
            FrameView frame = reading != NO_KEY ? held() : take();
            if (frame == null) {
                continue;
            }
            if (!invoker.deliver(frame, call)) {
                break;
            }
            frame.end();
            finish(false);
            calls++;
        }
        return calls;
    }

    /** Returns null if the next key had to be set aside. */
    private @Nullable FrameView take() {
        if (!setAside.isEmpty()) {
            bringBack();
        }
        if (first == NO_KEY) {
            collect();
        }
        // The link is read first, as a producer may push the slot again once its frame is taken.
        ConflationSlot slot = slots.queued(first);
        first = slot.next();
        if (invoker.holds(slot.key)) {
            served++;
            setAside.add(slot);
            return null;
        }
        reading = slot.key.id();
        long state = slot.take(++served);
        ConflationCell cell = pendingCell(slot, state);
        readingSlab = cell.slabNumber;
        FrameView view = show(slot, state, viewOf(cell));
        slot.countTaken();
        return view;
    }

    /** Queues the keys again that are no longer held. Nobody else pushes them, as they are still pending. */
    private void bringBack() {
        setAside.removeIf(slot -> {
            boolean free = !invoker.holds(slot.key);
            if (free) {
                stack.push(slot);
            }
            return free;
        });
    }

    private boolean canBringBack() {
        return !setAside.isEmpty() && setAside.stream().anyMatch(slot -> !invoker.holds(slot.key));
    }

    private static ConflationCell pendingCell(ConflationSlot slot, long state) {
        return Objects.requireNonNull(slot.cell(ConflationCell.pendingOf(state)));
    }

    private static FrameView show(ConflationSlot slot, long state, FrameView view) {
        int at = pendingCell(slot, state).offset + ConflationCell.RECORD;
        view.open(at, view.region().word(at), slot.taken() + ConflationCell.replacedOf(state));
        return view;
    }

    private FrameView viewOf(ConflationCell cell) {
        if (cell.slabNumber >= views.length) {
            views = Arrays.copyOf(views, cell.slabNumber + 1);
        }
        FrameView view = views[cell.slabNumber];
        if (view == null) {
            view = new FrameView(cell.slab, keys);
            views[cell.slabNumber] = view;
        }
        return view;
    }

    private FrameView held() {
        return Objects.requireNonNull(views[readingSlab]);
    }

    /** Returns the cell that the frame was in, if that is left to its call. */
    private @Nullable ConflationCell finish(boolean leftToCall) {
        ConflationSlot slot = slots.queued(reading);
        reading = NO_KEY;
        return slot.finish(leftToCall);
    }

    /** Moves the stack to the end of the list. Returns how many keys have ever been put there. */
    public long collect() {
        if (!stack.isEmpty()) {
            int newest = stack.popAll();
            int oldest = NO_KEY;
            for (int id = newest, below; id != NO_KEY; id = below) {
                ConflationSlot slot = slots.queued(id);
                below = slot.next();
                slot.setNext(oldest);
                oldest = id;
                collected++;
            }
            if (first == NO_KEY) {
                first = oldest;
            } else {
                slots.queued(last).setNext(oldest);
            }
            last = newest;
        }
        return collected;
    }

    /** Counts on from an earlier process's takes. It comes before the worker runs. */
    public void inheritTakes(long takes) {
        served = takes;
        collected = takes;
    }

    /** How many frames it has taken. */
    public long takes() {
        return served;
    }

    /** Whether a key has a frame pending, and has not been served since it had made so many takes. */
    public boolean isUnservedSince(Key key, long takes) {
        ConflationSlot slot = slots.find((InternedKey) key);
        return slot != null && slot.lastTake() <= takes && slot.isPending();
    }

    @Override
    public boolean hasWork() {
        return first != NO_KEY || reading != NO_KEY || !stack.isEmpty() || canBringBack();
    }

    @Override
    public boolean letGoOf(Key retired) {
        ConflationSlot slot = slots.seal((InternedKey) retired);
        if (slot != null && slot.unfinished() > 0) {
            return false;
        }
        if (slot != null) {
            slots.remove(slot);
        }
        return true;
    }

    @Override
    public boolean isDrained() {
        if (draining == null) {
            draining = new ArrayDeque<>(slots.sealAll());
        }
        while (!draining.isEmpty() && !draining.element().isPending()) {
            draining.remove();
        }
        return draining.isEmpty() && reading == NO_KEY;
    }

    @Override
    public void callLost(Activity call, @Nullable Key key, boolean abandoned) {
        if (reading != NO_KEY && held().isDetached()) {
            // Earlier calls' cells come back once the worker has ended their views.
            lent.entrySet().removeIf(earlier -> {
                Loan loan = earlier.getValue();
                boolean returned = !earlier.getKey().isOpen() && !loan.slot.needs(loan.cell);
                if (returned) {
                    slots.giveBack(loan.cell);
                }
                return returned;
            });
            FrameView view = held();
            views[readingSlab] = null;
            ConflationSlot slot = slots.queued(reading);
            lent.put(view, new Loan(slot, Objects.requireNonNull(finish(true))));
        }
    }

    @Override
    public void listLeftOver(List<FrameView> left) {
        if (reading != NO_KEY) {
            left.add(held().copy());
        }
        List<ConflationSlot> pending = slots.sealAll();
        collect();
        Set<ConflationSlot> inOrder = new LinkedHashSet<>();
        for (int id = first; id != NO_KEY; id = slots.queued(id).next()) {
            inOrder.add(slots.queued(id));
        }
        inOrder.addAll(pending);
        for (ConflationSlot slot : inOrder) {
            if (slot.isPending()) {
                left.add(show(slot, slot.state(), new FrameView(pendingCell(slot, slot.state()).slab, keys))
                        .copy());
            }
        }
    }

    @Override
    public long submitted() {
        return slots.submitted();
    }

    @Override
    public BooleanSupplier mark() {
        return slots.mark();
    }

    /** Counts the submits that replaced a pending frame. Any thread may call it. */
    public long replaced() {
        return slots.replaced();
    }
}
