package io.awp.bench;

import java.util.Arrays;
import java.util.BitSet;
import net.openhft.affinity.Affinity;

/** Compares the MPSC pool with a multi-producer Disruptor in short, interleaved turns. */
public final class Bench {
    private static final int FRAMES = 2_000_000;
    private static final int WARM_UP_TURNS = 5;
    private static final int TURNS = 21;

    private Bench() {}

    public static void main(String[] args) throws InterruptedException {
        BitSet cpus = Affinity.getAffinity();
        if (cpus.cardinality() < 2) {
            System.err.println("the benchmark needs 2 CPUs to pin to, but may use " + cpus);
            System.exit(2);
        }
        int workerCpu = cpus.length() - 1;
        Affinity.setAffinity(cpus.previousSetBit(workerCpu - 1));
        double[] ratios = new double[TURNS];
        for (int turn = -WARM_UP_TURNS; turn < TURNS; turn++) {
            double awp = rate(new AwpContender(), workerCpu);
            double disruptor = rate(new DisruptorContender(), workerCpu);
            if (turn >= 0) {
                ratios[turn] = awp / disruptor;
                System.out.printf("AWP %5.1f M/s   Disruptor %5.1f M/s%n", awp / 1e6, disruptor / 1e6);
            }
        }
        Arrays.sort(ratios);
        System.out.printf(
                "AWP / Disruptor: median %.2fx, quartiles %.2fx to %.2fx%n",
                ratios[TURNS / 2], ratios[TURNS / 4], ratios[3 * TURNS / 4]);
    }

    private static double rate(Contender contender, int workerCpu) throws InterruptedException {
        Tally tally = new Tally(FRAMES);
        contender.run(FRAMES, workerCpu, tally);
        return tally.rate();
    }
}
