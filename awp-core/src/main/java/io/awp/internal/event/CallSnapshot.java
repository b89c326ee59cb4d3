package io.awp.internal.event;

import io.awp.Key;
import io.awp.RunningCall;
import io.awp.internal.concurrent.Stacks;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link RunningCall}. */
public record CallSnapshot(String activity, String threadName, Optional<Key> key, List<StackTraceElement> stack)
        implements RunningCall {

    /** Takes the thread's stack now, which may take a while: see {@link Stacks}. */
    public static CallSnapshot of(String activity, Thread thread, @Nullable Key key) {
        return of(activity, thread, key, Stacks.of(thread));
    }

    public static CallSnapshot of(String activity, Thread thread, @Nullable Key key, List<StackTraceElement> stack) {
        return new CallSnapshot(activity, thread.getName(), Optional.ofNullable(key), stack);
    }

    public String summary() {
        return activity + " on thread \"" + threadName + "\""
                + key.map(k -> ", key " + k).orElse("");
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(summary());
        stack.forEach(element -> text.append("\n\tat ").append(element));
        return text.toString();
    }
}
