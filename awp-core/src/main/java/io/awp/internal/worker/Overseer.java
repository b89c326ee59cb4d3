package io.awp.internal.worker;

/** What workers tell the pool's supervision, on their own threads. No method may block or call user code. */
public interface Overseer {

    /** The worker has left its seat, or has come back from a call to find it taken. Its thread is about to end. */
    void ended(Worker worker);

    /** A best-effort pin failed. */
    void pinFailed(Worker worker, Throwable cause);
}
