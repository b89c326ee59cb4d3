/**
 * The whole API of AWP. {@link io.awp.WorkerPool} is the front door; {@link io.awp.FrameRing} is its ring alone.
 *
 * <p>No argument or result is null unless it is marked {@code @Nullable}. Any thread may use an enum or an exception.
 *
 * <p>You implement only the callbacks. The other types are sealed, so that they can gain methods, and cannot be mocked:
 * test against a {@link io.awp.ThreadlessPool}.
 *
 * <p>Programs written against this package keep compiling in later releases, with Agrona 2, and the changelog lists
 * each change of behaviour. Enums may gain constants, so give a switch a default. The texts of messages and of
 * {@code toString} may change.
 */
@NullMarked
package io.awp;

import org.jspecify.annotations.NullMarked;
