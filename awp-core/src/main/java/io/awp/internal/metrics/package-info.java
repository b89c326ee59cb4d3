/** Snapshots of the counters. */
@NullMarked
package io.awp.internal.metrics;

import org.jspecify.annotations.NullMarked;
