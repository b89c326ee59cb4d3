/** Feeds of which only each key's newest frame matters. They bypass the ring, and are one more source of calls. */
@NullMarked
package io.awp.internal.conflation;

import org.jspecify.annotations.NullMarked;
