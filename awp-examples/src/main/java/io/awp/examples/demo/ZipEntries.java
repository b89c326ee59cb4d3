package io.awp.examples.demo;

import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** The files of a zip archive, in turn. */
final class ZipEntries {
    private static final Set<String> WORKBOOK_ENTRIES = Set.of("[Content_Types].xml", "_rels/.rels", "mimetype");

    private final File path;
    private final ZipArchiveInputStream zip;
    private final CRC32 crc = new CRC32();
    private long sumOfCrcs;

    ZipEntries(File path, ZipArchiveInputStream zip) {
        this.path = path;
        this.zip = zip;
    }

    /** Moves to the next file, and returns its name, or null at the end. */
    @Nullable
    String next() throws IOException {
        sumOfCrcs += crc.getValue();
        crc.reset();
        for (ZipArchiveEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
            String name = entry.getName();
            if (WORKBOOK_ENTRIES.contains(name) || name.startsWith("xl/") || name.startsWith("docProps/")) {
                throw new WrongFormatException("it is a workbook, not text; save it as CSV");
            }
            if (isData(entry)) {
                return name;
            }
        }
        return null;
    }

    InputStream content() {
        return new CheckedInputStream(zip, crc);
    }

    private static boolean isData(ZipArchiveEntry entry) {
        return !entry.isDirectory()
                && !entry.getName().startsWith("__MACOSX/")
                && !entry.getName().endsWith(".DS_Store");
    }

    /** Compares all that was read with the archive's directory. A pipe has none to go back to. */
    void requireWhole() throws IOException {
        if (path.isFile() && sumOfCrcs != sumInDirectory()) {
            throw new IOException("its files do not match its directory's checksums, or several archives are joined");
        }
    }

    private long sumInDirectory() throws EOFException {
        try (ZipFile archive = ZipFile.builder().setFile(path).get()) {
            return Collections.list(archive.getEntries()).stream()
                    .filter(ZipEntries::isData)
                    .mapToLong(ZipArchiveEntry::getCrc)
                    .sum();
        } catch (IOException e) {
            throw new EOFException(e.getMessage());
        }
    }
}
