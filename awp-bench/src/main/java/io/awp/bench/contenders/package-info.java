/** AWP and its peers, each doing the same work. */
@NullMarked
package io.awp.bench.contenders;

import org.jspecify.annotations.NullMarked;
