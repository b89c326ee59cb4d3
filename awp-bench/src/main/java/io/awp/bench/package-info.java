/** The benchmark suite: its rows, and the matches that run them. */
@NullMarked
package io.awp.bench;

import org.jspecify.annotations.NullMarked;
