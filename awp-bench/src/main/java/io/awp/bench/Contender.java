package io.awp.bench;

/** One way to hand 64-byte frames from one thread to one busy-spinning worker. */
interface Contender {
    int WORDS = 8;

    /**
     * Starts a worker on a CPU, sends the frames from the calling thread, and stops the worker. Word {@code w} of frame
     * {@code n} is {@code n + w}; the worker adds every word to the tally.
     */
    void run(int frames, int workerCpu, Tally tally) throws InterruptedException;
}
