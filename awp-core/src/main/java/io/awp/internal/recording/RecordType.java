package io.awp.internal.recording;

import org.jspecify.annotations.Nullable;

/** What a record says. The codes are part of the format. */
public enum RecordType {
    RUN(1),
    KEY(2),
    CHECKPOINT(3),
    FACTORY(4),
    START(5),
    FRAME(6),
    CONFLATED_FRAME(7),
    TASK(8),
    URGENT_TASK(9),
    BATCH_END(10),
    TICK(11),
    TIMER(12),
    RETIREMENT(13),
    STOP(14),
    CLOCK(15),
    THREW(16),
    HANDLER_LOST(17),
    PLACE(18),
    TIME(19),
    REDELIVERY(20),
    RETIREMENT_SENT(21);

    @SuppressWarnings("ImmutableEnumChecker") // It is never changed.
    private static final RecordType[] ALL = values();

    final byte code;

    RecordType(int code) {
        this.code = (byte) code;
    }

    /** Returns null for a code that has no type. */
    public static @Nullable RecordType of(int code) {
        return code >= 1 && code <= ALL.length ? ALL[code - 1] : null;
    }

    /** Whether it stands for a call into user code. */
    public boolean isCall() {
        return code >= FACTORY.code && code <= STOP.code;
    }

    public boolean isFrame() {
        return this == FRAME || this == CONFLATED_FRAME;
    }

    /** Whether a journal's records of this type have a time as their place. */
    public boolean hasTime() {
        return switch (this) {
            case KEY, FACTORY, START, URGENT_TASK, BATCH_END, TICK, TIMER, RETIREMENT, STOP -> true;
            default -> false;
        };
    }
}
