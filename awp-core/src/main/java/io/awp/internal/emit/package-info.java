/** Passes frames on from handlers, with no wait for room. */
@NullMarked
package io.awp.internal.emit;

import org.jspecify.annotations.NullMarked;
