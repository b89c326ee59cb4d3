package io.awp.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.FrameHandler;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/** What a command line printed and returned. Arguments are written as one string, split at spaces. */
record DemoResult(int exitCode, String out, String err) {

    static DemoResult run(String arguments) {
        return run(UnaryOperator.identity(), arguments);
    }

    static DemoResult run(UnaryOperator<FrameHandler> aroundHandler, String arguments) {
        return execute(aroundHandler, arguments.split(" "));
    }

    static DemoResult replay(Path file, String options) {
        return replay(UnaryOperator.identity(), file, options);
    }

    static DemoResult replay(UnaryOperator<FrameHandler> aroundHandler, Path file, String options) {
        String[] arguments = ("replay FILE " + options).split(" ");
        arguments[1] = file.toString();
        return execute(aroundHandler, arguments);
    }

    private static DemoResult execute(UnaryOperator<FrameHandler> aroundHandler, String[] arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = Demo.commandLine(aroundHandler)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new DemoResult(exitCode, out.toString(), err.toString());
    }

    DemoResult assertVerified() {
        assertThat(exitCode).as(out + err).isZero();
        assertThat(row("Verified")).startsWith("each key's frames arrived once");
        return this;
    }

    void assertRefused(String... fragments) {
        assertThat(exitCode).as(out + err).isEqualTo(2);
        assertThat(out).isEmpty();
        assertThat(err).contains(fragments).doesNotContain("Exception", "\tat ");
    }

    /** Returns the value on the report's line with this label. */
    String row(String label) {
        return out.lines()
                .filter(line -> line.startsWith(label + " "))
                .map(line -> line.substring(label.length()).strip())
                .findFirst()
                .orElseThrow(() -> new AssertionError("no " + label + " in:\n" + out + err));
    }

    /** Returns a column of the per-worker table. */
    List<String> column(String heading) {
        return column("Worker", heading);
    }

    /** Returns a column of the table with this first heading. */
    List<String> column(String firstHeading, String heading) {
        List<List<String>> table = out.lines()
                .dropWhile(line -> !line.stripLeading().startsWith(firstHeading + "  "))
                .takeWhile(line -> !line.isEmpty())
                .map(line -> List.of(line.strip().split(" {2,}")))
                .toList();
        int column = table.get(0).indexOf(heading);
        return table.stream().skip(1).map(row -> row.get(column)).toList();
    }
}
