package io.awp.examples.demo;

import io.awp.examples.demo.SkippedLines.Reason;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.util.OptionalDouble;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Streams the frames of a capture file. */
final class CaptureSource implements Source, AutoCloseable {
    /** A spreadsheet saves an empty row as its separators, and DOS ends a file with Ctrl-Z. */
    private static final Pattern EMPTY = Pattern.compile("[\\s,;\"\\x1a]*");

    private final File path;
    private final FormatOptions options;
    private final CaptureFile file;
    private final CaptureFormat format;
    private final boolean skipMalformed;
    private final SkippedLines skipped;
    private boolean inFile;
    private boolean anyText;
    private boolean anyFrame;
    private boolean ended;

    CaptureSource(File path, FormatOptions options, boolean skipMalformed) {
        this.path = path;
        this.options = options;
        this.skipMalformed = skipMalformed;
        this.file = new CaptureFile(path, options.encoding());
        this.skipped = new SkippedLines(file::lineNumber);
        this.format = options.newFormat(file, skipped);
    }

    @Override
    public @Nullable Message next() {
        try {
            while (!ended) {
                Message message = readLine();
                if (message != null) {
                    anyFrame = true;
                    return message;
                }
            }
            if (!anyFrame) {
                throw new BadInputException(path + ": no frames: "
                        + (anyText ? format.explainNoFrames() : "the file is empty")
                        + (skipped.total() == 0 ? "" : "\nSkipped " + skipped.breakdown() + "."));
            }
            return null;
        } catch (WrongFormatException e) {
            throw new BadInputException(file.name() + ": " + e.getMessage(), e);
        } catch (IOException e) {
            throw new BadInputException(position() + ": " + e.getMessage(), e);
        }
    }

    private @Nullable Message readLine() throws IOException {
        try {
            if (!inFile) {
                inFile = file.nextFile();
                ended = !inFile;
                return null;
            }
            String rest = format.unfinishedLine();
            String line = rest != null ? rest : file.nextLine();
            if (line == null) {
                format.endFile();
                inFile = false;
            } else if (EMPTY.matcher(line).matches()) {
                skipped.add(Reason.EMPTY);
            } else {
                anyText = true;
                return format.read(line);
            }
        } catch (EOFException e) {
            ended = true;
            malformed(e);
        } catch (MalformedLineException e) {
            malformed(e);
        }
        return null;
    }

    private void malformed(Exception cause) {
        if (!skipMalformed) {
            throw new BadInputException(
                    position() + ": " + cause.getMessage() + " (--skip-malformed replays the rest)");
        }
        skipped.add(Reason.MALFORMED);
    }

    @Override
    public String name() {
        return path + ", read as " + options.format().description;
    }

    @Override
    public String position() {
        return file.position();
    }

    @Override
    public OptionalDouble fractionRead() {
        return file.fractionRead();
    }

    @Override
    public SkippedLines skipped() {
        return skipped;
    }

    @Override
    public void close() {
        file.close();
    }
}
