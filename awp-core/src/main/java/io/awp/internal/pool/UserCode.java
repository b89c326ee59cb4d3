package io.awp.internal.pool;

import io.awp.ErrorHandler;
import io.awp.HandlerFactory;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a replay takes from a builder.
 *
 * @param keyHandlers if it is set, it stands in for {@code handlers}
 */
public record UserCode(
        HandlerFactory handlers,
        @Nullable Function<? super KeyContext, ? extends KeyHandler> keyHandlers,
        @Nullable ErrorHandler errorHandler) {}
