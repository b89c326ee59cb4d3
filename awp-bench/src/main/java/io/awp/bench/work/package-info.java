/** The work that every contender is given. */
@NullMarked
package io.awp.bench.work;

import org.jspecify.annotations.NullMarked;
