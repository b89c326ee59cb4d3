/** The hash, the key table and the routers. */
@NullMarked
package io.awp.internal.routing;

import org.jspecify.annotations.NullMarked;
