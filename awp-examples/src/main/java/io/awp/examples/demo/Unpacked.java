package io.awp.examples.demo;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoubleSupplier;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.apache.commons.compress.archivers.ArchiveStreamFactory;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.utils.InputStreamStatistics;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ChecksumInputStream;
import org.jspecify.annotations.Nullable;

/** The bytes of a file or pipe without their compression, or those of each file in a zip archive in turn. */
final class Unpacked implements Closeable {
    private static final Pattern WORKBOOK_ENTRY = Pattern.compile("\\[Content_Types].xml|mimetype");
    private static final Pattern MAC_OS_ENTRY = Pattern.compile("__MACOSX/.*|.*\\.DS_Store");

    private final File path;
    private final InputStream raw;
    private InputStream current = InputStream.nullInputStream();
    private @Nullable String packing;
    private @Nullable ZipFile zip;
    private List<ZipArchiveEntry> entries = List.of();
    private int opened;
    private String entryName = "";
    private volatile DoubleSupplier bytesRead;

    Unpacked(File path) throws IOException {
        this.path = path;
        BoundedInputStream counted = BoundedInputStream.builder()
                .setInputStream(new FileInputStream(path))
                .get();
        this.raw = new BufferedInputStream(counted, 64 * 1024);
        this.bytesRead = counted::getCount;
    }

    /** Returns the content of the first or the next file, or null if there is none. */
    @Nullable
    InputStream next() throws IOException {
        current.close();
        if (opened++ == 0) {
            packing = packingOf(raw);
            if (!ArchiveStreamFactory.ZIP.equals(packing)) {
                current = packing == null
                        ? raw
                        : new CompressorStreamFactory(/* decompressUntilEOF= */ true)
                                .createCompressorInputStream(
                                        packing, packing.equals("zstd") ? lastByteApart(raw) : raw);
                return current;
            }
            openZip();
        }
        return zip == null || opened > entries.size() ? null : open(zip, entries.get(opened - 1));
    }

    /** Returns the library's name for the stream's packing, or null for plain content. */
    private static @Nullable String packingOf(InputStream in) throws IOException {
        in.mark(4);
        byte[] start = in.readNBytes(4);
        in.reset();
        try {
            return ZipArchiveInputStream.matches(start, start.length)
                    ? ArchiveStreamFactory.ZIP
                    : CompressorStreamFactory.detect(in);
        } catch (CompressorException notCompressed) {
            return null;
        }
    }

    /** zstd-jni overlooks a cut-off frame that began in the same read as the previous frame ended. */
    private static InputStream lastByteApart(InputStream in) {
        return new PushbackInputStream(in) {
            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                int read = super.read(target, offset, length);
                if (read > 1) {
                    unread(target[offset + --read]);
                }
                return read;
            }
        };
    }

    /** A zip's directory is at its end, so one from a pipe is first copied to a temporary file. */
    private void openZip() throws IOException {
        Path file = path.toPath();
        if (!path.isFile()) {
            file = Files.createTempFile("awp-demo", ".zip");
            file.toFile().deleteOnExit();
            FileUtils.copyToFile(raw, file.toFile());
        }
        try {
            zip = ZipFile.builder().setPath(file).get();
        } catch (IOException e) {
            throw new WrongFormatException("the zip data is cut off or damaged: its directory cannot be read");
        }
        entries = Collections.list(zip.getEntriesInPhysicalOrder());
        if (zip.getFirstLocalFileHeaderOffset() > 0) {
            throw new WrongFormatException("several archives are joined; replay each by itself");
        }
        if (entries.stream()
                .anyMatch(entry -> WORKBOOK_ENTRY.matcher(entry.getName()).matches())) {
            throw new WrongFormatException("it is a workbook, not text; save it as CSV");
        }
        entries.removeIf(entry ->
                entry.isDirectory() || MAC_OS_ENTRY.matcher(entry.getName()).matches());
    }

    private InputStream open(ZipFile archive, ZipArchiveEntry entry) throws IOException {
        entryName = entry.getName();
        InputStream content = archive.getInputStream(entry);
        if (content instanceof InputStreamStatistics statistics) {
            bytesRead = () -> entry.getDataOffset() + statistics.getCompressedCount();
        }
        current = ChecksumInputStream.builder()
                .setInputStream(content)
                .setChecksum(new CRC32())
                .setExpectedChecksumValue(entry.getCrc())
                .setCountThreshold(-1)
                .get();
        return current;
    }

    /** Each decompressor has its own words for the same two faults. */
    IOException explained(IOException e) {
        if (packing == null || e instanceof WrongFormatException) {
            return e;
        }
        String data = "the " + (packing.equals("gz") ? "gzip" : packing) + " data ";
        Throwable root = e instanceof CompressorException && e.getCause() != null ? e.getCause() : e;
        String cause = String.valueOf(root.getMessage());
        return root instanceof EOFException || cause.matches("(?is).*(truncated|unexpected end|premature end).*")
                ? new EOFException(data + "is cut off")
                : new IOException(data + "is damaged, or of a kind that must be unpacked first: " + cause, e);
    }

    /** Returns the name of the current file within a zip archive, or nothing. */
    String entryName() {
        return entryName;
    }

    /** Returns how much of the file has been read, or nothing for a pipe. Any thread may ask. */
    OptionalDouble fractionRead() {
        long size = path.length();
        return size > 0 ? OptionalDouble.of(Math.min(1, bytesRead.getAsDouble() / size)) : OptionalDouble.empty();
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(current, zip, raw);
    }
}
