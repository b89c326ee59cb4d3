package io.awp;

/**
 * Thrown for a key that has been {@linkplain WorkerPool#retire retired}. Nothing was accepted. A feed thread that races
 * a retirement can drop the frame, or get a new key for the same labels.
 */
public final class RetiredKeyException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** Makes the exception for a key, as a pool does; useful in tests of code that submits. */
    public RetiredKeyException(Key key) {
        super("key " + key + " is retired; get a new one from key(feed, symbol)");
    }
}
