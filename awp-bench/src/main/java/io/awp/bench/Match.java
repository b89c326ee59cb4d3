package io.awp.bench;

import io.awp.bench.report.Outcome;
import io.awp.bench.report.Standing;
import io.awp.bench.turn.Score;
import io.awp.bench.turn.Turns;
import io.awp.bench.work.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs one comparison. Each set-up that the {@link Audition} picks gets a JVM, in which it starts once and warms up. The JVMs
 * take turns, round by round, and are frozen in between. All are replaced for each fork, since no two JVMs compile the same
 * code alike. Of the peers, only the best with a pause and the best without go on after the first fork.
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
        new Audition(row, plan).run().forEach(pick -> players.add(new Player(pick)));
        for (int fork = 1; fork <= plan.forks(); fork++) {
            progress.printf(" fork %d", fork).flush();
            List<Player> playing = fork == 1 || plan.allPeers() ? players : unbeaten();
            try (Forks forks = new Forks(plan, work)) {
                startAndWarmUp(forks, playing);
                playRounds(forks, playing);
                if (fork == plan.forks()
                        && !work.isSpinning()
                        && !work.traffic().isInBatches()) {
                    measureSleepers(forks, playing);
                }
            }
        }
        if (work.traffic().isPaced()) {
            try (LatencyLog log = new LatencyLog(plan.folder().resolve(row.id() + ".hlog"))) {
                players.forEach(player -> log.add(player.pick.name(), player.scores));
            }
        }
        return outcome();
    }

    private Outcome outcome() {
        return new Outcome(
                work.traffic().isPaced() ? row.percentile() : null,
                players.stream().map(Player::standing).toList(),
                handOffNanos);
    }

    private List<Player> unbeaten() {
        Outcome outcome = outcome();
        return players.stream()
                .filter(player -> !player.pick.role().isPeer() || outcome.leadsItsKind(player.standing()))
                .toList();
    }

    private boolean timesTail() {
        return row.percentile() >= Outcome.TAIL;
    }

    private void startAndWarmUp(Forks forks, List<Player> playing) throws IOException {
        forks.start(playing.stream().map(player -> player.pick.setup()).toList());
        // The rate of a tail's row may be low, so its code needs longer to become hot.
        long nanos = timesTail() ? 2 * turnNanos : turnNanos / 4;
        for (int i = 0; i < playing.size(); i++) {
            forks.get(i).run(new Turns.Start(work, playing.get(i).pick.setup(), nanos));
            forks.get(i).freeze();
        }
    }

    private void playRounds(Forks forks, List<Player> playing) throws IOException, InterruptedException {
        Turns.Measure turn =
                new Turns.Measure(timesTail() ? plan.tailTurn().toNanos() : row.stretch() * turnNanos, timesTail());
        int rounds = timesTail() ? plan.tailRounds() : plan.rounds();
        for (int round = 0; round < rounds; round++) {
            handOffNanos.add(handOff.measure());
            for (int i = 0; i < playing.size(); i++) {
                // The order turns round, so that nobody always follows the same rival.
                int next = handOffNanos.size() % 2 == 1 ? i : playing.size() - 1 - i;
                playing.get(next).scores.add(forks.get(next).runThawed(turn));
            }
        }
    }

    /** Comes after the last round, so that the light load leaves no trace in the code that the rounds time. */
    private void measureSleepers(Forks forks, List<Player> playing) throws IOException {
        long nanos = SLEEPER_TURNS * turnNanos;
        for (int i = 0; i < playing.size(); i++) {
            Player player = playing.get(i);
            if (!work.traffic().isPaced() && !work.traffic().isRecorded()) {
                player.lightP90Nanos =
                        forks.get(i).runThawed(new Turns.LightLoad(nanos)).getValueAtPercentile(90);
            }
            player.idleShare = forks.get(i).runThawed(new Turns.Idle(nanos));
        }
    }

    /** A set-up that plays, and what it has scored so far. */
    private static final class Player {
        final Audition.Pick pick;
        final List<Score> scores = new ArrayList<>();

        @Nullable
        Double idleShare;

        @Nullable
        Long lightP90Nanos;

        Player(Audition.Pick pick) {
            this.pick = pick;
        }

        Standing standing() {
            List<Standing.Turn> turns = scores.stream()
                    .map(score -> Standing.Turn.of(score.framesPerSecond(), score.latencies()))
                    .toList();
            return new Standing(pick.name(), pick.role(), pick.setup().toString(), idleShare, lightP90Nanos, turns);
        }
    }
}
