/** A randomised run of the pool under faults, with every frame accounted for. */
@NullMarked
package io.awp.stress;

import org.jspecify.annotations.NullMarked;
