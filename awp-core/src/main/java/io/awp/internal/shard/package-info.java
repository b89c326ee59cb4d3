/** The producers' side of a shard: admission, blocking, claims and the chain of rings. */
@NullMarked
package io.awp.internal.shard;

import org.jspecify.annotations.NullMarked;
