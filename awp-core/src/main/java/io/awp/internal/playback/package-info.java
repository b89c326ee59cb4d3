/** Reads a recording, and replays it. It trusts no length, count or id that it finds in a file. */
@NullMarked
package io.awp.internal.playback;

import org.jspecify.annotations.NullMarked;
