/** A market-data gateway: a handler for each symbol, timers on recorded time, and a conflated feed to a slow screen. */
package io.awp.examples.gateway;
