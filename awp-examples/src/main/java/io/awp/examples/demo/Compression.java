package io.awp.examples.demo;

import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdUtils;

/** How a file is compressed, which is told from its first bytes and not from its name. */
enum Compression {
    NONE,
    GZIP,
    BZIP2,
    XZ,
    ZSTD,
    ZIP;

    private static final int SIGNATURE_BYTES = 6;

    /** Looks at the start of a stream that supports marks, and leaves it unread. */
    static Compression of(InputStream in) throws IOException {
        in.mark(SIGNATURE_BYTES);
        byte[] start = in.readNBytes(SIGNATURE_BYTES);
        in.reset();
        if (start.length >= 2 && start[0] == 0x1f && start[1] == (byte) 0x8b) {
            return GZIP;
        }
        if (BZip2CompressorInputStream.matches(start, start.length)) {
            return BZIP2;
        }
        if (XZCompressorInputStream.matches(start, start.length)) {
            return XZ;
        }
        if (ZstdUtils.matches(start, start.length)) {
            return ZSTD;
        }
        return ZipArchiveInputStream.matches(start, start.length) ? ZIP : NONE;
    }

    /** Reads on through concatenated streams, which parallel compressors and appending recorders write. */
    InputStream unpack(InputStream in) throws IOException {
        return switch (this) {
            case NONE -> in;
            case GZIP -> new WholeGzipStream(in);
            case BZIP2 -> new BZip2CompressorInputStream(in, /* decompressConcatenated= */ true);
            case XZ ->
                XZCompressorInputStream.builder()
                        .setInputStream(in)
                        .setDecompressConcatenated(true)
                        .get();
            case ZSTD -> new ZstdCompressorInputStream(in);
            case ZIP ->
                new ZipArchiveInputStream(
                        in,
                        "UTF-8",
                        /* useUnicodeExtraFields= */ true,
                        /* allowStoredEntriesWithDataDescriptor= */ true);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
