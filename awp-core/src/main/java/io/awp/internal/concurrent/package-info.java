/** What all layers need of threads: bounded waits, safepoints, and who the caller is. */
@NullMarked
package io.awp.internal.concurrent;

import org.jspecify.annotations.NullMarked;
