package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream at LF, CRLF or CR without decoding it, so that a payload keeps its exact bytes. It holds one line at
 * a time.
 */
final class LineReader {
    /** Stops a file without line breaks from filling the heap. */
    static final int MAX_LINE_BYTES = 64 << 20;

    private static final int PEEK_BYTES = 16 * 1024;

    static final class LineTooLongException extends IOException {
        private static final long serialVersionUID = 1L;

        LineTooLongException() {
            super("no line break in " + Units.size(MAX_LINE_BYTES) + "; a capture has one message a line");
        }
    }

    private final InputStream in;
    private byte[] buffer = new byte[64 * 1024];
    private int start;
    private int end;
    private boolean afterCarriageReturn;
    private long number;

    LineReader(InputStream in) {
        this.in = in;
    }

    /** Returns the number, from 1, of the line that {@link #next} last returned or failed on. */
    long number() {
        return number;
    }

    /** Returns what one read gives, one byte to a character, and leaves it for {@link #next}. */
    String peek() throws IOException {
        if (start == end) {
            fill();
        }
        return new String(buffer, start, Math.min(end - start, PEEK_BYTES), ISO_8859_1);
    }

    /** Returns the next line without its break, valid until the next call, or null at the end. */
    @Nullable
    ByteBuffer next() throws IOException {
        number++;
        if (afterCarriageReturn && (start < end || fill()) && buffer[start] == '\n') {
            start++;
        }
        int length = 0;
        while (start + length < end || fill()) {
            int at = start + length;
            while (at < end && buffer[at] != '\n' && buffer[at] != '\r') {
                at++;
            }
            length = at - start;
            if (at < end) {
                afterCarriageReturn = buffer[at] == '\r';
                return take(length, at + 1);
            }
        }
        return length == 0 ? null : take(length, end);
    }

    private ByteBuffer take(int length, int next) {
        ByteBuffer line = ByteBuffer.wrap(buffer, start, length);
        start = next;
        return line;
    }

    /** Reads more behind the unfinished line, and returns false at the end of the stream. */
    private boolean fill() throws IOException {
        if (start > 0) {
            System.arraycopy(buffer, start, buffer, 0, end - start);
            end -= start;
            start = 0;
        } else if (end == MAX_LINE_BYTES) {
            throw new LineTooLongException();
        } else if (end == buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * end);
        }
        int read = in.read(buffer, end, buffer.length - end);
        end += Math.max(read, 0);
        return read >= 0;
    }
}
