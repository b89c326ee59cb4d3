/**
 * The whole API of AWP. {@link io.awp.WorkerPool} is the front door; {@link io.awp.FrameRing} is its ring alone.
 *
 * <p>No argument or result is null unless it is marked {@code @Nullable}.
 */
@NullMarked
package io.awp;

import org.jspecify.annotations.NullMarked;
