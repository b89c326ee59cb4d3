package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import picocli.CommandLine;

/** Makes small captures, whose feed is at {@code /e} and symbol at {@code /s}. */
final class Samples {
    static final String POINTERS = "--feed /e --symbol /s";

    record Read(String key, String payload, long nanos) {}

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

    /** Opens a file as {@code replay} would with these options. */
    static CaptureSource open(Path file, String options) {
        FormatOptions formats = new FormatOptions();
        new CommandLine(formats).setCaseInsensitiveEnumValuesAllowed(true).parseArgs(options.split(" "));
        formats.check(false);
        return new CaptureSource(file.toFile(), formats, false);
    }

    static List<Read> read(Path file, String options) {
        return readAll(open(file, options));
    }

    static List<Read> readAll(CaptureSource source) {
        List<Read> all = new ArrayList<>();
        try (source) {
            for (Message m = source.next(); m != null; m = source.next()) {
                all.add(new Read(
                        m.labels().toString(), UTF_8.decode(m.payload()).toString(), m.receivedNanos()));
            }
        }
        return all;
    }

    static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(content);
        }
        return packed.toByteArray();
    }
}
