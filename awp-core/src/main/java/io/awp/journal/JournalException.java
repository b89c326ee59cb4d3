package io.awp.journal;

import io.awp.internal.concurrent.Text;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Says that a recording cannot be read, and where. */
@SuppressWarnings("exports") // Users need not have JSpecify.
public final class JournalException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String file;
    private final long offset;

    /** For the library's own use. The message gets the file and the offset. */
    public JournalException(Path file, long offset, String problem, @Nullable Throwable cause) {
        super(Text.escape(file + (offset < 0 ? "" : ", at offset " + offset) + ": " + problem), cause);
        this.file = file.toString();
        this.offset = offset;
    }

    /** Returns the file, or the directory. */
    public Path file() {
        return Path.of(file);
    }

    /** Returns the offset in the file of what is wrong, or -1 if that is the file as a whole. */
    public long offset() {
        return offset;
    }
}
