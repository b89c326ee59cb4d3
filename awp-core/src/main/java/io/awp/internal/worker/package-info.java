/** Workers, the event loop that runs them, and the guard around each call into user code. */
@NullMarked
package io.awp.internal.worker;

import org.jspecify.annotations.NullMarked;
