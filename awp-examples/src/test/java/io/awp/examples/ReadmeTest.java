package io.awp.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The README's code is the body of {@link QuickStart}, which is compiled here and run by {@code ExamplesTest}. */
class ReadmeTest {
    private static final Path ROOT = Path.of("..");

    @Test
    void itsOnlyJavaIsTheQuickStart() throws IOException {
        String source = read("awp-examples/src/main/java/io/awp/examples/QuickStart.java");
        String body = between(source, "// README begin\n", " *// README end").get(0);

        assertThat(between(read("README.md"), "```java\n", "```")).containsExactly(body.replaceAll("(?m)^ {8}", ""));
    }

    @Test
    void itsDependencyHasTheBuildsVersion() throws IOException {
        String version = between(read("pom.xml"), "<version>", "</version>").get(0);

        assertThat(between(read("README.md"), "<version>", "</version>")).containsExactly(version);
    }

    private static String read(String file) throws IOException {
        return Files.readString(ROOT.resolve(file)).replace("\r\n", "\n");
    }

    private static List<String> between(String text, String start, String end) {
        return Pattern.compile(start + "(.*?)" + end, Pattern.DOTALL)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
