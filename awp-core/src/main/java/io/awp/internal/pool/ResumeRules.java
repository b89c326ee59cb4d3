package io.awp.internal.pool;

import io.awp.ErrorPolicy;
import io.awp.FrameHandler;
import io.awp.HandlerFactory;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.StallPolicy;
import io.awp.Stateful;
import io.awp.internal.recording.Recording;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Refuses the settings and handlers with which a pool could not resume to the right state. */
final class ResumeRules {
    private ResumeRules() {}

    static void check(PoolBuilder settings) {
        Checks.require(
                settings.resumes || settings.snapshotEvery == 0,
                "snapshotEvery is set, but only a pool with resumeFrom takes snapshots");
        if (settings.resumes) {
            Checks.require(
                    !settings.recordBestEffort,
                    "recordBestEffort is set, but under resumeFrom a call that is not recorded would be lost");
            Checks.require(
                    settings.errorPolicy != ErrorPolicy.RESTART && settings.stallPolicy != StallPolicy.RESTART,
                    "a RESTART policy drops state, which resumeFrom is there to keep; use another errorPolicy or stallPolicy");
        }
    }

    static HandlerFactory checked(HandlerFactory factory, PoolBuilder settings) {
        boolean shared = settings.sharedHandler && settings.workers > 1;
        boolean needsState = settings.recordLimit != 0 && settings.keyHandlers == null;
        return !settings.resumes
                ? factory
                : worker -> {
                    FrameHandler handler = factory.create(worker);
                    Checks.require(
                            !shared || !(handler instanceof Stateful),
                            "all workers share one Stateful handler, but each takes its own snapshots; use handlerFactory");
                    if (needsState && handler != null && !(handler instanceof Stateful)) {
                        throw withoutState(handler);
                    }
                    return handler;
                };
    }

    /** A key's handler is made only with its first frame, so that is when the recording fails. */
    static Function<? super KeyContext, ? extends KeyHandler> checked(
            Function<? super KeyContext, ? extends KeyHandler> factory,
            PoolBuilder settings,
            @Nullable Recording recording) {
        return !settings.resumes || settings.recordLimit == 0 || recording == null
                ? factory
                : context -> {
                    KeyHandler handler = factory.apply(context);
                    if (handler != null && !(handler instanceof Stateful)) {
                        recording.fail(context.key().shard(), withoutState(handler));
                    }
                    return handler;
                };
    }

    private static IllegalArgumentException withoutState(Object handler) {
        return new IllegalArgumentException("recordLimit is set, but the handler "
                + handler.getClass().getName() + " is not Stateful, so a resume needs the whole journal");
    }
}
