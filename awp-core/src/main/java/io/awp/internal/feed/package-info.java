/** Takes frames from other processes, through the files that docs/native-feeds.md describes. */
@NullMarked
package io.awp.internal.feed;

import org.jspecify.annotations.NullMarked;
