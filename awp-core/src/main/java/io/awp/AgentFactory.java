package io.awp;

import org.agrona.concurrent.Agent;
import org.jspecify.annotations.Nullable;

/** Makes an agent for each worker. Workers call it concurrently, each on its own thread, once it has its handler. */
@FunctionalInterface
@SuppressWarnings("exports") // Users need not have JSpecify.
public interface AgentFactory {

    /**
     * Returns the agent for a worker or its replacement, or null if that worker needs none. A throw counts as one from
     * a {@link HandlerFactory} does.
     */
    @Nullable
    Agent create(WorkerContext worker);
}
