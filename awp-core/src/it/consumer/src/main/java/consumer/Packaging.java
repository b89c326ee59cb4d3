package consumer;

import static consumer.Main.expect;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Checks what docs/packaging.md says: the licence, Gradle's layout and the jlink recipe. Its argument is AWP's root. */
public final class Packaging {
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final Path TARGET = Path.of("target").toAbsolutePath();
    private static final String MODULAR_MAIN = "consumer/consumer.Main";

    private Packaging() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path root = Path.of(args[0]);
        String all = System.getProperty("java.class.path");
        List<String> named = new ArrayList<>();
        List<String> nameless = new ArrayList<>();
        for (String entry : all.split(File.pathSeparator)) {
            if (entry.endsWith(".jar")) {
                (hasModuleName(entry) ? named : nameless).add(entry);
            }
        }
        expect(nameless.stream().map(Packaging::artifact).sorted().toList(), List.of("HdrHistogram", "affinity"));
        String core = named.stream().filter(jar -> artifact(jar).equals("awp-core")).findFirst().orElseThrow();
        expect(license(core), Files.readString(root.resolve("LICENSE")));

        String libraries = String.join(File.pathSeparator, named);
        String classPath = String.join(File.pathSeparator, nameless);
        String modulePath = TARGET.resolve("split") + File.pathSeparator + libraries;
        run(JDK, "javac", "-p", libraries, "-cp", classPath, "-d", "split",
                "../src/main/java/module-info.java", "../src/main/java/consumer/Main.java");
        run(JDK, "java", "-p", modulePath, "-cp", classPath, "-m", MODULAR_MAIN, "unpinned");
        run(JDK, "java", "-p", modulePath, "-cp", classPath, "-m", MODULAR_MAIN, "pinned");

        run(JDK, "jlink", jlinkArguments(root.resolve("docs/packaging.md")));
        Path runtime = TARGET.resolve("runtime");
        // A pinned run loads everything that an unpinned one does.
        run(runtime, "java", "-cp", all, "consumer.Main", "pinned");
        run(runtime, "java", "-p", all, "-m", MODULAR_MAIN, "pinned");
        run(runtime, "java", "-p", modulePath, "-cp", classPath, "-m", MODULAR_MAIN, "pinned");
    }

    /** Gradle's rule: a jar goes on the module path if it has a descriptor or names itself in its manifest. */
    private static boolean hasModuleName(String jar) throws IOException {
        try (JarFile file = new JarFile(jar)) {
            return file.getManifest().getMainAttributes().getValue("Automatic-Module-Name") != null
                    || !ModuleFinder.of(Path.of(jar)).findAll().iterator().next().descriptor().isAutomatic();
        }
    }

    private static String artifact(String jar) {
        return new File(jar).getName().replaceFirst("-\\d.*", "");
    }

    private static String license(String jar) throws IOException {
        try (JarFile file = new JarFile(jar)) {
            JarEntry entry = file.getJarEntry("META-INF/LICENSE");
            if (entry == null) {
                throw new AssertionError(jar + " has no META-INF/LICENSE");
            }
            return new String(file.getInputStream(entry).readAllBytes(), UTF_8);
        }
    }

    private static String[] jlinkArguments(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("jlink "))
                .map(line -> line.substring("jlink ".length()).split(" +"))
                .findFirst()
                .orElseThrow(() -> new AssertionError(page + " has no jlink command"));
    }

    /** Runs a tool of a JDK or runtime in the target directory, and expects it to succeed. */
    private static void run(Path home, String tool, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(0, home.resolve("bin").resolve(tool).toString());
        Process process = new ProcessBuilder(command).directory(TARGET.toFile()).inheritIO().start();
        try {
            if (!process.waitFor(5, TimeUnit.MINUTES) || process.exitValue() != 0) {
                throw new AssertionError("failed: " + String.join(" ", command));
            }
        } finally {
            process.destroyForcibly();
        }
    }
}
