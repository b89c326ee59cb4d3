package io.awp.bench;

import io.awp.bench.turn.Fork;
import io.awp.bench.turn.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** How long and how often every row is measured, and where the logs go. */
record Plan(int forks, int rounds, Duration turn, List<String> jvmFlags, Path folder) {

    /** Runs one job in a new JVM. */
    <T> T runAlone(Job<T> job) throws IOException {
        try (Fork fork = new Fork(jvmFlags)) {
            return fork.run(job);
        }
    }

    @Override
    public String toString() {
        return forks + " forks of " + rounds + " rounds of " + turn.toMillis() + " ms"
                + (jvmFlags.isEmpty() ? "" : ", with " + String.join(" ", jvmFlags));
    }
}
