package io.awp.bench.turn;

import io.awp.bench.contenders.ChronicleSetup;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A JVM that runs one {@link Job} at a time. Between them it can be frozen, so that its spinning threads take no CPU. */
public final class Fork implements AutoCloseable {
    /**
     * The same for every contender. The young generation is small enough
     * for the warm-up to touch all of it, so that a peer that allocates pays for no page faults. The order books load
     * Chronicle's libraries too.
     */
    public static final List<String> FLAGS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+UseG1GC",
            "-Xms512m",
            "-Xmn64m",
            "-Xmx2g",
            ChronicleSetup.NO_ANALYTICS);

    private final Path log;
    private final Process process;
    private final ObjectOutputStream jobs;

    /** A frozen JVM cannot notice that its parent has gone. */
    private final Thread reaper;

    public Fork(List<String> flags) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(FLAGS);
        command.addAll(flags);
        // The JVM's own messages must not mix with the answers.
        command.addAll(List.of("-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-Xlog:all=warning:stderr"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Fork.class.getName()));
        log = Files.createTempFile("awp-bench", ".log");
        process = new ProcessBuilder(command).redirectError(log.toFile()).start();
        reaper = new Thread(process::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(reaper);
        jobs = new ObjectOutputStream(process.getOutputStream());
    }

    public <T> T run(Job<T> job) throws IOException {
        return submit(job).get();
    }

    /** The answer to a job that is under way. */
    public interface Answer<T> {
        T get() throws IOException;
    }

    /** Starts a job. Its answer must be fetched before the next one is submitted. */
    @SuppressWarnings("unchecked")
    public <T> Answer<T> submit(Job<T> job) throws IOException {
        try {
            jobs.writeObject(job);
            jobs.reset();
            jobs.flush();
        } catch (IOException e) {
            throw failure(e);
        }
        return () -> {
            try {
                return (T) new ObjectInputStream(process.getInputStream()).readObject();
            } catch (IOException | ClassNotFoundException e) {
                throw failure(e);
            }
        };
    }

    private IOException failure(Exception cause) throws IOException {
        return new IOException("a benchmark JVM failed (" + cause + "), and printed:\n" + Files.readString(log), cause);
    }

    /** Thaws the JVM, runs a job and freezes it again. */
    public <T> T runThawed(Job<T> job) throws IOException {
        signal("CONT");
        T answer = run(job);
        freeze();
        return answer;
    }

    public void freeze() throws IOException {
        signal("STOP");
    }

    /** Uses the shell's own kill, since small images lack the program. */
    private void signal(String name) throws IOException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid()).start();
        if (kill.onExit().join().exitValue() != 0) {
            throw failure(new IOException("SIG" + name + " could not be sent"));
        }
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Runtime.getRuntime().removeShutdownHook(reaper);
        Files.delete(log);
    }

    /** The forked side. It ends with its parent, or as soon as any thread fails. */
    public static void main(String[] args) throws IOException, ClassNotFoundException, InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        });
        // What a library prints must not mix with the answers.
        PrintStream answers = System.out;
        System.setOut(System.err);
        try {
            ObjectInputStream jobs = new ObjectInputStream(System.in);
            while (true) {
                Object answer = ((Job<?>) jobs.readObject()).run();
                ObjectOutputStream out = new ObjectOutputStream(answers);
                out.writeObject(answer);
                out.flush();
            }
        } catch (EOFException parentHasGone) {
            Runtime.getRuntime().halt(0);
        }
    }
}
