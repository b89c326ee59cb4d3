/** Lays records out in frames. */
@NullMarked
package io.awp.internal.message;

import org.jspecify.annotations.NullMarked;
