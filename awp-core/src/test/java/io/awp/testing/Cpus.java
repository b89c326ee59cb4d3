package io.awp.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Asks the Linux kernel about affinity, without the library's help. */
public final class Cpus {
    private static final String FIELD = "Cpus_allowed_list:";

    private Cpus() {}

    /** Returns the CPUs that the calling thread may run on, lowest first. */
    public static List<Integer> ofThisThread() {
        try {
            return Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
                    .filter(line -> line.startsWith(FIELD))
                    .flatMap(line ->
                            Arrays.stream(line.substring(FIELD.length()).trim().split(",")))
                    .flatMap(range -> expand(range).boxed())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the highest CPU that the calling thread may run on. */
    public static int highest() {
        List<Integer> cpus = ofThisThread();
        return cpus.get(cpus.size() - 1);
    }

    private static IntStream expand(String range) {
        String[] ends = range.split("-", -1);
        return IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]));
    }
}
