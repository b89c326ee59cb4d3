package io.awp.bench.turn;

import io.awp.bench.contenders.Setup;
import io.awp.bench.work.Workload;

/**
 * One {@link Turn}.
 *
 * @param lastRate the set-up's rate in its last turn, from which a closed loop gets its length; 0 for a first turn
 */
public record TurnJob(Workload work, Setup setup, double lastRate, long nanos, boolean measureIdle)
        implements Job<Score> {
    private static final int MIN_FRAMES = 20_000;

    @Override
    public Score run() throws InterruptedException {
        if (lastRate == 0) {
            setup.prepareJvm();
        }
        int frames = work.frames() > 0 ? work.frames() : (int) Math.max(MIN_FRAMES, lastRate * nanos / 1e9);
        // Frees the last turn's rings now, rather than in the middle of this one.
        System.gc();
        // Lets the compilers and collectors of all the JVMs fall silent.
        Thread.sleep(nanos / 4_000_000);
        return new Turn(work, frames, nanos).run(setup, measureIdle);
    }
}
