package io.awp;

import java.util.List;
import java.util.concurrent.RejectedExecutionException;

/**
 * Thrown by {@link Batch#close()} for the frames that were not accepted. The cause is the first refusal, as a single
 * submit would have thrown it, and some later ones are suppressed. Once a shard has refused a frame, it gets none of
 * the batch's later ones, so sending these again keeps their order.
 */
public final class RejectedBatchException extends RejectedExecutionException {
    private static final long serialVersionUID = 1L;

    private final transient List<Frame> frames;

    /** Makes the exception, as a batch does; useful in tests of code that submits. */
    public RejectedBatchException(List<Frame> frames, RuntimeException cause) {
        super(frames.size() + " of a batch's frames were refused: " + cause.getMessage(), cause);
        this.frames = List.copyOf(frames);
    }

    /**
     * Returns the refused frames, each key's in order. They stay valid, so {@code next.submit(next.key(frame.key()),
     * frame)} sends one elsewhere. The list does not survive serialization.
     */
    public List<Frame> frames() {
        return frames != null ? frames : List.of();
    }
}
