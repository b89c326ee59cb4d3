package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** A file or pipe, opened as UTF-8 text. Its compression and encoding are told from its first bytes, not its name. */
final class CaptureFile implements Closeable {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final String GZIP = "\u001f\u008b";
    private static final Map<String, String> OTHER_ARCHIVES =
            Map.of("PK\u0003\u0004", "zip", "(\u00b5/\u00fd", "zstd", "\u00fd7zX", "xz", "BZh", "bzip2");

    private final long size;
    private final BoundedInputStream counted;
    private final InputStream text;

    private CaptureFile(long size, BoundedInputStream counted, InputStream text) {
        this.size = size;
        this.counted = counted;
        this.text = text;
    }

    static CaptureFile open(File file) {
        if (!file.exists()) {
            throw new BadInputException(file + ": no such file");
        }
        if (file.isDirectory()) {
            throw new BadInputException(file + ": is a directory; name one capture file");
        }
        InputStream raw = null;
        try {
            raw = new FileInputStream(file);
            BoundedInputStream counted =
                    BoundedInputStream.builder().setInputStream(raw).get();
            return new CaptureFile(file.length(), counted, inUtf8(unpacked(counted)));
        } catch (IOException e) {
            IOUtils.closeQuietly(raw);
            String cause = e instanceof EOFException ? "the gzip data is cut off before line 1" : e.getMessage();
            throw new BadInputException(file + ": cannot be read: " + cause, e);
        }
    }

    private static InputStream unpacked(InputStream raw) throws IOException {
        InputStream in = new BufferedInputStream(raw);
        String start = peek(in);
        if (start.startsWith(GZIP)) {
            return new BufferedInputStream(new GZIPInputStream(in, BUFFER_BYTES));
        }
        for (Map.Entry<String, String> archive : OTHER_ARCHIVES.entrySet()) {
            if (start.startsWith(archive.getKey())) {
                throw new IOException("it is compressed with " + archive.getValue() + "; unpack it, or use gzip");
            }
        }
        return in;
    }

    /** UTF-16 shows in its byte order mark, or else in the zero half of the first character, which is ASCII. */
    private static InputStream inUtf8(InputStream in) throws IOException {
        String start = peek(in);
        if (start.startsWith("\u00ff\u00fe\0\0") || start.equals("\0\0\u00fe\u00ff")) {
            throw new IOException("it is UTF-32; save it as UTF-8");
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

    /** Returns the next four bytes, one to a character, and leaves them unread. */
    private static String peek(InputStream in) throws IOException {
        in.mark(4);
        byte[] start = in.readNBytes(4);
        in.reset();
        return new String(start, ISO_8859_1);
    }

    InputStream text() {
        return text;
    }

    /** Returns how much of the file has been read, or nothing for a pipe. Any thread may ask. */
    OptionalDouble fractionRead() {
        return size > 0 ? OptionalDouble.of(Math.min(1, (double) counted.getCount() / size)) : OptionalDouble.empty();
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(text);
    }
}
