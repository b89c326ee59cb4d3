/** What the hot path notes down, and the snapshots that are made of it. */
@NullMarked
package io.awp.internal.metrics;

import org.jspecify.annotations.NullMarked;
