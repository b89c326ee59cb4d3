/**
 * The {@code scripts/demo} command. A {@link io.awp.examples.demo.Source} yields messages, a {@link
 * io.awp.examples.demo.Run} sends them through a pool, and what the workers saw is checked against what was sent.
 */
package io.awp.examples.demo;
