package io.awp.internal.worker;

import io.awp.Key;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A position that each of a shard's workers must pass between frames. It takes no ring space, so adding one never
 * blocks.
 *
 * @param retired a key whose retirement hook each worker calls as it passes
 * @param then library code, run by the last worker to pass
 */
record Barrier(long position, @Nullable Key retired, AtomicInteger waitingFor, Runnable then) {}
