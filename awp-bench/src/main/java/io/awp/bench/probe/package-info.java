/** Measurements that take no turns, each in a JVM of its own. */
@NullMarked
package io.awp.bench.probe;

import org.jspecify.annotations.NullMarked;
