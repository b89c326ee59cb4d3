package io.awp.examples.aeron;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.agrona.IoUtil;

/** The subscribers' JVMs and the drivers' temporary directory. Both go when it is closed, or on Ctrl-C. */
final class Processes implements AutoCloseable {
    private final Path directory;
    private final List<Process> subscribers = new ArrayList<>();
    private final Thread hook = new Thread(this::cleanUp);

    Processes() throws IOException {
        directory = Files.createTempDirectory("awp-aeron-");
        Runtime.getRuntime().addShutdownHook(hook);
    }

    Path directory(String name) {
        return directory.resolve(name);
    }

    synchronized void startSubscribers(int publisherPort) throws IOException {
        for (int number = 0; number < Feed.SUBSCRIBERS; number++) {
            subscribers.add(new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                            "-Xmx64m",
                            "-XX:+UseSerialGC",
                            "-XX:TieredStopAtLevel=1",
                            "-XX:-UsePerfData",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Subscriber.class.getName(),
                            Integer.toString(number),
                            directory("subscriber-" + number).toString(),
                            Integer.toString(publisherPort),
                            Long.toString(ProcessHandle.current().pid()))
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start());
        }
    }

    synchronized boolean isRunning(int number) {
        return subscribers.get(number).isAlive();
    }

    synchronized void kill(int number) {
        subscribers.get(number).destroyForcibly().onExit().join();
    }

    private synchronized void cleanUp() {
        for (int number = 0; number < subscribers.size(); number++) {
            kill(number);
        }
        IoUtil.delete(directory.toFile(), true);
    }

    @Override
    public void close() {
        cleanUp();
        Runtime.getRuntime().removeShutdownHook(hook);
    }
}
