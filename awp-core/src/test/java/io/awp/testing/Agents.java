package io.awp.testing;

import java.util.function.IntSupplier;
import org.agrona.concurrent.Agent;

/** Agents made from lambdas. */
public final class Agents {
    private Agents() {}

    /** Returns an agent whose duty cycle is the given work. */
    public static Agent of(IntSupplier work) {
        return new Agent() {
            @Override
            public int doWork() {
                return work.getAsInt();
            }

            @Override
            public String roleName() {
                return "test agent";
            }
        };
    }
}
