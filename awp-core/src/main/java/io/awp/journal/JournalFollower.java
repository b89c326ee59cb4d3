package io.awp.journal;

import io.awp.internal.playback.Follower;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * Reads the calls of a journal while its pool writes them, from any process.
 *
 * <pre>{@code
 * try (JournalFollower follower = Journal.follow(directory)) {
 *     while (running) {
 *         follower.poll(call -> show(call.time(), call.frame()));
 *     }
 * }
 * }</pre>
 *
 * <p>It sees each call once, and each shard's in order, across segments and resumed runs. It begins with the oldest calls
 * that are kept. A call shows as soon as it has begun, so {@link RecordedCall#threw()} may not be known yet. The pool never
 * waits for a follower: one whose next call has been overwritten gets a {@link JournalException}, and can seek on.
 */
public sealed interface JournalFollower extends AutoCloseable permits Follower {
    /**
     * Passes up to 1,024 new calls to an action, the earliest first, and returns how many. It does not wait for more. A call's
     * frame is valid until the action returns. A call on which the action throws counts as seen.
     *
     * @throws JournalException if the follower has been overtaken, or a file is damaged
     */
    int poll(Consumer<? super RecordedCall> action);

    /** Goes to each shard's first call at or after a time, or to its oldest if that is later. It reads one segment of each. */
    void seek(Instant time);

    /**
     * Goes to a saved {@link #position()}.
     *
     * @throws IllegalArgumentException if that is no position in this journal
     * @throws JournalException if the calls there have been overwritten
     */
    void seek(String position);

    /** Returns the place behind the last call that it has passed on, as text that can be saved. */
    String position();

    /** Lets go of its files. */
    @Override
    void close();
}
