package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The bytes and receive time of each message in a capture, for the benchmarks to replay. */
public final class CaptureReader {

    /** Receives the messages in the order of the file. */
    public interface Visitor {
        /** The buffer is valid during the call. The time is Unix nanoseconds, or negative if the line has none. */
        void message(ByteBuffer json, long receivedNanos);
    }

    private CaptureReader() {}

    /**
     * Reads a JSON capture, compressed or not, as the demo does, up to a number of messages.
     *
     * @throws IllegalArgumentException if it cannot be read or has no message, with the cause and the line
     */
    public static void read(File path, int limit, Visitor visitor) {
        int messages;
        try (CaptureFile file = new CaptureFile(path, UTF_8)) {
            messages = visit(file, limit, visitor);
        } catch (BadInputException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        if (messages == 0) {
            throw new IllegalArgumentException(path + ": no line holds a JSON message");
        }
    }

    private static int visit(CaptureFile file, int limit, Visitor visitor) {
        int messages = 0;
        try {
            while (messages < limit && file.nextFile()) {
                for (String line; messages < limit && (line = file.nextLine()) != null; ) {
                    CaptureLine data = CaptureLine.ofJson(line);
                    if (data != null) {
                        visitor.message(data.message(), data.receivedNanos());
                        messages++;
                    }
                }
            }
        } catch (IOException | MalformedLineException e) {
            throw new IllegalArgumentException(file.position() + ": " + e.getMessage(), e);
        }
        return messages;
    }
}
