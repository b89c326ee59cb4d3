/** JMH benchmarks of single operations. */
@NullMarked
package io.awp.bench.micro;

import org.jspecify.annotations.NullMarked;
