package io.awp;

/** Thrown by {@link WorkerPool#close()} when frames were left unprocessed or user code still runs. */
public final class UncleanShutdownException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    private final transient ShutdownReport report;

    /** Makes the exception for a report, whose summary becomes the message. */
    public UncleanShutdownException(ShutdownReport report) {
        super(report.toString());
        this.report = report;
    }

    /** Returns the report, with the frames that were left. It does not survive serialization. */
    public ShutdownReport report() {
        return report;
    }
}
