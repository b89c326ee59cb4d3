/**
 * Reads and replays what a pool {@linkplain io.awp.WorkerPool.Builder#recordTo recorded}. Start at {@link
 * io.awp.journal.Journal}.
 */
@NullMarked
package io.awp.journal;

import org.jspecify.annotations.NullMarked;
