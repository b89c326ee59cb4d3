/** Feeds a pool from a C process and a Rust process. */
package io.awp.examples.feed;
