package io.awp.bench;

import io.awp.bench.probe.Restart;
import io.awp.bench.report.Figure;
import io.awp.bench.report.Spread;
import io.awp.bench.work.RecordingPlace;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Holds the restart after a long run against that after a short one, and a replay against the live rate. Each has a new JVM. */
final class Restarts {
    /** The short run has 10 million frames at the default length of a turn, and fewer with shorter turns. */
    private static final long FRAMES_PER_MILLI = 200_000;

    private static final long MOST_FRAMES = 10_000_000;

    private Restarts() {}

    static List<Figure> measure(Plan plan, RecordingPlace place) throws IOException {
        long frames = Math.min(MOST_FRAMES, FRAMES_PER_MILLI * plan.turn().toMillis());
        // At most 500,000 frames, which is about half of the way to the next snapshot.
        long tail = frames / 20;
        Restart brief = new Restart(place.newRun().toFile(), frames, tail);
        Restart lengthy = new Restart(place.newRun().toFile(), 10 * frames, tail);
        Restart.Run briefRun = plan.runAlone(new Restart.Live(brief));
        Restart.Run longRun = plan.runAlone(new Restart.Live(lengthy));
        int samples = Math.min(plan.rounds(), plan.forks() + 2);
        double[] briefMillis = new double[samples];
        double[] longMillis = new double[samples];
        for (int i = 0; i < samples; i++) {
            briefMillis[i] = 1e3 * plan.runAlone(new Restart.Resume(brief)).seconds();
            longMillis[i] = 1e3 * plan.runAlone(new Restart.Resume(lengthy)).seconds();
        }
        place.clear();

        Restart whole = new Restart(place.newRun().toFile(), frames, frames);
        Restart.Run wholeRun = plan.runAlone(new Restart.Live(whole));
        Restart.Start replay = plan.runAlone(new Restart.Resume(whole));
        double replayRate = frames / replay.secondsWithHandlers();

        String few = millions(frames);
        String many = millions(10 * frames);
        Spread slowdown = Spread.of(IntStream.range(0, samples).mapToDouble(i -> longMillis[i] / briefMillis[i]));
        return List.of(
                Figure.of("Restart after " + few + " frames, ms", Spread.of(Arrays.stream(briefMillis)), 0)
                        .asDetail(),
                Figure.of("Restart after " + many + " frames, ms", Spread.of(Arrays.stream(longMillis)), 0),
                Figure.of("That time over the one after " + few, slowdown, 2),
                Figure.of("Disk used after " + few + " frames, MiB", briefRun.bytes() >> 20)
                        .asDetail(),
                Figure.of("Disk used after " + many + " frames, MiB", longRun.bytes() >> 20),
                Figure.of("That space over the one after " + few, (double) longRun.bytes() / briefRun.bytes(), 2),
                Figure.of("Live, million frames a second", longRun.framesPerSecond() / 1e6, 1)
                        .asDetail(),
                Figure.of("Replay with all of its start, million frames a second", frames / replay.seconds() / 1e6, 1)
                        .asDetail(),
                Figure.of("Replay, million frames a second", replayRate / 1e6, 1),
                Figure.of("That rate over the same frames' live rate", replayRate / wholeRun.framesPerSecond(), 2),
                Figure.of("That rate over the long run's live rate", replayRate / longRun.framesPerSecond(), 2));
    }

    private static String millions(long frames) {
        return BigDecimal.valueOf(frames, 6).stripTrailingZeros().toPlainString() + " million";
    }
}
