/** Order books fed with SBE messages that are written and read in the ring. */
package io.awp.examples.books;
