package io.awp.examples.demo;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Turns the lines of one capture into frames. It counts each line that it does not turn into one. */
interface CaptureFormat {
    /** Returns the frame that begins on this line, which is not empty, or null if the line has been counted instead. */
    @Nullable
    Message read(String line) throws MalformedLineException, IOException;

    /** Returns the latest line if it holds a further message, and so must be read again. */
    default @Nullable String unfinishedLine() {
        return null;
    }

    /** Ends a file, of which a zip archive may have several. */
    default void endFile() throws IOException {}

    /** Says why a capture that is not empty gave no frame. */
    String explainNoFrames() throws IOException;
}
