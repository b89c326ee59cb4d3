package io.awp.internal.keyed;

import io.awp.FrameHandler;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.WorkerContext;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerInstance;
import io.awp.internal.routing.IdTable;
import java.util.Objects;
import java.util.function.Function;

/** A pool's key handlers, by key id. Only a key's worker writes its entries. */
public final class KeyHandlers {
    final Function<? super KeyContext, ? extends KeyHandler> factory;

    /** Kept apart from the states, so that a frame finds its handler with one load less. */
    final IdTable<KeyHandler> handlers;

    final IdTable<KeyState> states;

    private KeyHandlers(Function<? super KeyContext, ? extends KeyHandler> factory, int ids) {
        this.factory = factory;
        this.handlers = new IdTable<>(ids);
        this.states = new IdTable<>(ids);
    }

    /** Plugs into each worker of a group that has not started. Its handler factory must be {@link #handlerFor}. */
    public static void install(
            WorkerGroup group, Function<? super KeyContext, ? extends KeyHandler> factory, boolean isolating) {
        KeyHandlers all = new KeyHandlers(factory, group.context().keys().idLimit());
        for (Worker worker : group.workers()) {
            KeyedWorker keyed = new KeyedWorker(all, worker);
            worker.addHookSource(keyed);
            if (isolating) {
                worker.addFrameSource(keyed.held(), false);
                worker.isolateWith(keyed.held());
            }
        }
    }

    public static FrameHandler handlerFor(WorkerContext context) {
        WorkerInstance instance = (WorkerInstance) context;
        return Objects.requireNonNull(instance.worker().source(KeyedWorker.class))
                .newHandler(instance);
    }
}
