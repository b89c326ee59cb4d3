package io.awp.internal.worker;

import io.awp.WaitStrategy;
import java.util.Objects;
import java.util.function.Supplier;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/** A {@link WaitStrategy}: how many empty polls to spin and then to yield for before parking, or else a custom one. */
public record Waiting(
        String name, long spins, long yields, @Nullable Supplier<? extends IdleStrategy> custom)
        implements WaitStrategy {
    private static final long ENDLESS = Long.MAX_VALUE / 2;

    public static final Waiting PARKING = new Waiting("parking", 128, 16, null);
    public static final Waiting YIELDING = new Waiting("yielding", 128, ENDLESS, null);
    public static final Waiting BUSY_SPIN = new Waiting("busySpin", ENDLESS, 0, null);

    public static Waiting idling(Supplier<? extends IdleStrategy> strategies) {
        return new Waiting("idling", 0, 0, Objects.requireNonNull(strategies, "strategies"));
    }

    @Override
    public String toString() {
        return name;
    }
}
