/** Reads a recording, to follow it or resume from it. It trusts no length, count or id that it finds in a file. */
@NullMarked
package io.awp.internal.playback;

import org.jspecify.annotations.NullMarked;
