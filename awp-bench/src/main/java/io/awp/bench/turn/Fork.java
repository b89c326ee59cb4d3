package io.awp.bench.turn;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A JVM that runs one {@link Job} at a time, and is silent in between. */
public final class Fork implements AutoCloseable {
    /** The same for every contender. Agrona needs the first two to run at its best. */
    public static final List<String> FLAGS = List.of(
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "-Dagrona.disable.bounds.checks=true",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+UseG1GC",
            "-Xms512m",
            "-Xmx2g");

    private final Path log;
    private final Process process;
    private final ObjectOutputStream jobs;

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
        jobs = new ObjectOutputStream(process.getOutputStream());
    }

    @SuppressWarnings("unchecked")
    public <T extends Serializable> T run(Job<T> job) throws IOException {
        try {
            jobs.writeObject(job);
            jobs.reset();
            jobs.flush();
            return (T) new ObjectInputStream(process.getInputStream()).readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IOException("a benchmark JVM failed, and printed:\n" + Files.readString(log), e);
        }
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.delete(log);
    }

    /** The forked side. It ends with its parent, or as soon as any thread fails. */
    public static void main(String[] args) throws IOException, ClassNotFoundException, InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        });
        ObjectInputStream jobs = new ObjectInputStream(System.in);
        while (true) {
            Serializable answer = ((Job<?>) jobs.readObject()).run();
            ObjectOutputStream out = new ObjectOutputStream(System.out);
            out.writeObject(answer);
            out.flush();
        }
    }
}
