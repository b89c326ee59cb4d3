package io.awp.bench;

import io.awp.bench.contenders.Setup;
import io.awp.bench.turn.Fork;
import io.awp.bench.turn.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * How long and how often every row is measured, and where the logs go.
 *
 * @param allPeers whether every peer plays every round, even one that has been beaten
 */
record Plan(int forks, int rounds, Duration turn, boolean allPeers, List<String> jvmFlags, Path folder) {

    /** A tail needs turns of seconds. In short ones it would show the work that each thaw sets off. */
    Duration tailTurn() {
        return turn.multipliedBy(40);
    }

    int tailRounds() {
        return (rounds + 1) / 2;
    }

    Fork newFork() throws IOException {
        return new Fork(Stream.concat(Stream.of(Setup.OPEN_INTERNALS), jvmFlags.stream())
                .toList());
    }

    /** Runs one job in a new JVM. */
    <T> T runAlone(Job<T> job) throws IOException {
        try (Fork fork = newFork()) {
            return fork.run(job);
        }
    }

    @Override
    public String toString() {
        return forks + " forks of " + rounds + " rounds of " + turn.toMillis() + " ms (for tails, " + tailRounds()
                + " of " + tailTurn().toMillis() + " ms)"
                + (jvmFlags.isEmpty() ? "" : ", with " + String.join(" ", jvmFlags));
    }
}
