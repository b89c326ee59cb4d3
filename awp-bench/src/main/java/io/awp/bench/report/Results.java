package io.awp.bench.report;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The output folder. Each result is a file of its own, {@code jdk-N/ROW.json}, and the tables and charts are made from
 * all that are there. So a rerun replaces only its own rows, and a run that is cut short leaves what it has.
 */
public final class Results {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path folder;
    private final List<String> order;

    /** The tables list rows in the order of their ids in {@code order}, and any others last. */
    public Results(Path folder, List<String> order) {
        this.folder = folder;
        this.order = order;
    }

    /** Returns the folder of one JDK's raw results, and creates it if need be. */
    public Path folderOf(int jdk) throws IOException {
        return Files.createDirectories(folder.resolve("jdk-" + jdk));
    }

    public void save(Result result) throws IOException {
        JSON.writerWithDefaultPrettyPrinter()
                .writeValue(
                        folderOf(result.jdk()).resolve(result.id() + ".json").toFile(), result);
    }

    /** Writes {@code results.md} and {@code details.md}, and returns the former. */
    public String writeTables() throws IOException {
        List<Result> results = load();
        String summary = new Summary(results).markdown();
        Files.writeString(folder.resolve("results.md"), summary);
        Files.writeString(
                folder.resolve("details.md"), results.stream().map(Details::of).collect(Collectors.joining()));
        return summary;
    }

    /** Writes the one compact table, {@code summary.md}, and returns it. */
    public String writeOverview() throws IOException {
        String overview = Overview.markdown(load());
        Files.writeString(folder.resolve("summary.md"), overview);
        return overview;
    }

    /** Draws the oldest JDK's results. It needs fonts, which a server may lack. */
    public void drawCharts() throws IOException {
        List<Result> all = load();
        int jdk = all.stream().mapToInt(Result::jdk).min().orElse(0);
        List<Result> results =
                all.stream().filter(result -> result.jdk() == jdk).toList();
        Charts.throughput(results, folder.resolve("throughput.png"));
        Charts.latency(results, folder.resolve("latency.png"));
    }

    public List<Result> load() throws IOException {
        List<Result> results = new ArrayList<>();
        if (!Files.isDirectory(folder)) {
            return results;
        }
        try (DirectoryStream<Path> jdks = Files.newDirectoryStream(folder, "jdk-*")) {
            for (Path jdk : jdks) {
                try (DirectoryStream<Path> files = Files.newDirectoryStream(jdk, "*.json")) {
                    for (Path file : files) {
                        results.add(read(file));
                    }
                }
            }
        }
        results.sort(Comparator.comparingInt(this::position)
                .thenComparing(Result::id)
                .thenComparingInt(Result::jdk));
        return results;
    }

    private int position(Result result) {
        return order.contains(result.id()) ? order.indexOf(result.id()) : order.size();
    }

    private static Result read(Path file) throws IOException {
        try {
            return JSON.readValue(file.toFile(), Result.class);
        } catch (JacksonException e) {
            throw new IOException(file + " is not a saved result; delete it: " + e.getOriginalMessage(), e);
        }
    }
}
