package io.awp.examples.demo;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.OptionalDouble;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** The lines of a file or pipe, or of each file in a zip archive in turn. */
final class CaptureFile implements Closeable {
    /** Stops a file without line breaks from filling the heap. */
    static final int MAX_LINE_BYTES = 64 << 20;

    private static final int BUFFER_SIZE = 64 * 1024;

    /** A binary file has many runs of zeros at its start. Log rotation and crashes leave a few in text files. */
    private static final Pattern BINARY = Pattern.compile("\0*+(?:[^\0]++\0++){3}[^\0]");

    private final File path;
    private final Charset encoding;
    private final Unpacked files;
    private BufferedReader text = new BufferedReader(Reader.nullReader());
    private long lineNumber;
    private long lineBytes;

    /** The encoding is that of text without a byte order mark. No line can be read before {@link #nextFile}. */
    CaptureFile(File path, Charset encoding) {
        if (!path.exists() || path.isDirectory()) {
            throw new BadInputException(
                    path + (path.exists() ? ": is a directory; name one capture file" : ": no such file"));
        }
        this.path = path;
        this.encoding = encoding;
        try {
            this.files = new Unpacked(path);
        } catch (IOException e) {
            throw new BadInputException(path + ": cannot be read: " + e.getMessage(), e);
        }
    }

    /** Moves to the first or the next file, and returns false if there is none. */
    boolean nextFile() throws IOException {
        lineNumber = 0;
        try {
            InputStream content = files.next();
            if (content == null) {
                return false;
            }
            BOMInputStream in = BOMInputStream.builder()
                    .setInputStream(new LineLimit(content))
                    .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                    .get();
            text = new BufferedReader(new InputStreamReader(in, Charsets.toCharset(in.getBOMCharsetName(), encoding)));
            requireText();
            return true;
        } catch (IOException e) {
            throw files.explained(e);
        }
    }

    private void requireText() throws IOException {
        CharBuffer start = CharBuffer.allocate(4096);
        text.mark(BUFFER_SIZE);
        if (text.read(start) > 0 && BINARY.matcher(start.flip()).lookingAt()) {
            throw new WrongFormatException("it is not text; convert a binary file, such as pcap, ITCH or Parquet, to"
                    + " CSV or JSON lines, and unpack a tar file or nested archive\nFor UTF-16 without a byte order"
                    + " mark, give --encoding UTF-16LE or UTF-16BE. Save UTF-32 as UTF-8.");
        }
        text.reset();
    }

    /** Returns the current file's next line, or null at its end. Cut-off compressed data is an {@code EOFException}. */
    @Nullable
    String nextLine() throws IOException {
        lineNumber++;
        lineBytes = 0;
        try {
            String line = text.readLine();
            // Files that were joined have a byte order mark on later lines too.
            return line != null && line.startsWith("\ufeff") ? line.substring(1) : line;
        } catch (IOException e) {
            throw files.explained(e);
        }
    }

    /** Names the file, and the current file within a zip archive. */
    String name() {
        return files.entryName().isEmpty() ? path.toString() : path + " (" + Text.escape(files.entryName()) + ")";
    }

    long lineNumber() {
        return Math.max(1, lineNumber);
    }

    String position() {
        return lineNumber == 0 ? name() : name() + ", line " + lineNumber;
    }

    OptionalDouble fractionRead() {
        return files.fractionRead();
    }

    @Override
    public void close() {
        files.close();
    }

    private final class LineLimit extends ProxyInputStream {
        LineLimit(InputStream in) {
            super(in);
        }

        @Override
        protected void afterRead(int bytes) throws IOException {
            lineBytes += bytes;
            if (lineBytes > MAX_LINE_BYTES) {
                throw new WrongFormatException("line " + lineNumber + ": no line break in " + Units.size(MAX_LINE_BYTES)
                        + "; a capture has one message a line");
            }
        }

        /** A reader that reads ahead would lose the whole lines that it holds when it meets cut-off data. */
        @Override
        public int available() {
            return 0;
        }
    }
}
