package io.awp;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by {@link WorkerPool#close()} when a shard is failed, frames were left unprocessed or user code still runs.
 */
public final class UncleanShutdownException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    private final transient ShutdownReport report;

    /** The message, once it has been asked for. */
    private @Nullable String summary;

    /** Makes the exception for a report, whose summary becomes the message. */
    public UncleanShutdownException(ShutdownReport report) {
        this.report = Objects.requireNonNull(report, "report");
    }

    /** Returns the report's summary. The first call counts the backlog, which {@code close()} has no time for. */
    @Override
    public String getMessage() {
        if (summary == null) {
            summary = report != null ? report.toString() : String.valueOf(super.getMessage());
        }
        return summary;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        summary = getMessage();
        out.defaultWriteObject();
    }

    /** Returns the report, with the frames that were left. It does not survive serialization. */
    public ShutdownReport report() {
        return report;
    }
}
