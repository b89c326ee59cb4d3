/** A pool's settings, and the pinning that they ask for. */
@NullMarked
package io.awp.internal.config;

import org.jspecify.annotations.NullMarked;
