/** An exchange on one pool: typed orders pass from risk to matching and back, and all state survives a kill. */
package io.awp.examples.exchange;
