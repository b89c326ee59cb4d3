package io.awp.bench.work;

import io.awp.Router;
import java.io.Serializable;
import java.util.List;
import net.openhft.affinity.Affinity;

/**
 * What one row asks of every contender.
 *
 * @param workers the number of queues, each with a handler of its own
 * @param threads the threads that drain them; thread {@code t} has every worker {@code w} with {@code w % threads == t}
 * @param cpus one for each producer and then each thread; those beyond the end of the list are not pinned
 */
public record Workload(Traffic traffic, int producers, int workers, int threads, Waiting waiting, List<Integer> cpus)
        implements Serializable {
    public static final String FEED = "trades";

    /** What a thread may do while its queues are empty. */
    public enum Waiting {
        /** Every contender busy-spins. */
        SPINNING,
        /** AWP has its default wait, and a peer must block or sleep. */
        SLEEPING,
        /** AWP has its default wait, and a peer may also yield in a loop. */
        ANY
    }

    public static String symbol(int key) {
        return "SYM" + key + "USDT";
    }

    public boolean isSpinning() {
        return waiting == Waiting.SPINNING;
    }

    public void pinProducer(int producer) {
        pin(producer);
    }

    public void pinThread(int thread) {
        pin(producers + thread);
    }

    public int[] threadCpus() {
        return cpus.stream().skip(producers).mapToInt(Integer::intValue).toArray();
    }

    private void pin(int position) {
        if (position < cpus.size()) {
            Affinity.setAffinity(cpus.get(position));
        }
    }

    /** Each key's worker, as the pool routes it. Peers get this for free. */
    public int[] routes() {
        return traffic.keys().stream()
                .mapToInt(key -> Router.standard().route(key.feed(), key.symbol(), workers))
                .toArray();
    }
}
