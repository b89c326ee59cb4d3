package io.awp.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/**
 * Holds a thread as it enters a method, for races whose window has no callback in it. It attaches the JDK's {@code jdb}
 * to this JVM, which must be one from {@link #debuggable}. Closing lets the thread go on.
 */
public final class Breakpoint implements AutoCloseable {
    private final StringBuilder said = new StringBuilder();
    private final String method;
    private final Process jdb;
    private final PrintStream commands;

    private Breakpoint(String method) throws IOException {
        this.method = method;
        jdb = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "jdb").toString(),
                        "-J-Duser.language=en",
                        "-connect",
                        "com.sun.jdi.ProcessAttach:pid="
                                + ProcessHandle.current().pid())
                .redirectErrorStream(true)
                .start();
        commands = new PrintStream(jdb.getOutputStream(), true, UTF_8);
    }

    /** Prepares to run a class that sets a breakpoint. */
    public static ForkedJvm debuggable(Class<?> mainClass) {
        return ForkedJvm.of(mainClass)
                .flags("-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0");
    }

    /** Sets a breakpoint at the start of a method that has no overloads, in a class that is in use already. */
    public static Breakpoint at(Class<?> type, String methodName) throws IOException {
        var breakpoint = new Breakpoint(type.getName() + "." + methodName);
        breakpoint.commands.println("stop thread in " + breakpoint.method);
        breakpoint.expect("Set breakpoint");
        return breakpoint;
    }

    /** Waits until a thread is held. Later ones pass. */
    public void awaitHit() {
        expect("Breakpoint hit");
        commands.println("clear " + method);
        expect("Removed: breakpoint");
    }

    private void expect(String words) {
        try {
            Await.until("jdb says " + words, () -> hasSaid(words));
        } catch (AssertionError e) {
            throw new AssertionError("jdb said only: " + said, e);
        }
    }

    private boolean hasSaid(String words) {
        try {
            var output = jdb.getInputStream();
            said.append(new String(output.readNBytes(output.available()), UTF_8));
            return said.indexOf(words) >= 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        commands.println("exit");
        Await.until("jdb ends", () -> !jdb.isAlive());
    }
}
