/** What the hot path notes down: histograms, hot keys and flight-recorder events. */
@NullMarked
package io.awp.internal.recording;

import org.jspecify.annotations.NullMarked;
