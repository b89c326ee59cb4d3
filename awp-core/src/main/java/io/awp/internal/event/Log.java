package io.awp.internal.event;

import io.awp.internal.concurrent.Text;
import io.awp.internal.concurrent.Threads;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Writes the pool's default reports to the {@link System.Logger} named {@code io.awp}, or else to standard error.
 *
 * <p>A logging back end is user code, and may throw, block or have been shut down. So each line is logged by a thread of
 * its own, which the caller waits for only briefly. Lines go to standard error while such a thread is stuck, and once the
 * JVM has begun to exit, as the JDK's logging then drops them.
 */
public final class Log {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final Thread NO_HOOK = new Thread(null, null, "no hook", 0, false);

    private static volatile @Nullable Thread stuck;

    private Log() {}

    /** It never throws. Lines go one at a time, as the JDK's logging can drop one that meets another's failure. */
    public static synchronized void write(System.Logger.Level level, String message, @Nullable Throwable error) {
        try {
            Thread blocked = stuck;
            if (blocked != null && blocked.isAlive()) {
                printUnlocked(message, error);
            } else if (!writeOnOwnThread(level, message, error)) {
                printUnlocked(message, error);
            }
        } catch (RuntimeException | Error e) {
            // The heap is full, so there is no way to say anything.
        }
    }

    private static boolean writeOnOwnThread(System.Logger.Level level, String message, @Nullable Throwable error) {
        AtomicBoolean written = new AtomicBoolean();
        Thread writer = Threads.daemon("awp-log", () -> {
            try {
                if (isJvmExiting()) {
                    System.err.println(describe(message, error));
                } else {
                    System.getLogger("io.awp").log(level, message, error);
                }
                written.set(true);
            } catch (RuntimeException | Error e) {
                // The caller prints the line instead.
            }
        });
        try {
            writer.start();
        } catch (OutOfMemoryError e) {
            return false;
        }
        Threads.join(writer, System.nanoTime() + PATIENCE_NANOS);
        stuck = writer.isAlive() ? writer : null;
        return written.get();
    }

    private static boolean isJvmExiting() {
        try {
            Runtime.getRuntime().removeShutdownHook(NO_HOOK);
            return false;
        } catch (IllegalStateException e) {
            return true;
        } catch (SecurityException e) {
            return false;
        }
    }

    /** Bypasses {@link System#err}, whose lock a stuck logger may hold. */
    @SuppressWarnings("resource") // Closing it would close standard error.
    private static void printUnlocked(String message, @Nullable Throwable error) {
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8)
                .println(describe(message, error));
    }

    private static String describe(String message, @Nullable Throwable error) {
        StringWriter text = new StringWriter().append("io.awp: ").append(message);
        if (error != null) {
            try {
                error.printStackTrace(new PrintWriter(text.append('\n')));
            } catch (RuntimeException e) {
                text.append(Text.of(error));
            }
        }
        return text.toString().stripTrailing();
    }
}
