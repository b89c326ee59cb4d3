package io.awp.bench;

import io.awp.bench.contenders.Setup;
import io.awp.bench.turn.Fork;
import io.awp.bench.turn.Turns;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The JVMs of one row that are alive together. */
final class Forks implements AutoCloseable {
    private final Workload work;
    private final List<String> flags;
    private final List<Fork> started = new ArrayList<>();

    Forks(Plan plan, Workload work) {
        this.work = work;
        flags = new ArrayList<>(plan.jvmFlags());
        flags.add("-D" + Words.PROPERTY + "=" + work.traffic().words());
    }

    /** Starts a JVM for each set-up, side by side to save time, and waits until all are ready and silent. */
    void start(List<Setup> setups) throws IOException {
        for (Setup setup : setups) {
            started.add(new Fork(
                    Stream.concat(setup.jvmFlags().stream(), flags.stream()).toList()));
        }
        List<Fork.Answer<Boolean>> answers = new ArrayList<>();
        for (Fork fork : started) {
            answers.add(fork.submit(new Turns.Prepare(!work.cpus().isEmpty())));
        }
        for (Fork.Answer<Boolean> answer : answers) {
            answer.get();
        }
    }

    Fork get(int index) {
        return started.get(index);
    }

    @Override
    public void close() throws IOException {
        for (Fork fork : started) {
            fork.close();
        }
    }
}
