/** Records, positions and the four modes. It starts no thread and knows no key. */
@NullMarked
package io.awp.internal.ring;

import org.jspecify.annotations.NullMarked;
