/** One contender's turns, in a JVM of its own. */
@NullMarked
package io.awp.bench.turn;

import org.jspecify.annotations.NullMarked;
