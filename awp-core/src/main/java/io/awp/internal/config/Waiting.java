package io.awp.internal.config;

import io.awp.WaitStrategy;
import java.util.Objects;
import java.util.function.Supplier;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/** A {@link WaitStrategy}. The supplier is set for {@link Kind#IDLING} alone. */
public record Waiting(Kind kind, String name, @Nullable Supplier<? extends IdleStrategy> custom)
        implements WaitStrategy {

    public static final Waiting PARKING = new Waiting(Kind.PARKING, "parking", null);
    public static final Waiting YIELDING = new Waiting(Kind.YIELDING, "yielding", null);
    public static final Waiting BUSY_SPIN = new Waiting(Kind.BUSY_SPIN, "busySpin", null);

    /** The strategies. */
    public enum Kind {
        PARKING,
        YIELDING,
        BUSY_SPIN,
        IDLING
    }

    public static Waiting idling(Supplier<? extends IdleStrategy> strategies) {
        return new Waiting(Kind.IDLING, "idling", Objects.requireNonNull(strategies, "strategies"));
    }

    @Override
    public String toString() {
        return name;
    }
}
