/** The workers' side of a shard: the loop, guarded calls, waiting and pinning. */
@NullMarked
package io.awp.internal.worker;

import org.jspecify.annotations.NullMarked;
