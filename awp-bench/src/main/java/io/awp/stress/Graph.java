package io.awp.stress;

import io.awp.ErrorPolicy;
import io.awp.StallPolicy;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * The settings of a round whose handlers emit along the edges of a random graph, with a key for each node. All are drawn
 * from the seed, and so is the tree of hops that each submitted frame sets off.
 *
 * @param edges each node's successors. All have one, so there is always a cycle
 * @param depth the most hops that follow one another
 * @param burst the most frames that one call emits
 * @param hops about how many frames the round has
 * @param faultEvery the mean number of calls between stalls, and between throws
 * @param drainsEarly whether the drain begins while the producers still send
 */
record Graph(
        long seed,
        int workers,
        int threads,
        int ringBytes,
        WaitStrategy waiting,
        StallPolicy stallPolicy,
        ErrorPolicy errorPolicy,
        List<List<Integer>> edges,
        int depth,
        int burst,
        int maxPayload,
        int producers,
        int hops,
        int faultEvery,
        boolean retires,
        boolean moves,
        boolean drainsEarly) {

    private static final int CALLS_BETWEEN_BURSTS = 500;

    /**
     * One frame's visit to a node.
     *
     * @param id is unique in the round, and decides what the visit emits
     * @param root the id of the submitted frame that it stems from
     */
    record Hop(long id, long root, int node, int hopsLeft) {}

    /** Whether this seed's round is one of these. One in seven is. */
    static boolean isDrawnBy(long seed) {
        return Math.floorMod(seed, 7) == 3;
    }

    static Graph draw(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int workers = random.nextInt(1, 7);
        int nodes = Scenario.pick(random, 1, 3, 8, 24);
        int hops = Scenario.pick(random, 4_000, 16_000);
        return new Graph(
                seed,
                workers,
                random.nextInt(3) == 0 ? 1 : random.nextInt(1, workers + 1),
                Scenario.pick(random, 4096, 4096, 4096, 65_536),
                Scenario.pick(random, WaitStrategy.parking(), WaitStrategy.parking(), WaitStrategy.yielding()),
                Scenario.pick(random, StallPolicy.ISOLATE, StallPolicy.ISOLATE, StallPolicy.REPORT),
                Scenario.pick(random, ErrorPolicy.CONTINUE, ErrorPolicy.FAIL_SHARD),
                Stream.generate(() -> random.ints(random.nextInt(1, 5), 0, nodes)
                                .boxed()
                                .toList())
                        .limit(nodes)
                        .toList(),
                Scenario.pick(random, 2, 6, 12),
                Scenario.pick(random, 3, 200, 3_000),
                Scenario.pick(random, 48, 300, 1024),
                random.nextInt(1, 3),
                hops,
                hops / Scenario.pick(random, 1, 8, 25),
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextBoolean());
    }

    WorkerPool.Builder builder() {
        return Scenario.impatientBuilder()
                .workers(workers)
                .threads(threads)
                .ringBytes(ringBytes)
                .waitStrategy(waiting)
                .stallPolicy(stallPolicy)
                .errorPolicy(errorPolicy)
                .restartBudget(100_000, Duration.ofMinutes(1));
    }

    Hop newRoot(SplittableRandom random) {
        long id = random.nextLong();
        return new Hop(id, id, random.nextInt(edges.size()), depth);
    }

    /** Returns what a hop emits, which is the same each time. A burst's frames emit nothing more. */
    List<Hop> next(Hop hop) {
        List<Hop> next = new ArrayList<>();
        if (hop.hopsLeft() > 0) {
            SplittableRandom random = new SplittableRandom(hop.id());
            List<Integer> successors = edges.get(hop.node());
            boolean bursts = random.nextInt(CALLS_BETWEEN_BURSTS) == 0;
            for (int left = random.nextInt(1 + (bursts ? burst : 3)); left > 0; left--) {
                int node = successors.get(random.nextInt(successors.size()));
                next.add(new Hop(random.nextLong(), hop.root(), node, bursts ? 0 : hop.hopsLeft() - 1));
            }
        }
        return next;
    }

    /** Returns a root with all the hops that it sets off. */
    List<Hop> tree(Hop root) {
        List<Hop> tree = new ArrayList<>(List.of(root));
        for (int i = 0; i < tree.size(); i++) {
            tree.addAll(next(tree.get(i)));
        }
        return tree;
    }
}
