/** How a pool tells of itself: events, callbacks, the log and Flight Recorder. */
@NullMarked
package io.awp.internal.event;

import org.jspecify.annotations.NullMarked;
