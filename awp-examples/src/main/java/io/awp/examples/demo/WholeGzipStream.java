package io.awp.examples.demo;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;

/** Gzip that drops nothing in silence. The JDK's ends where a pipe pauses between members, or where other data follows one. */
final class WholeGzipStream extends GZIPInputStream {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int TRAILER_BYTES = 8;

    WholeGzipStream(InputStream in) throws IOException {
        super(
                new FilterInputStream(in) {
                    @Override
                    public int available() {
                        return 1;
                    }
                },
                BUFFER_BYTES);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        boolean endedBefore = eos;
        int read = super.read(target, offset, length);
        if (read < 0 && !endedBefore) {
            for (int from = len - inf.getRemaining() + TRAILER_BYTES; len > 0; from = 0, len = in.read(buf)) {
                requirePadding(from);
            }
        }
        return read;
    }

    private void requirePadding(int from) throws IOException {
        for (int at = from; at < len; at++) {
            if (buf[at] != 0 && !Character.isWhitespace(buf[at])) {
                throw new IOException("other data follows its end");
            }
        }
    }
}
