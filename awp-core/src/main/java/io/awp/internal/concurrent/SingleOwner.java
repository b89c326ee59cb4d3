package io.awp.internal.concurrent;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds a ring's single end to one {@link Actor}. The next owner sees all that the last one wrote, through the volatile
 * field here or through finding that it has ended.
 */
public final class SingleOwner {
    /** Makes it safe to take the end from an abandoned call, which may still use it. */
    public interface Eviction {
        void evict(Actor abandoned);
    }

    private final String what;
    private final String remedy;
    private final @Nullable Eviction eviction;
    private volatile Actor owner = Actor.NOBODY;

    /** Without an eviction, a worker's replacement gets the end only once the abandoned call has returned. */
    public SingleOwner(String what, String remedy, @Nullable Eviction eviction) {
        this.what = what;
        this.remedy = remedy;
        this.eviction = eviction;
    }

    /** Makes the caller the owner, or throws if another is. */
    public void require() {
        if (!owner.isCurrent()) {
            takeOver();
        }
    }

    private synchronized void takeOver() {
        Actor caller = Actor.current();
        Actor last = owner;
        boolean inherits = caller.succeeds(last);
        if (inherits && eviction != null && !last.hasEnded()) {
            eviction.evict(last);
        } else if (!(inherits ? last.hasEnded() : last.isGone())) {
            throw new IllegalStateException(what + " belongs to " + last.describe() + ", so " + caller.describe()
                    + " cannot use it; " + remedy);
        }
        caller.markOwnerOfSingleEnd();
        owner = caller;
    }

    /** Runs an action if the caller is the owner, with no change of owner meanwhile. Returns whether it did. */
    public synchronized boolean ifOwner(Consumer<Actor> action) {
        boolean owns = owner.isCurrent();
        if (owns) {
            action.accept(owner);
        }
        return owns;
    }

    /** Frees the end, if the caller owns it. */
    public synchronized void giveUp() {
        if (owner.isCurrent()) {
            owner = Actor.NOBODY;
        }
    }

    public Actor owner() {
        return owner;
    }
}
