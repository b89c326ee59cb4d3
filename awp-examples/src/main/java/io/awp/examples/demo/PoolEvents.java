package io.awp.examples.demo;

import io.awp.PoolEvent;
import io.awp.PoolListener;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps a pool's first events for the report. Moves are listed apart, because only a rescue is a sign of trouble. */
final class PoolEvents implements PoolListener {
    private static final int MAX_KEPT = 5;

    private final long startNanos = System.nanoTime();
    private final List<String> moves = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private long warningCount;
    private long rescues;
    private @Nullable String recordingFailure;

    @Override
    public synchronized void onEvent(PoolEvent event) {
        switch (event.kind()) {
            case MOVE -> addMove(event);
            case CALLBACK_ERROR -> {
                // The library logs the throw as well, so PoolWarnings has it.
            }
            case RECORDING_FAILURE -> {
                recordingFailure = firstLine(event);
                addWarning(recordingFailure);
            }
            case RECORDING_OVERWRITE ->
                addWarning("the journal has reached --record-limit, and has dropped its oldest calls");
            default -> addWarning(firstLine(event));
        }
    }

    private void addMove(PoolEvent event) {
        boolean rescued = event.call().isPresent();
        if (rescued) {
            rescues++;
        }
        if (moves.size() < MAX_KEPT) {
            moves.add("worker " + event.worker().orElseThrow() + " from thread "
                    + event.previousThread().orElseThrow() + " to "
                    + event.thread().orElseThrow() + " after " + Units.time(System.nanoTime() - startNanos)
                    + (rescued ? ", away from a long call" : ""));
        }
    }

    private void addWarning(String warning) {
        if (warningCount++ < MAX_KEPT) {
            warnings.add(warning);
        }
    }

    /** Any further lines are a stack trace. */
    private static String firstLine(PoolEvent event) {
        return event.toString().lines().findFirst().orElseThrow();
    }

    /** Says why the recording failed, or returns null if it has not. */
    synchronized @Nullable String recordingFailure() {
        return recordingFailure;
    }

    /** Describes the first moves. The pool's metrics count them all. */
    synchronized List<String> firstMoves() {
        return List.copyOf(moves);
    }

    /** Describes what went wrong, in a few lines however long the run was. */
    synchronized List<String> warnings() {
        List<String> lines = new ArrayList<>(warnings);
        if (warningCount > MAX_KEPT) {
            lines.add("and " + Units.count(warningCount - MAX_KEPT, "more event"));
        }
        if (rescues > 0) {
            lines.add(Units.count(rescues, "move") + " took a worker off a thread that a long call was holding");
        }
        return lines;
    }
}
