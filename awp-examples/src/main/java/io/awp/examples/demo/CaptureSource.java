package io.awp.examples.demo;

import io.awp.examples.demo.SkippedLines.Reason;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.OptionalDouble;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Streams the frames of a capture file. */
final class CaptureSource implements Source, AutoCloseable {
    private final String name;
    private final CaptureFile file;
    private final CaptureFormat format;
    private final boolean skipMalformed;
    private final SkippedLines skipped = new SkippedLines();
    private boolean anyFrame;
    private boolean ended;

    /** Opens the file, and has {@code formats} choose its format from the start of its text. */
    CaptureSource(File path, Function<String, CaptureFormat> formats, boolean skipMalformed) {
        this.name = path.toString();
        this.file = CaptureFile.open(path);
        this.skipMalformed = skipMalformed;
        try {
            this.format = formats.apply(file.start());
        } catch (BadInputException e) {
            file.close();
            throw e;
        }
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
                throw new BadInputException(name + ": no frames: " + format.explainNoFrames(skipped));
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
            ByteBuffer line = file.nextLine();
            if (line != null) {
                return format.read(line, file.lineNumber(), skipped);
            }
            format.endFile();
            ended = !file.nextFile();
        } catch (EOFException e) {
            ended = true;
            malformed(String.valueOf(e.getMessage()));
        } catch (MalformedLineException e) {
            malformed(String.valueOf(e.getMessage()));
        }
        return null;
    }

    private void malformed(String cause) {
        if (!skipMalformed) {
            throw new BadInputException(position() + ": " + cause + " (--skip-malformed replays the rest)");
        }
        skipped.add(Reason.MALFORMED, file.lineNumber());
    }

    @Override
    public String name() {
        return name;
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
