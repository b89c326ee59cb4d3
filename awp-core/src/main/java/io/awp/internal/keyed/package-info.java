/** A handler for each key, with timers. It sits on top of the engine, which knows it only as an extension. */
@NullMarked
package io.awp.internal.keyed;

import org.jspecify.annotations.NullMarked;
