package io.awp.examples.demo;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Turns the lines of one capture into frames. */
interface CaptureFormat {

    /** Returns the frame that this line holds or completes, or null, having counted the line if it is skipped. */
    @Nullable
    Message read(ByteBuffer line, long number, SkippedLines skipped) throws MalformedLineException, IOException;

    /** Ends a file, of which a zip archive may have several. */
    default void endFile() throws MalformedLineException, IOException {}

    /** Says why a whole capture gave no frame. */
    String explainNoFrames(SkippedLines skipped) throws IOException;
}
