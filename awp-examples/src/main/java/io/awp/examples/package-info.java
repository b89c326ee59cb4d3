/** Short programs that each show one use of a pool. {@code scripts/demo NAME} runs them. */
package io.awp.examples;
