package io.awp.examples.demo;

import io.awp.examples.demo.SkippedLines.Reason;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.OptionalDouble;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Streams the frames of a capture file. */
final class CaptureSource implements Source, AutoCloseable {
    private final String name;
    private final CaptureFile file;
    private final LineReader lines;
    private final LabelFinder finder;
    private final boolean skipMalformed;
    private final SkippedLines skipped = new SkippedLines();
    private final Misses misses;
    private boolean anyFrame;

    CaptureSource(File path, LabelFinder finder, boolean skipMalformed) {
        this.name = path.toString();
        this.file = CaptureFile.open(path);
        this.lines = new LineReader(file.text());
        this.finder = finder;
        this.skipMalformed = skipMalformed;
        this.misses = new Misses(finder);
    }

    @Override
    public @Nullable Message next() {
        try {
            for (ByteBuffer line = nextLine(); line != null; line = nextLine()) {
                Message message = frameOf(line);
                if (message != null) {
                    anyFrame = true;
                    return message;
                }
            }
            if (!anyFrame) {
                throw new BadInputException(name + ": no frames: " + misses.explain(skipped));
            }
            return null;
        } catch (ZipException e) {
            throw new BadInputException(position() + ": the gzip data is damaged: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new BadInputException(position() + ": " + e.getMessage(), e);
        }
    }

    private @Nullable ByteBuffer nextLine() throws IOException {
        try {
            return lines.next();
        } catch (EOFException e) {
            malformed("the gzip data is cut off");
            return null;
        }
    }

    private @Nullable Message frameOf(ByteBuffer text) throws IOException {
        CaptureLine.trim(text);
        if (!text.hasRemaining()) {
            return null;
        }
        try {
            CaptureLine line = CaptureLine.parse(text);
            if (line != null) {
                return labelled(line);
            }
            skipped.add(Reason.NOT_A_MESSAGE, lines.number());
        } catch (MalformedLineException e) {
            malformed(String.valueOf(e.getMessage()));
        }
        return null;
    }

    private @Nullable Message labelled(CaptureLine line) throws MalformedLineException, IOException {
        LabelFinder.Found found = finder.find(line.json());
        String feed = found.feed();
        String symbol = found.symbol();
        if (feed != null && symbol != null) {
            return new Message(new Labels(feed, symbol), line.json(), line.receivedNanos());
        }
        skipped.add(feed == null ? Reason.NO_FEED : Reason.NO_SYMBOL, lines.number());
        if (!anyFrame) {
            misses.add(found, line.json(), lines.number());
        }
        return null;
    }

    private void malformed(String cause) {
        if (!skipMalformed) {
            throw new BadInputException(position() + ": " + cause + " (--skip-malformed replays the rest)");
        }
        skipped.add(Reason.MALFORMED, lines.number());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String position() {
        return name + ", line " + lines.number();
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
