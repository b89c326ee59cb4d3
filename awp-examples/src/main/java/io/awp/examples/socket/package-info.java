/** A socket served on a worker, with a second pool for work that blocks. */
package io.awp.examples.socket;
