package io.awp.feed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** Builds the tests' writer in each language, once. A test is skipped if its compiler is missing. */
enum Language {
    C("cc -std=c11 -O1 -Isrc/main/c src/test/c/writer.c -o OUT/C"),
    CPP("c++ -std=c++11 -xc++ -Isrc/main/c src/test/c/writer.c -o OUT/CPP"),
    RUST("rustc --edition=2021 --crate-type=lib --crate-name=awp_feed src/main/rust/src/lib.rs --out-dir OUT;"
            + "rustc --edition=2021 --extern awp_feed=OUT/libawp_feed.rlib src/test/rust/writer.rs -o OUT/RUST");

    /** Each JVM of the test run builds its own. */
    private static final Path OUT =
            Path.of("target", "native", Long.toString(ProcessHandle.current().pid()));

    private static final Set<Language> BUILT = new HashSet<>();

    private final String commands;

    Language(String commands) {
        this.commands = commands;
    }

    Path writer() throws IOException, InterruptedException {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "native feeds need Linux");
        if (!BUILT.contains(this)) {
            Files.createDirectories(OUT);
            for (String command : commands.replace("OUT", OUT.toString()).split(";", -1)) {
                run(command.split(" ", -1));
            }
            BUILT.add(this);
        }
        return OUT.resolve(name()).toAbsolutePath();
    }

    private void run(String[] command) throws IOException, InterruptedException {
        Process compiler;
        try {
            compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException missing) {
            String why = "Skipping a test of native feeds, as " + command[0] + " is not installed.";
            assertThat(Boolean.getBoolean("awp.requireCompilers")).as(why).isFalse();
            System.err.println(why);
            throw new org.opentest4j.TestAbortedException(why, missing);
        }
        String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        assertThat(compiler.waitFor()).as(output).isZero();
    }
}
