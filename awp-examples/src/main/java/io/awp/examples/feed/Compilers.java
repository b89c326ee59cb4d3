package io.awp.examples.feed;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Builds writers against the header and the crate of the checkout that this class was built in. */
public final class Compilers {
    private static final String CORE = "awp-core/src/main/";

    private Compilers() {}

    /** Returns a file of the checkout, which holds either this class or the working directory. */
    static Path find(String file) throws IOException {
        try {
            Path code = Path.of(Compilers.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return Stream.of(code, Path.of("").toAbsolutePath())
                    .flatMap(start -> Stream.iterate(start, folder -> folder != null, Path::getParent))
                    .map(folder -> folder.resolve(file))
                    .filter(Files::exists)
                    .findFirst()
                    .orElseThrow(() -> new IOException("cannot find " + file + "; run this in a checkout"));
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    /** Returns the program, which it puts in a folder. */
    public static Path buildC(Path source, Path folder) throws IOException {
        Path program = folder.resolve("c-writer");
        run("cc", "-std=c11", "-O2", "-I" + find(CORE + "c"), source, "-o", program);
        return program;
    }

    static Path buildRust(Path source, Path folder) throws IOException {
        Path library = folder.resolve("libawp_feed.rlib");
        Path program = folder.resolve("rust-writer");
        Path crate = find(CORE + "rust/src/lib.rs");
        run("rustc", "--edition=2021", "-O", "--crate-type=lib", "--crate-name=awp_feed", crate, "-o", library);
        run("rustc", "--edition=2021", "-O", "--extern", "awp_feed=" + library, source, "-o", program);
        return program;
    }

    public static boolean isInstalled(String compiler) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(":", -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, compiler)));
    }

    /** Runs a program to its end, and throws if it fails. */
    public static void run(Object... command) throws IOException {
        Process process = new ProcessBuilder(
                        Stream.of(command).map(String::valueOf).toList())
                .inheritIO()
                .start();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(command[0] + " has failed with exit code " + process.exitValue());
        }
    }
}
