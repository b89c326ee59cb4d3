package io.awp.bench;

import io.awp.bench.contenders.Setup;
import io.awp.bench.turn.Fork;
import io.awp.bench.turn.Score;
import io.awp.bench.turn.TurnJob;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Runs rows. Each entry first tries its set-ups and keeps the best. Then all take short turns, one after another, each
 * in a JVM of its own; the JVMs are replaced {@code forks} times.
 */
record Match(int forks, int rounds, Duration turn, List<String> jvmFlags, HandOff handOff, PrintWriter progress) {
    private static final int WARM_UP_TURNS = 10;
    private static final int AUDITION_ROUNDS = 3;
    private static final int PROBE_WARM_UP = 20;

    Outcome run(Row row) throws IOException {
        List<Outcome.Standing> standings = new ArrayList<>();
        for (Row.Entry entry : row.entries()) {
            standings.add(new Outcome.Standing(entry, audition(row.work(), entry.choices()), new ArrayList<>()));
        }
        List<Double> handOffs = new ArrayList<>();
        try (Fork probe = new Fork(jvmFlags)) {
            for (int i = 0; i < PROBE_WARM_UP; i++) {
                probe.run(handOff);
            }
            for (int fork = 0; fork < forks; fork++) {
                progress.print(" fork " + (fork + 1));
                progress.flush();
                runFork(row.work(), standings, probe, handOffs);
            }
        }
        return new Outcome(row, standings, handOffs);
    }

    private void runFork(Workload work, List<Outcome.Standing> standings, Fork probe, List<Double> handOffs)
            throws IOException {
        List<Player> players = new ArrayList<>();
        try {
            for (Outcome.Standing standing : standings) {
                Player player = new Player(newFork(work), work, standing.setup());
                players.add(player);
                for (int i = 0; i < WARM_UP_TURNS; i++) {
                    player.play(turn.dividedBy(2), false);
                }
            }
            for (int round = 0; round < rounds; round++) {
                handOffs.add(probe.run(handOff));
                for (int i = 0; i < players.size(); i++) {
                    // The order turns round, so that nobody always follows the same rival.
                    int next = round % 2 == 0 ? i : players.size() - 1 - i;
                    standings
                            .get(next)
                            .scores()
                            .add(players.get(next).play(turn, !work.isSpinning() && round == rounds - 1));
                }
            }
        } finally {
            for (Player player : players) {
                player.fork.close();
            }
        }
    }

    /** Returns the set-up with the best median of its share of each round's best score. */
    private Setup audition(Workload work, List<Setup> choices) throws IOException {
        if (choices.size() == 1) {
            return choices.get(0);
        }
        progress.print(".");
        progress.flush();
        Workload timed = new Workload(work.traffic(), work.producers(), work.workers(), work.keys(), work.cpus(), 0);
        double[][] shares = new double[choices.size()][AUDITION_ROUNDS];
        try (Fork fork = newFork(work)) {
            List<Player> players = choices.stream()
                    .map(setup -> new Player(fork, timed, setup))
                    .toList();
            for (int round = -2; round < AUDITION_ROUNDS; round++) {
                double[] merits = new double[players.size()];
                for (int i = 0; i < merits.length; i++) {
                    Score score = players.get(i).play(turn.dividedBy(3), false);
                    merits[i] = work.traffic().isPaced() ? 1 / score.latencyAt(50) : score.framesPerSecond();
                }
                for (int i = 0; round >= 0 && i < merits.length; i++) {
                    shares[i][round] = merits[i] / Arrays.stream(merits).max().orElseThrow();
                }
            }
        }
        return choices.get(IntStream.range(0, choices.size())
                .boxed()
                .max(Comparator.comparingDouble(
                        i -> Spread.of(Arrays.stream(shares[i])).median()))
                .orElseThrow());
    }

    private Fork newFork(Workload work) throws IOException {
        int[] words = work.traffic().words();
        List<String> flags = new ArrayList<>(jvmFlags);
        flags.add("-D" + Words.PROPERTY + "=" + (words.length == 1 ? words[0] : 0));
        return new Fork(flags);
    }

    /** A set-up in a JVM. */
    private static final class Player {
        final Fork fork;
        private final Workload work;
        private final Setup setup;
        private double lastRate;

        Player(Fork fork, Workload work, Setup setup) {
            this.fork = fork;
            this.work = work;
            this.setup = setup;
        }

        Score play(Duration length, boolean measureIdle) throws IOException {
            Score score = fork.run(new TurnJob(work, setup, lastRate, length.toNanos(), measureIdle));
            lastRate = score.framesPerSecond();
            return score;
        }
    }
}
