package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/** Makes small captures, whose feed is at {@code /e} and symbol at {@code /s}. */
final class Samples {
    static final String POINTERS = "--feed /e --symbol /s";

    private Samples() {}

    static String trade(int number) {
        return "{\"e\":\"trade\",\"s\":\"S" + number % 3 + "\",\"n\":" + number + "}";
    }

    static String trades(int count) {
        return IntStream.range(0, count).mapToObj(n -> trade(n) + "\n").collect(Collectors.joining());
    }

    static Path write(Path folder, String text) throws IOException {
        return write(folder, text.getBytes(UTF_8));
    }

    static Path write(Path folder, byte[] content) throws IOException {
        return Files.write(folder.resolve("capture"), content);
    }

    static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(content);
        }
        return packed.toByteArray();
    }
}
