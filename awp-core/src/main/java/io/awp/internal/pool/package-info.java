/** The builder, and the pool that wires the other packages together. */
@NullMarked
package io.awp.internal.pool;

import org.jspecify.annotations.NullMarked;
