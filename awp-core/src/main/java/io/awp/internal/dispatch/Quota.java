package io.awp.internal.dispatch;

/**
 * Keeps one source's part of a turn to about 50 microseconds while others wait for the thread. It polls in chunks, which grow
 * while they are quick, so that it seldom reads the clock.
 */
final class Quota {
    private static final long SLICE_NANOS = 50_000;

    /** The most calls between two looks at the clock. */
    private static final int MAX_CHUNK = 32;

    private final Source source;
    private int chunk = 1;

    Quota(Source source) {
        this.source = source;
    }

    int poll(Worker worker, EventLoop loop) {
        int most = loop.batchLimit();
        long began = loop.now();
        int work = 0;
        while (work < most) {
            int wanted = Math.min(chunk, most - work);
            int done = source.poll(worker.invoker(), wanted);
            work += done;
            if (done < wanted) {
                chunk = Math.max(1, Math.min(chunk, 2 * work));
                break;
            }
            if (loop.charge(worker) - began > SLICE_NANOS && !loop.isThreadless()) {
                chunk = Math.max(1, work / 4);
                break;
            }
            chunk = Math.min(MAX_CHUNK, 2 * chunk);
        }
        return work;
    }
}
