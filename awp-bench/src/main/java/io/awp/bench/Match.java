package io.awp.bench;

import io.awp.bench.contenders.Setup;
import io.awp.bench.report.Outcome;
import io.awp.bench.report.Standing;
import io.awp.bench.turn.Audition;
import io.awp.bench.turn.Fork;
import io.awp.bench.turn.Score;
import io.awp.bench.turn.Turns;
import io.awp.bench.work.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs one comparison. Each entry first tries its set-ups and keeps the best. Then each gets a JVM, in which it starts
 * once and warms up. The JVMs take short turns, round by round, and are frozen in between. All are replaced for each
 * fork, since no two JVMs compile the same code alike.
 */
final class Match {
    /** Idle CPU and latency at a light rate are each measured for this many turns' time. */
    private static final int SLEEPER_TURNS = 5;

    private final Row.Comparison row;
    private final Workload work;
    private final Plan plan;
    private final long turnNanos;
    private final HandOff handOff;
    private final PrintWriter progress;
    private final List<Player> players = new ArrayList<>();
    private final List<Double> handOffNanos = new ArrayList<>();

    Match(Row.Comparison row, Plan plan, HandOff handOff, PrintWriter progress) {
        this.row = row;
        this.work = row.work();
        this.plan = plan;
        this.turnNanos = plan.turn().toNanos();
        this.handOff = handOff;
        this.progress = progress;
    }

    Outcome run() throws IOException, InterruptedException {
        chooseSetups();
        for (int fork = 1; fork <= plan.forks(); fork++) {
            progress.printf(" fork %d", fork).flush();
            try (Forks forks = new Forks(plan, work)) {
                startAndWarmUp(forks);
                playRounds(forks);
                if (fork == plan.forks() && !work.isSpinning()) {
                    measureSleepers(forks);
                }
            }
        }
        List<Standing> standings = players.stream().map(Player::standing).toList();
        if (!work.traffic().isPaced()) {
            return new Outcome(null, standings, handOffNanos);
        }
        try (LatencyLog log = new LatencyLog(plan.folder().resolve(row.id() + ".hlog"))) {
            players.forEach(player -> log.add(player.entry.name(), player.scores));
        }
        return new Outcome(row.percentile(), standings, handOffNanos);
    }

    private void chooseSetups() throws IOException {
        try (Forks forks = new Forks(plan, work)) {
            forks.start((int) row.entries().stream()
                    .filter(entry -> entry.choices().size() > 1)
                    .count());
            int next = 0;
            for (Row.Entry entry : row.entries()) {
                int best = 0;
                if (entry.choices().size() > 1) {
                    progress.printf(".").flush();
                    Fork fork = forks.get(next++);
                    best = fork.run(new Audition(work, entry.choices(), row.percentile(), turnNanos / 4));
                    fork.freeze();
                }
                players.add(new Player(entry, entry.choices().get(best)));
            }
        }
    }

    private void startAndWarmUp(Forks forks) throws IOException {
        forks.start(players.size());
        for (int i = 0; i < players.size(); i++) {
            forks.get(i).run(new Turns.Start(work, players.get(i).setup, turnNanos / 2));
            forks.get(i).freeze();
        }
    }

    private void playRounds(Forks forks) throws IOException, InterruptedException {
        // At the default length, a doubled turn spans a supervisor interval, so that the tails include its work.
        long nanos = work.traffic().isPaced() ? 2 * turnNanos : turnNanos;
        for (int round = 0; round < plan.rounds(); round++) {
            handOffNanos.add(handOff.measure());
            for (int i = 0; i < players.size(); i++) {
                // The order turns round, so that nobody always follows the same rival.
                int next = round % 2 == 0 ? i : players.size() - 1 - i;
                players.get(next).scores.add(forks.get(next).runThawed(new Turns.Measure(nanos)));
            }
        }
    }

    /** Comes after the last round, so that the light load leaves no trace in the code that the rounds time. */
    private void measureSleepers(Forks forks) throws IOException {
        long nanos = SLEEPER_TURNS * turnNanos;
        for (int i = 0; i < players.size(); i++) {
            Player player = players.get(i);
            if (!work.traffic().isPaced() && !work.traffic().isRecorded()) {
                player.lightP90Nanos =
                        forks.get(i).runThawed(new Turns.LightLoad(nanos)).getValueAtPercentile(90);
            }
            player.idleShare = forks.get(i).runThawed(new Turns.Idle(nanos));
        }
    }

    /** An entry in its best set-up, and what it has scored so far. */
    private static final class Player {
        final Row.Entry entry;
        final Setup setup;
        final List<Score> scores = new ArrayList<>();

        @Nullable
        Double idleShare;

        @Nullable
        Long lightP90Nanos;

        Player(Row.Entry entry, Setup setup) {
            this.entry = entry;
            this.setup = setup;
        }

        Standing standing() {
            List<Standing.Turn> turns = scores.stream()
                    .map(score -> Standing.Turn.of(score.framesPerSecond(), score.latencies()))
                    .toList();
            return new Standing(entry.name(), entry.peer(), setup.toString(), idleShare, lightP90Nanos, turns);
        }
    }
}
