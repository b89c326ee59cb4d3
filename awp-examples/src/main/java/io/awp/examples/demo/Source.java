package io.awp.examples.demo;

import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** A stream of at least one message, read by one thread. */
interface Source {

    /**
     * Returns the next message, or null at the end.
     *
     * @throws BadInputException if the input cannot be read
     */
    @Nullable
    Message next();

    /** Names the input, for the report. */
    String name();

    /** Names the place of the latest message, for an error. */
    String position();

    /** Returns how much has been read, from 0 to 1, if that is known. Any thread may ask. */
    OptionalDouble fractionRead();

    /** Returns the lines so far that were not frames. */
    SkippedLines skipped();
}
