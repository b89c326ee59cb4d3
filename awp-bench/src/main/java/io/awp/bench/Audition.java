package io.awp.bench;

import io.awp.bench.contenders.Setup;
import io.awp.bench.report.Standing.Role;
import io.awp.bench.turn.Fork;
import io.awp.bench.turn.Score;
import io.awp.bench.turn.Turns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * Picks the set-ups that play a row. Each entry keeps its best, and a peer keeps its best both with a pause and without. The
 * trials run in JVMs that are then thrown away, so that the losers leave no trace in the compiler's profiles.
 */
final class Audition {
    /** After each pass, the worse half of an entry's set-ups drops out. */
    private static final int PASSES = 4;

    /** The second best peer plays too if it reaches this share of the best one's merit, as the trials are short and noisy. */
    private static final double CLOSE = 0.8;

    private final Row.Comparison row;
    private final Plan plan;
    private final long nanos;

    /** A set-up that has been picked. */
    record Pick(String name, Role role, Setup setup) {}

    Audition(Row.Comparison row, Plan plan) {
        this.row = row;
        this.plan = plan;
        this.nanos = plan.turn().toNanos() / 8;
    }

    /** Returns the picks in the order of the row's entries. */
    List<Pick> run() throws IOException {
        List<Row.Entry> trying = row.entries().stream()
                .filter(entry -> entry.choices().size() > 1)
                .toList();
        List<Candidate> left = new ArrayList<>();
        try (Forks forks = new Forks(plan, row.work())) {
            forks.start(trying.stream().map(entry -> entry.choices().get(0)).toList());
            for (int i = 0; i < trying.size(); i++) {
                Row.Entry entry = trying.get(i);
                forks.get(i).run(new Turns.Rehearse(row.work(), entry.choices(), nanos));
                for (Setup setup : entry.choices()) {
                    left.add(new Candidate(pick(entry, setup), forks.get(i)));
                }
            }
            for (int pass = 1; pass <= PASSES; pass++) {
                left = runPass(left, pass);
            }
        }
        List<Pick> picks = new ArrayList<>();
        for (Row.Entry entry : row.entries()) {
            if (entry.choices().size() == 1) {
                picks.add(pick(entry, entry.choices().get(0)));
            }
            for (Candidate winner : left) {
                if (winner.pick.name().equals(entry.name()) && (plan.allPeers() || !isOutclassed(winner, left))) {
                    picks.add(winner.pick);
                }
            }
        }
        return picks;
    }

    private static Pick pick(Row.Entry entry, Setup setup) {
        return new Pick(entry.name(), setup.pauses() ? Role.PACED_PEER : entry.role(), setup);
    }

    /** The trials of all entries are mixed, so that a change in the machine does not favour one of them. */
    private List<Candidate> runPass(List<Candidate> candidates, int pass) throws IOException {
        Collections.shuffle(candidates, new Random(pass));
        for (Candidate candidate : candidates) {
            candidate.logMerit += Math.log(
                    candidate.fork.run(new Turns.Trial(row.work(), candidate.pick.setup(), nanos)).stream()
                            .mapToDouble(this::merit)
                            .max()
                            .orElseThrow());
        }
        List<Candidate> left = new ArrayList<>();
        candidates.stream()
                .sorted(Comparator.comparingDouble(candidate -> -candidate.logMerit))
                .collect(Collectors.groupingBy(candidate -> candidate.pick.name() + candidate.pick.role()))
                .values()
                .forEach(rivals -> left.addAll(rivals.subList(0, pass == PASSES ? 1 : (rivals.size() + 1) / 2)));
        left.sort(Comparator.comparing(candidate -> candidate.pick.role()));
        return left;
    }

    private double merit(Score score) {
        return row.work().traffic().isPaced()
                ? 1.0 / Math.max(1, score.latencyAt(row.percentile()))
                : score.framesPerSecond();
    }

    /** Whether a peer is the third of its kind, or a distant second. */
    private static boolean isOutclassed(Candidate candidate, List<Candidate> winners) {
        List<Candidate> better = winners.stream()
                .filter(other -> other.pick.role() == candidate.pick.role() && other.logMerit > candidate.logMerit)
                .toList();
        return candidate.pick.role().isPeer()
                && !better.isEmpty()
                && (better.size() > 1 || Math.exp((candidate.logMerit - better.get(0).logMerit) / PASSES) < CLOSE);
    }

    private static final class Candidate {
        final Pick pick;
        final Fork fork;

        /** The sum over the passes so far. */
        double logMerit;

        Candidate(Pick pick, Fork fork) {
            this.pick = pick;
            this.fork = fork;
        }
    }
}
