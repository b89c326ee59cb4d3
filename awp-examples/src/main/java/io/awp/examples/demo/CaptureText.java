package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.regex.Pattern;
import org.apache.commons.io.input.ReaderInputStream;

/** Opens an unpacked file as lines of UTF-8. */
final class CaptureText {
    private static final int MARK_BYTES = 4;

    private static final Pattern ZEROS = Pattern.compile("(?<=[^\0])\0++(?=[^\0])");

    /** A binary file has many runs of zeros at its start. Log rotation and crashes leave a few in text files. */
    private static final int MOST_RUNS_IN_TEXT = 2;

    private CaptureText() {}

    static LineReader open(InputStream in) throws IOException {
        LineReader lines = new LineReader(inUtf8(new PushbackInputStream(in, MARK_BYTES)));
        if (ZEROS.matcher(lines.peek()).results().count() > MOST_RUNS_IN_TEXT) {
            throw new WrongFormatException("it is not text; convert a binary file, such as pcap, ITCH or Parquet,"
                    + " to CSV or JSON lines, and unpack a tar file or nested archive");
        }
        return lines;
    }

    /** UTF-16 shows in its byte order mark, or else in the zero half of the first character, which is ASCII. */
    private static InputStream inUtf8(PushbackInputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MARK_BYTES);
        in.unread(bytes);
        String start = new String(bytes, ISO_8859_1);
        if (start.equals("\u00ff\u00fe\0\0") || start.equals("\0\0\u00fe\u00ff")) {
            throw new WrongFormatException("it is UTF-32; save it as UTF-8");
        }
        if (start.matches("(?s)\u00ff\u00fe.*|([^\0]\0){2}")) {
            return transcoded(in, UTF_16LE);
        }
        if (start.matches("(?s)\u00fe\u00ff.*|(\0[^\0]){2}")) {
            return transcoded(in, UTF_16BE);
        }
        return in;
    }

    private static InputStream transcoded(InputStream in, Charset charset) throws IOException {
        return ReaderInputStream.builder()
                .setReader(new InputStreamReader(in, charset))
                .setCharset(UTF_8)
                .get();
    }
}
