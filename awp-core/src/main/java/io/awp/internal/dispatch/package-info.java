/** Workers, their sources of calls, the invoker that makes those calls, and the threads that run it all. */
@NullMarked
package io.awp.internal.dispatch;

import org.jspecify.annotations.NullMarked;
