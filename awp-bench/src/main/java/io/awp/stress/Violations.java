package io.awp.stress;

import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The first few broken promises, from any thread. */
final class Violations {
    private static final int KEPT = 20;

    private final Queue<String> found = new ConcurrentLinkedQueue<>();

    void add(String violation) {
        if (found.size() < KEPT) {
            found.add(violation);
        }
    }

    void threw(String who, Throwable error) {
        add(who + " threw " + error + " at " + Arrays.toString(error.getStackTrace()));
    }

    void expect(String what, long actual, long expected) {
        if (actual != expected) {
            add(what + " is " + actual + ", not " + expected);
        }
    }

    List<String> list() {
        return List.copyOf(found);
    }
}
