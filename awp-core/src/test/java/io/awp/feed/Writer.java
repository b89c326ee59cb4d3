package io.awp.feed;

import static io.awp.testing.Await.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A process that writes a feed of the frames that {@link Checker} expects.
 *
 * <p>{@code send}, {@code try} and {@code insist} go on until so many frames have been sent in all; the last also while there is
 * no pool. {@code claim} fills a claim and does not commit it, {@code name} names keys, and {@code quote} sends a struct.
 */
final class Writer implements AutoCloseable {
    private final Process process;
    private final BufferedReader answers;
    final Path file;

    Writer(Language language, Path directory, String name, int ringBytes) throws IOException, InterruptedException {
        process = new ProcessBuilder(language.writer().toString(), ".", name, Integer.toString(ringBytes))
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        answers = process.inputReader(UTF_8);
        assertThat(ask("send", 0)).isEqualTo("Ok");
        try (Stream<Path> files = Files.list(directory)) {
            file = files.filter(path -> path.toString().startsWith(directory.resolve(name) + "-"))
                    .findAny()
                    .orElseThrow();
        }
    }

    void tell(String command, long number) throws IOException {
        process.getOutputStream().write((command + " " + number + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    String answer() {
        return CompletableFuture.supplyAsync(() -> answers.lines().findFirst().orElse("no answer"))
                .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    String ask(String command, long number) throws IOException {
        tell(command, number);
        return answer();
    }

    /** Sends up to so many frames in all, and waits until the pool has accepted them. */
    void deliver(long frames) throws IOException {
        assertThat(ask("send", frames)).isEqualTo("Ok");
        assertThat(ask("flush", 0)).isEqualTo("Ok");
    }

    /** Has it close its feed and exit. */
    void finish() throws IOException, InterruptedException {
        process.getOutputStream().close();
        assertThat(process.waitFor()).isZero();
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
