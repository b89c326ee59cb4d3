package io.awp.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a main class in a fresh JVM of this JDK, on the tests' class path, with the tests' compiler and no other flags but those given. */
public final class ForkedJvm {
    private final Class<?> mainClass;
    private final List<String> launcher = new ArrayList<>();
    private final List<String> flags = new ArrayList<>();
    private long timeoutSeconds = 100;

    private ForkedJvm(Class<?> mainClass) {
        this.mainClass = mainClass;
    }

    /** Prepares to run a class. It may use AssertJ: a failure there fails the test. */
    public static ForkedJvm of(Class<?> mainClass) {
        return new ForkedJvm(mainClass);
    }

    /** Adds JVM flags. */
    public ForkedJvm flags(String... more) {
        flags.addAll(List.of(more));
        return this;
    }

    /** Gives a long run more time to end. */
    public ForkedJvm withinSeconds(long seconds) {
        timeoutSeconds = seconds;
        return this;
    }

    /** Starts the JVM through a command, such as {@code taskset -c 1}. */
    public ForkedJvm under(String... command) {
        launcher.addAll(List.of(command));
        return this;
    }

    /** Runs the class, asserts that it exits with 0, and returns all that it printed on either stream. */
    public String run(String... args) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(launcher);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-XX:TieredStopAtLevel=" + Integer.getInteger("awp.tier", 4));
        command.addAll(flags);
        command.addAll(
                List.of("-cp", System.getProperty("java.class.path"), ForkedJvm.class.getName(), mainClass.getName()));
        command.addAll(List.of(args));

        Path log = Files.createTempFile("awp-fork", ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        // These would add flags, and make the JVM print that they did.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        try {
            boolean ended = process.waitFor(timeoutSeconds, TimeUnit.SECONDS);
            String output = new String(Files.readAllBytes(log), UTF_8);
            assertThat(ended)
                    .as("whether the JVM ended; it printed:%n%s", output)
                    .isTrue();
            assertThat(process.exitValue())
                    .as("exit code; the JVM printed:%n%s", output)
                    .isZero();
            return output;
        } finally {
            process.destroyForcibly().waitFor();
            Files.delete(log);
        }
    }

    /** The forked side. A failure ends the JVM at once, as a pool left open would otherwise keep it alive. */
    public static void main(String[] args) throws ReflectiveOperationException {
        Method main = Class.forName(args[0]).getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
        } catch (InvocationTargetException e) {
            e.getCause().printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        }
    }
}
