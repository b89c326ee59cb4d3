/** Shows a run that has ended, and replays it on a scratch pool. */
@NullMarked
package io.awp.internal.replay;

import org.jspecify.annotations.NullMarked;
