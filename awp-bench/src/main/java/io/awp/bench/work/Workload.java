package io.awp.bench.work;

import io.awp.Router;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import net.openhft.affinity.Affinity;

/**
 * What one row asks of every contender.
 *
 * @param cpus one for each producer and then each worker, which busy-spins there; or none, for unpinned threads that wait
 * @param frames the length of a turn, or 0 to make it last a fixed time
 */
public record Workload(Traffic traffic, int producers, int workers, int keys, List<Integer> cpus, int frames)
        implements Serializable {
    public static final String FEED = "trades";

    public static String symbol(int key) {
        return "SYM" + key + "USDT";
    }

    public boolean isSpinning() {
        return !cpus.isEmpty();
    }

    public void pinProducer(int producer) {
        pin(producer);
    }

    public void pinWorker(int worker) {
        pin(producers + worker);
    }

    public int[] workerCpus() {
        return cpus.stream().skip(producers).mapToInt(Integer::intValue).toArray();
    }

    private void pin(int thread) {
        if (isSpinning()) {
            Affinity.setAffinity(cpus.get(thread));
        }
    }

    /** Each key's worker, as the pool routes it. Peers get this for free. */
    public int[] routes() {
        return IntStream.range(0, keys)
                .map(key -> Router.standard().route(FEED, symbol(key), workers))
                .toArray();
    }
}
