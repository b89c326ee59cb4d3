package io.awp.examples.demo;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.OptionalDouble;
import org.apache.commons.compress.archivers.zip.UnsupportedZipFeatureException;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** The lines of a file or pipe, or of each file in a zip archive in turn. */
final class CaptureFile implements Closeable {
    private final File path;
    private final long size;
    private final BoundedInputStream counted;
    private Compression compression = Compression.NONE;
    private InputStream unpacked;
    private @Nullable ZipEntries entries;
    private LineReader lines = new LineReader(InputStream.nullInputStream());
    private String entry = "";
    private String start = "";

    private CaptureFile(File path) throws IOException {
        this.path = path;
        this.size = path.length();
        this.counted = BoundedInputStream.builder()
                .setInputStream(new FileInputStream(path))
                .get();
        this.unpacked = counted;
    }

    static CaptureFile open(File path) {
        if (!path.exists()) {
            throw new BadInputException(path + ": no such file");
        }
        if (path.isDirectory()) {
            throw new BadInputException(path + ": is a directory; name one capture file");
        }
        CaptureFile file;
        try {
            file = new CaptureFile(path);
        } catch (IOException e) {
            throw new BadInputException(path + ": cannot be read: " + e.getMessage(), e);
        }
        try {
            file.unpack();
            return file;
        } catch (IOException e) {
            file.close();
            IOException fault = file.explained(e);
            String cause = fault.getMessage() + (fault instanceof EOFException ? " before line 1" : "");
            throw new BadInputException(file.name() + ": cannot be read: " + cause, e);
        }
    }

    private void unpack() throws IOException {
        InputStream in = new BufferedInputStream(counted);
        compression = Compression.of(in);
        unpacked = compression.unpack(in);
        if (!(unpacked instanceof ZipArchiveInputStream zip)) {
            startText(unpacked);
            return;
        }
        entries = new ZipEntries(path, zip);
        if (!nextEntry(entries)) {
            throw new WrongFormatException("it is compressed with zip, but is cut off or holds no file");
        }
    }

    private void startText(InputStream content) throws IOException {
        lines = CaptureText.open(content);
        start = lines.peek();
    }

    /** Moves to the next file of a zip archive, and returns false if there is none. */
    boolean nextFile() throws IOException {
        try {
            if (entries == null) {
                return false;
            }
            if (nextEntry(entries)) {
                return true;
            }
            entries.requireWhole();
            return false;
        } catch (IOException e) {
            throw explained(e);
        }
    }

    private boolean nextEntry(ZipEntries archive) throws IOException {
        entry = "";
        lines = new LineReader(InputStream.nullInputStream());
        String name = archive.next();
        if (name != null) {
            entry = name;
            startText(archive.content());
        }
        return name != null;
    }

    /**
     * Returns the current file's next line, valid until the next call, or null at its end.
     *
     * @throws EOFException if compressed data is cut off
     */
    @Nullable
    ByteBuffer nextLine() throws IOException {
        try {
            return lines.next();
        } catch (IOException e) {
            throw explained(e);
        }
    }

    /** Each decompressor has its own words for the same two faults. */
    private IOException explained(IOException e) {
        if (compression == Compression.NONE
                || e instanceof WrongFormatException
                || e instanceof LineReader.LineTooLongException) {
            return e;
        }
        String cause = String.valueOf(e.getMessage());
        if (e instanceof UnsupportedZipFeatureException || cause.contains("too much memory")) {
            return new IOException(cause + "; unpack it first", e);
        }
        if (e instanceof EOFException || cause.matches("(?is).*(truncated|unexpected end|premature end).*")) {
            return new EOFException("the " + compression + " data is cut off");
        }
        return new IOException("the " + compression + " data is damaged: " + cause, e);
    }

    /** Returns the first bytes of the current file's text, one to a character. */
    String start() {
        return start;
    }

    /** Names the file, and the current file within a zip archive. */
    String name() {
        return entry.isEmpty() ? path.toString() : path + " (" + Text.escape(entry) + ")";
    }

    long lineNumber() {
        return Math.max(1, lines.number());
    }

    String position() {
        return entries != null && entry.isEmpty() ? name() : name() + ", line " + lineNumber();
    }

    /** Returns how much of the file has been read, or nothing for a pipe. Any thread may ask. */
    OptionalDouble fractionRead() {
        return size > 0 ? OptionalDouble.of(Math.min(1, (double) counted.getCount() / size)) : OptionalDouble.empty();
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(unpacked);
    }
}
