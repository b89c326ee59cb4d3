package io.awp.examples.demo;

import io.awp.WorkerPool;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import picocli.CommandLine.ITypeConverter;

/** The value of {@code --cpus}. CPUs that the user names must pin; automatic pinning is best effort. */
record Pinning(Consumer<WorkerPool.Builder> setting) {
    static final Pinning AUTO = new Pinning(pool -> pool.pinAutomatically().pinBestEffort(true));

    /** Parses {@code auto}, {@code none}, or a list as {@code taskset -c} takes it. */
    static final class Converter implements ITypeConverter<Pinning> {
        private static final Pattern RANGE = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");

        @Override
        public Pinning convert(String value) {
            if (value.equalsIgnoreCase("auto")) {
                return AUTO;
            }
            if (value.equalsIgnoreCase("none")) {
                return new Pinning(pool -> {});
            }
            int[] cpus = Arrays.stream(value.split(",", -1))
                    .flatMapToInt(part -> range(part.strip(), value))
                    .toArray();
            return new Pinning(pool -> pool.pinTo(cpus));
        }

        private static IntStream range(String part, String value) {
            Matcher range = RANGE.matcher(part);
            if (range.matches()) {
                int first = Integer.parseInt(range.group(1));
                int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
                if (first <= last) {
                    return IntStream.rangeClosed(first, last);
                }
            }
            throw Converters.expected("auto, none or CPU numbers such as 2,4-7", value);
        }
    }
}
