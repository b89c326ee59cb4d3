/** Publishes a pool's metrics through Micrometer. Add {@code io.micrometer:micrometer-core} to use it. */
@NullMarked
package io.awp.micrometer;

import org.jspecify.annotations.NullMarked;
