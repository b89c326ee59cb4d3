package io.awp.internal.worker;

/** What workers tell their shard's supervision, on their own threads. No method may block or call user code. */
public interface Overseer {

    /** The worker will run no more user code, and its thread is about to end. */
    void ended(Worker worker);

    /** A call that was flagged as stalled has returned. The worker holds the shard's lock. */
    void recovered(Worker worker);

    /** A best-effort pin failed. */
    void pinFailed(Worker worker, Throwable cause);

    /** The error policy asks for the shard to fail. */
    void fail(Throwable cause);
}
