package io.awp.internal.worker;

import io.awp.Key;
import io.awp.RunningCall;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link RunningCall}. */
public record CallSnapshot(String activity, String threadName, Optional<Key> key, List<StackTraceElement> stack)
        implements RunningCall {

    public static CallSnapshot of(String activity, Thread thread, @Nullable Key key) {
        return new CallSnapshot(activity, thread.getName(), Optional.ofNullable(key), List.of(thread.getStackTrace()));
    }

    CallSnapshot withKey(@Nullable Key frameKey) {
        return new CallSnapshot(activity, threadName, Optional.ofNullable(frameKey), stack);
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
