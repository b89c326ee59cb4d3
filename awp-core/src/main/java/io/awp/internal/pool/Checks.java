package io.awp.internal.pool;

import java.time.Duration;
import java.util.Objects;

/** Checks of settings, with messages that give the name, the value and the limit. */
final class Checks {
    private Checks() {}

    static int inRange(String name, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(name + " is " + value + ", but must be from " + min + " to " + max);
        }
        return value;
    }

    static Duration atLeast(String name, Duration value, Duration min) {
        if (Objects.requireNonNull(value, name).compareTo(min) < 0) {
            throw new IllegalArgumentException(name + " is " + value + ", but must be at least " + min);
        }
        return value;
    }

    static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
