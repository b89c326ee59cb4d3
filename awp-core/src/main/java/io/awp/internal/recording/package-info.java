/** Writes a recording: mapped rings, the keys' labels, and each worker's journal. docs/journal-format.md has the format. */
@NullMarked
package io.awp.internal.recording;

import org.jspecify.annotations.NullMarked;
