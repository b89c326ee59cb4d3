package io.awp;

import io.awp.internal.message.RecordCodec;

/**
 * Carries a record in a frame. Keep it in a {@code static final} field, and a record of primitives then goes in and out with no
 * allocation.
 *
 * <pre>{@code
 * record Quote(long bid, long ask, int size, Side side) {}
 * static final MessageType<Quote> QUOTE = MessageType.of(1, Quote.class);
 *
 * pool.submit(key, QUOTE, new Quote(bid, ask, size, side));
 * if (frame.is(QUOTE)) { Quote quote = frame.as(QUOTE); }
 * }</pre>
 *
 * <p>Primitives, enums and nested records of those are laid out as in a little-endian C struct, with zeroes as padding. An enum
 * is its ordinal in 4 bytes. After those may come strings, in UTF-8, and byte arrays, each behind its length in 4 bytes. From the
 * first of these on there is no padding. No component may be null.
 *
 * <p>A record may gain components at its end, and an enum constants at its end. In an older frame a new component reads as zero,
 * the first constant or empty. An older record ignores what it does not know.
 */
public sealed interface MessageType<T extends Record> permits RecordCodec {
    /**
     * Makes the type of a record class, which need not be public. On the module path, its package must be open to {@code io.awp}.
     *
     * @param id what the frames' {@linkplain Payload#flags() flags} are set to. It must not be 0, which plain frames have
     * @throws IllegalArgumentException if it cannot carry some component, which the message names
     */
    static <T extends Record> MessageType<T> of(int id, Class<T> type) {
        return RecordCodec.of(id, type);
    }

    /** Returns the id. */
    int id();
}
