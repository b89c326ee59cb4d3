/** Stalls, restarts and shutdown. */
@NullMarked
package io.awp.internal.supervision;

import org.jspecify.annotations.NullMarked;
