/** One example for each ring mode. */
package io.awp.examples.modes;
