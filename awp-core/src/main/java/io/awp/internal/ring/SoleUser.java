package io.awp.internal.ring;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Holds a ring's single end to one thread. The next owner sees all that the last one wrote, through this volatile field
 * or through finding it dead.
 */
public final class SoleUser {
    private static final VarHandle OWNER = Handles.field(MethodHandles.lookup(), "owner", Thread.class);

    private final String what;
    private final String remedy;
    private volatile @Nullable Thread owner;

    public SoleUser(String what, String remedy) {
        this.what = what;
        this.remedy = remedy;
    }

    /** Makes the calling thread the owner, or throws if another is. */
    public void require() {
        if (owner != Thread.currentThread()) {
            takeOver();
        }
    }

    private void takeOver() {
        Thread caller = Thread.currentThread();
        Thread last;
        do {
            last = owner;
            if (last != null && last.isAlive()) {
                throw new IllegalStateException(what + " belongs to thread " + describe(last) + ", so thread "
                        + describe(caller) + " cannot use it; " + remedy);
            }
        } while (!OWNER.compareAndSet(this, last, caller));
    }

    private static String describe(Thread thread) {
        return thread.getName().isEmpty() ? thread.toString() : '"' + thread.getName() + '"';
    }

    /** Frees the end, if the calling thread owns it. */
    public void giveUp() {
        if (owner == Thread.currentThread()) {
            owner = null;
        }
    }
}
