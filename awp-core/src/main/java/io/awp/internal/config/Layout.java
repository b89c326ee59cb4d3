package io.awp.internal.config;

/** How many workers, shards and threads a pool has, and where each worker starts. Broadcast workers come first. */
public record Layout(int workers, int workersPerShard, int threads, int broadcastWorkers) {
    public int shards() {
        return workers / workersPerShard;
    }

    /** The first threads, which carry the broadcast workers and no others: their share of all, and at least one. */
    public int broadcastThreads() {
        if (broadcastWorkers == 0 || threads == 1) {
            return 0;
        }
        int share = Math.round((float) threads * broadcastWorkers / workers);
        return Math.max(1, Math.min(share, threads - 1));
    }

    public int firstThreadOf(int worker) {
        int reserved = broadcastThreads();
        if (reserved == 0) {
            return worker % threads;
        }
        return worker < broadcastWorkers
                ? worker % reserved
                : reserved + (worker - broadcastWorkers) % (threads - reserved);
    }

    /** Whether two threads may swap workers. */
    public boolean carrySameTraffic(int thread, int other) {
        return (thread < broadcastThreads()) == (other < broadcastThreads());
    }
}
