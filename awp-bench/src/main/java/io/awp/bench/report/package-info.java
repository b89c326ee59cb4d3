/** Saved results, and the tables and charts made from them. */
@NullMarked
package io.awp.bench.report;

import org.jspecify.annotations.NullMarked;
