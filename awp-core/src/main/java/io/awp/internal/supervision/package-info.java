/** Starts a pool's threads, watches and balances them, and shuts them down. */
@NullMarked
package io.awp.internal.supervision;

import org.jspecify.annotations.NullMarked;
